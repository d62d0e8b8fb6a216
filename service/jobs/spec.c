#include "jobs/spec.h"
#include "base/text.h"
#include "model/names.h"
#include "model/where.h"
#include "storage/notes.h"

void wp_job_spec_clear(WpJobSpec *spec)
{
    wp_import_options_clear(&spec->options);
    wp_export_plan_clear(&spec->export);
    char *texts[] = {spec->source_name, spec->path,        spec->table.table,   spec->table.lat, spec->table.lon,
                     spec->table.where, spec->table.since, spec->table.overlap, spec->url,       spec->feed};
    wp_feed_position_clear(&spec->from_position);
    wp_feed_position_clear(&spec->position);
    json_decref(spec->deleted_keys);
    g_strfreev(spec->more_diffs);
    g_strfreev(spec->later_files);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    *spec = (WpJobSpec){0};
}

bool wp_job_spec_name_dataset(WpJobSpec *spec, const char *file_name, const char *fallback)
{
    spec->wants_diff |=
        file_name && g_regex_match_simple("\\.osc(\\.\\w+)?$", file_name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
    if (spec->options.dataset) return true;
    g_autofree char *name = file_name ? wp_name_from_file(file_name) : NULL;
    spec->name_origin = file_name ? WP_NAME_FROM_SOURCE : WP_NAME_DEFAULT;
    return (name || fallback) && wp_import_options_set(&spec->options, "dataset", name ? name : fallback, NULL);
}

bool wp_job_spec_set_internal(WpJobSpec *spec, WpJobKind kind, const char *dataset, GError **error)
{
    spec->kind = kind;
    spec->source_name = g_strdup(kind == WP_JOB_EDITS ? WP_EDITS_NAME : "checkpoint");
    if (kind == WP_JOB_EDITS) spec->deleted_keys = json_array();
    /* Each deletion names its row, so the guard against a wrong file does not apply. */
    return wp_import_options_set(&spec->options, "dataset", dataset, error) &&
           wp_import_options_set(&spec->options, "mode", "add", error) &&
           wp_import_options_set(&spec->options, "force", "true", error);
}

bool wp_job_spec_is_update(const WpJobSpec *spec)
{
    return spec->options.adds || spec->wants_diff;
}

bool wp_job_spec_set_table(WpJobSpec *spec, const json_t *json, GError **error)
{
    const char *table = wp_json_text(json, "table"), *where = wp_json_text(json, "where"),
               *since = wp_json_text(json, "since");
    const json_t *overlap = json_object_get(json, "overlap");
    if (since ? !spec->options.adds : overlap != NULL)
        return wp_fail(error, WP_ERROR_INVALID,
                       since ? "since: it fetches only some rows, so give \"mode\": \"add\" too"
                             : "overlap: it needs since");
    g_autoptr(WpFilter) filter = wp_filter_new(WP_FILTER_AND);
    if (!table || !wp_postgres_is_table_name(table))
        return wp_fail(error, WP_ERROR_INVALID, "table: give NAME or SCHEMA.NAME, in letters, digits and underscores");
    if (where && !wp_parse_where(where, filter, &(unsigned){0}, error)) return false;
    g_auto(WpImportOptions) asked = spec->options;
    spec->options = (WpImportOptions){0};
    const bool is_hive = g_strcmp0(wp_json_text(json, "from"), "hive") == 0;
    spec->kind = is_hive ? WP_JOB_HIVE : WP_JOB_POSTGRESQL;
    spec->source_name = g_strdup(table);
    spec->table = (WpTableSource){.table = g_strdup(table),
                                  .lat = g_strdup(asked.lat),
                                  .lon = g_strdup(asked.lon),
                                  .where = g_strdup(where),
                                  .since = g_strdup(since),
                                  .overlap = json_is_string(overlap) ? g_strdup(json_string_value(overlap))
                                             : overlap ? g_strdup_printf("%.15g", json_number_value(overlap))
                                                       : NULL};
    WP_FOR_EACH (given, &asked.given) {
        const unsigned sources = wp_import_option_find(given->name)->sources;
        if (sources && !(sources & WP_FOR_POSTGRESQL))
            return wp_fail(error, WP_ERROR_INVALID, "%s: it is for files, not for %s", given->name,
                           is_hive ? "Hive" : "PostgreSQL");
        if ((is_hive || !wp_words_contain("lat lon", given->name)) &&
            !wp_import_options_set(&spec->options, given->name, given->value, error))
            return false;
    }
    /* The table is copied to a CSV file, and these options describe that file. */
    return wp_import_options_set(&spec->options, "delimiter", ",", error) &&
           (is_hive || (wp_import_options_set(&spec->options, "lat", WP_POSTGRES_LAT, error) &&
                        wp_import_options_set(&spec->options, "lon", WP_POSTGRES_LON, error)));
}
