#include "ingest/options.h"
#include "geo/projection.h"
#include "model/filter_parameters.h"
#include "model/names.h"
#include "world/hours/local_time.h"

enum { KEEP_MAX = 64 };

static bool check_encoding(const char *encoding, GError **error)
{
    /* A suffix such as //IGNORE would drop text in silence. */
    GIConv converter = *encoding && !strchr(encoding, '/') ? g_iconv_open("UTF-8", encoding) : (GIConv)-1;
    if (converter == (GIConv)-1)
        return wp_fail(error, WP_ERROR_INVALID,
                       "encoding: give one such as windows-1252, latin1 or utf-16, not \"%.40s\"", encoding);
    g_iconv_close(converter);
    return true;
}

static bool parse_dataset(WpImportOptions *options, const char *text, GError **error)
{
    options->dataset = text;
    return wp_name_check("dataset", text, error);
}

static bool parse_objects(WpImportOptions *options, const char *text, GError **error)
{
    for (WpObjects *objects = &options->rule.objects; *objects < WP_OBJECTS_END; ++*objects)
        if (g_str_equal(text, wp_objects_name(*objects))) return true;
    options->rule.objects = WP_OBJECTS_ALL;
    return wp_fail(error, WP_ERROR_INVALID, "objects: give all, pois or nodes, not \"%.40s\"", text);
}

static bool parse_keep(WpImportOptions *options, const char *text, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text, "=", 2);
    if (!halves[0] || !*g_strstrip(halves[0]) || strchr(halves[0], ',') || (halves[1] && !*g_strstrip(halves[1])))
        return wp_fail(error, WP_ERROR_INVALID, "keep: give KEY or KEY=VALUE, and repeat it for more, not \"%.60s\"",
                       text);
    /* As with `tag`, a comma means or, and * is any value. */
    g_auto(GStrv) values = g_strsplit(halves[1] ? halves[1] : "*", ",", KEEP_MAX + 1);
    for (char **value = values; *value; value++)
        if (*g_strstrip(*value))
            wp_parameters_add(&options->rule.keep, halves[0], g_str_equal(*value, "*") ? "" : *value);
    return options->rule.keep.count <= KEEP_MAX ||
           wp_fail(error, WP_ERROR_INVALID, "keep: give at most %d tags", KEEP_MAX);
}

static bool parse_header(const char *name, const char *text, const char **header, GError **error)
{
    *header = text;
    return *text || wp_fail(error, WP_ERROR_INVALID, "%s: give a column's header", name);
}

static bool parse_lat(WpImportOptions *options, const char *text, GError **error)
{
    return parse_header("lat", text, &options->lat, error);
}

static bool parse_lon(WpImportOptions *options, const char *text, GError **error)
{
    return parse_header("lon", text, &options->lon, error);
}

static bool parse_position(WpImportOptions *options, const char *text, GError **error)
{
    return parse_header("position", text, &options->position, error);
}

static bool parse_name(WpImportOptions *options, const char *text, GError **error)
{
    return parse_header("name", text, &options->name, error);
}

static bool parse_key(WpImportOptions *options, const char *text, GError **error)
{
    return parse_header("key", text, &options->key, error);
}

static bool parse_geocode(WpImportOptions *options, const char *text, GError **error)
{
    options->geocode = text;
    g_auto(GStrv) names = g_strsplit(text, ",", -1);
    for (char **name = names; *name; name++)
        if (!wp_name_check("geocode", *name, error)) return false;
    return *names || wp_fail(error, WP_ERROR_INVALID, "geocode: give the dataset that has the addresses");
}

static bool parse_address(WpImportOptions *options, const char *text, GError **error)
{
    options->address = text;
    return *text ||
           wp_fail(error, WP_ERROR_INVALID, "address: give the headers of its columns, with commas between them");
}

static bool parse_source_layer(WpImportOptions *options, const char *text, GError **error)
{
    options->source_layer = text;
    return *text || wp_fail(error, WP_ERROR_INVALID, "source_layer: give the name of a layer or a sheet");
}

static bool parse_crs(WpImportOptions *options, const char *text, GError **error)
{
    options->crs = text;
    g_autoptr(WpProjection) projection = wp_projection_new(text, error);
    return projection != NULL;
}

static bool parse_switch(const char *name, const char *text, bool *value, GError **error)
{
    *value = g_str_equal(text, "true");
    return *value || g_str_equal(text, "false") ||
           wp_fail(error, WP_ERROR_INVALID, "%s: give true or false, not \"%.40s\"", name, text);
}

static bool parse_dry_run(WpImportOptions *options, const char *text, GError **error)
{
    return parse_switch("dry_run", text, &options->dry_run, error);
}

static bool parse_updatable(WpImportOptions *options, const char *text, GError **error)
{
    return parse_switch("updatable", text, &options->updatable, error);
}

static bool parse_roads(WpImportOptions *options, const char *text, GError **error)
{
    return parse_switch("roads", text, &options->rule.roads, error);
}

static bool parse_mode(WpImportOptions *options, const char *text, GError **error)
{
    options->adds = g_str_equal(text, "add");
    return options->adds || g_str_equal(text, "replace") ||
           wp_fail(error, WP_ERROR_INVALID, "mode: give add or replace, not \"%.40s\"", text);
}

static bool parse_bbox(WpImportOptions *options, const char *text, GError **error)
{
    g_autoptr(WpFilter) all = wp_filter_new(WP_FILTER_AND);
    if (!wp_filter_parse(&(WpFilterParser){.all = all}, "bbox", text, error)) return false;
    options->bbox = all->children->extent;
    return true;
}

static bool parse_encoding(WpImportOptions *options, const char *text, GError **error)
{
    options->encoding = text;
    return check_encoding(text, error);
}

static bool parse_delimiter(WpImportOptions *options, const char *text, GError **error)
{
    const char *character = g_str_equal(text, "tab") ? "\t" : text;
    options->delimiter = *character;
    return (strlen(character) == 1 && !strchr("\"\r\n", *character)) ||
           wp_fail(error, WP_ERROR_INVALID, "delimiter: give one character, or tab, not \"%.40s\"", text);
}

static bool parse_quote(WpImportOptions *options, const char *text, GError **error)
{
    options->unquoted = g_str_equal(text, "none");
    return options->unquoted || wp_fail(error, WP_ERROR_INVALID, "quote: the only value is none");
}

static bool parse_tz(WpImportOptions *options, const char *text, GError **error)
{
    options->time_zone = text;
    return wp_time_zone_check(text, error);
}

static bool parse_force(WpImportOptions *options, const char *text, GError **error)
{
    return parse_switch("force", text, &options->force, error);
}

static bool parse_checkpoint(WpImportOptions *options, const char *text, GError **error)
{
    options->is_logged = g_str_equal(text, "false");
    return parse_switch("checkpoint", text, &(bool){false}, error);
}

static bool parse_reset(WpImportOptions *options, const char *text, GError **error)
{
    return parse_switch("reset", text, &options->reset, error);
}

static bool parse_public(WpImportOptions *options, const char *text, GError **error)
{
    bool is_public;
    if (!parse_switch("public", text, &is_public, error)) return false;
    options->visibility = is_public ? WP_VISIBILITY_PUBLIC : WP_VISIBILITY_PRIVATE;
    return true;
}

const WpImportOption wp_import_options[] = {
    {"dataset", "NAME", "The dataset that FILE becomes (made from its name)", 0, parse_dataset},
    {"objects", "all|pois|nodes", "Which objects of a PBF are read (all)", WP_FOR_OSM, parse_objects},
    {"keep", "KEY[=VALUE]", "Also make places of the ways and relations with this tag; it may be repeated", WP_FOR_OSM,
     parse_keep, .repeatable = true},
    {"roads", NULL, "Store the roads too, for travel on foot, by bike and by car", WP_FOR_OSM, parse_roads},
    {"updatable", NULL, "Keep the extract, so that diffs can be applied to it", WP_FOR_OSM, parse_updatable},
    {"mode", "add|replace", "Whether FILE is added to the dataset (replace)", 0, parse_mode},
    {"bbox", "W,S,E,N", "Keep only the places in this box, in later updates too",
     WP_FOR_OSM | WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_bbox},
    {"lat", "HEADER", "A table's latitude column", WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_lat},
    {"lon", "HEADER", "A table's longitude column", WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_lon},
    {"position", "HEADER", "A table's one column of WKT, or of both coordinates", WP_FOR_CSV, parse_position},
    {"name", "HEADER", "The column that names a row", WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_name},
    {"key", "HEADER", "The column that identifies a row", WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_key},
    {"geocode", "DATASET", "Place the rows that have no position by their addresses in this dataset",
     WP_FOR_CSV | WP_FOR_POSTGRESQL, parse_geocode},
    {"address", "HEADER,...", "The columns of those addresses (found by their headers)", WP_FOR_CSV | WP_FOR_POSTGRESQL,
     parse_address},
    {"crs", "EPSG:N", "The system of projected coordinates, in a file that does not say", WP_FOR_CSV, parse_crs},
    {"source_layer", "NAME", "The layer or the sheet to read, where several have places", WP_FOR_CSV,
     parse_source_layer},
    {"encoding", "NAME", "A table's encoding, unless it is UTF-8", WP_FOR_CSV, parse_encoding},
    {"delimiter", "CHARACTER", "A table's separator, or tab (found from its header)", WP_FOR_CSV, parse_delimiter},
    {"quote", "none", "Take a table's quotes as plain text", WP_FOR_CSV, parse_quote},
    {"tz", "ZONE", "The time zone of the places' opening hours, such as Europe/Helsinki", 0, parse_tz},
    {"dry_run", NULL, "Store nothing, and show how FILE would be read", 0, parse_dry_run},
    {"force", NULL, "Let FILE replace a dataset that has over twice its places, or apply an old diff", 0, parse_force},
    {"reset", NULL, "Replace the dataset without inheriting its options", 0, parse_reset},
    {"public", NULL, "Let everybody read the dataset; --public=false hides it (only OSM data is public)", 0,
     parse_public},
    {"checkpoint", NULL, NULL, 0, parse_checkpoint, .has_no_flag = true},
    {0},
};
G_STATIC_ASSERT(G_N_ELEMENTS(wp_import_options) <= WP_IMPORT_OPTIONS_MAX);

const WpImportOption *wp_import_option_find(const char *name)
{
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        if (g_str_equal(name, option->name)) return option;
    return NULL;
}

void wp_import_options_add_names(WpBytes *out)
{
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        wp_bytes_printf(out, "%s ", option->name);
}

bool wp_import_options_set(WpImportOptions *options, const char *name, const char *text, GError **error)
{
    const WpImportOption *option = wp_import_option_find(name);
    if (!option) {
        g_auto(WpBytes) names = {0};
        wp_import_options_add_names(&names);
        return wp_fail(error, WP_ERROR_INVALID, "%.60s: a job has no such option; it takes %s", name,
                       g_strchomp(wp_bytes_text(&names)));
    }
    if (!g_utf8_validate(text, -1, NULL)) return wp_fail(error, WP_ERROR_INVALID, "%s: give UTF-8", name);
    const char *earlier = wp_parameters_find(&options->given, name);
    if (!earlier || option->repeatable)
        return option->parse(options, wp_parameters_add(&options->given, name, text), error);
    return g_str_equal(earlier, text) ||
           wp_fail(error, WP_ERROR_INVALID, "%s: it is given twice, as \"%s\" and as \"%s\"", name, earlier, text);
}

void wp_import_options_clear(WpImportOptions *options)
{
    wp_parameters_clear(&options->given);
    wp_parameters_clear(&options->rule.keep);
    *options = (WpImportOptions){0};
}

json_t *wp_import_options_json(const WpImportOptions *options, unsigned sources)
{
    json_t *json = json_object();
    WP_FOR_EACH (given, &options->given) {
        const WpImportOption *option = wp_import_option_find(given->name);
        if (sources && !(option->sources & sources)) continue;
        if (!json_object_get(json, given->name))
            json_object_set_new(json, given->name, option->repeatable ? json_array() : json_string(given->value));
        if (option->repeatable) json_array_append_new(json_object_get(json, given->name), json_string(given->value));
    }
    return json;
}

bool wp_import_options_set_json(WpImportOptions *options, const char *name, const json_t *value, GError **error)
{
    const WpImportOption *option = wp_import_option_find(name);
    if (option && !option->value_name && json_is_boolean(value))
        return wp_import_options_set(options, name, json_is_true(value) ? "true" : "false", error);
    if (g_str_equal(name, "bbox") && json_is_array(value)) {
        g_auto(WpBytes) list = {0};
        wp_json_add(&list, value);
        list.size--;
        return wp_import_options_set(options, name, wp_bytes_text(&list) + 1, error);
    }
    const bool is_list = option && option->repeatable && json_is_array(value);
    for (size_t i = 0; i < (is_list ? json_array_size(value) : 1); i++) {
        const char *text = json_string_value(is_list ? json_array_get(value, i) : value);
        if (!text) return wp_fail(error, WP_ERROR_INVALID, "%.60s: give a string", name);
        if (!wp_import_options_set(options, name, text, error)) return false;
    }
    return true;
}

json_t *wp_import_options_for_manifest(const WpImportOptions *options, const char *objects)
{
    json_t *json = wp_import_options_json(options, g_strcmp0(objects, "rows") == 0 ? WP_FOR_CSV : WP_FOR_OSM);
    json_object_del(json, "objects");
    if (!options->updatable) json_object_del(json, "updatable");
    if (!options->rule.roads) json_object_del(json, "roads");
    if (options->time_zone) json_object_set_new(json, "tz", json_string(options->time_zone));
    return json;
}
