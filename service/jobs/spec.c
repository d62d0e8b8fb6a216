#include "jobs/spec.h"
#include "base/text.h"
#include "model/names.h"
#include "model/where.h"

void wp_job_spec_clear(WpJobSpec *spec)
{
    wp_import_options_clear(&spec->options);
    wp_export_plan_clear(&spec->export);
    char *texts[] = {spec->source_name,    spec->path,           spec->postgresql.table,
                     spec->postgresql.lat, spec->postgresql.lon, spec->postgresql.where};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    *spec = (WpJobSpec){0};
}

bool wp_job_spec_name_dataset(WpJobSpec *spec, const char *file_name, const char *fallback)
{
    if (spec->options.dataset) return true;
    g_autofree char *name = file_name ? wp_name_from_file(file_name) : NULL;
    spec->name_origin = file_name ? WP_NAME_FROM_SOURCE : WP_NAME_DEFAULT;
    return (name || fallback) && wp_import_options_set(&spec->options, "dataset", name ? name : fallback, NULL);
}

bool wp_job_spec_set_postgresql(WpJobSpec *spec, const char *table, const char *where, GError **error)
{
    g_autoptr(WpFilter) filter = wp_filter_new(WP_FILTER_AND);
    if (!table || !wp_postgres_is_table_name(table))
        return wp_fail(error, WP_ERROR_INVALID, "table: give NAME or SCHEMA.NAME, in letters, digits and underscores");
    if (where && !wp_parse_where(where, filter, &(unsigned){0}, error)) return false;
    g_auto(WpImportOptions) asked = spec->options;
    spec->options = (WpImportOptions){0};
    spec->kind = WP_JOB_POSTGRESQL;
    spec->source_name = g_strdup(table);
    spec->postgresql = (WpPostgresSource){
        .table = g_strdup(table), .lat = g_strdup(asked.lat), .lon = g_strdup(asked.lon), .where = g_strdup(where)};
    WP_FOR_EACH (given, &asked.given) {
        const unsigned sources = wp_import_option_find(given->name)->sources;
        if (sources && !(sources & WP_FOR_POSTGRESQL))
            return wp_fail(error, WP_ERROR_INVALID, "%s: it is for files, not for PostgreSQL", given->name);
        if (!wp_words_contain("lat lon", given->name) &&
            !wp_import_options_set(&spec->options, given->name, given->value, error))
            return false;
    }
    /* The table is copied to a CSV file, and these options describe that file. */
    return wp_import_options_set(&spec->options, "delimiter", ",", error) &&
           wp_import_options_set(&spec->options, "lat", WP_POSTGRES_LAT, error) &&
           wp_import_options_set(&spec->options, "lon", WP_POSTGRES_LON, error);
}
