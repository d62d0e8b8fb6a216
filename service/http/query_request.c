#include "http/query_request.h"
#include "base/number.h"
#include "base/text.h"
#include "catalog/bind.h"
#include "codec/csv/layout.h"
#include "codec/geopackage.h"
#include "model/filter_parameters.h"
#include "model/name_keys.h"
#include "model/parse.h"
#include "world/translations.h"

enum { FIELDS_MAX = 200, USUAL_REPLY_SIZE = 6000, VERSIONS_SIZE = WP_DATASETS_MAX * (WP_LABEL_MAX + 1) };
G_STATIC_ASSERT((int)FIELDS_MAX <= WP_TAG_COLUMNS_MAX);

void wp_query_request_clear(WpQueryRequest *query_request)
{
    wp_query_clear(&query_request->query);
    wp_place_format_clear(&query_request->format);
    g_clear_pointer(&query_request->version, wp_version_unref);
    g_clear_pointer(&query_request->network, wp_version_unref);
}

/* A cursor is VERSION.DISTANCE.KIND.ID[.AREA[.DATASET]], where a dot inside VERSION is written as a dash.
 * For /near, AREA is there if the point lies in the last place. With several datasets, VERSION is a list, and DATASET
 * is the number of the one that has the last place.
 * The OGC routes put the low half of a WpRowOrder's key in DISTANCE, and the high half in AREA. */
static bool parse_next(const char *text, char versions[VERSIONS_SIZE], WpCursor *cursor, GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ".", 7);
    const bool is_list = fields[0] && strchr(fields[0], ',');
    const unsigned count = g_strv_length(fields);
    if (count) g_strdelimit(fields[0], "-", '.');
    int64_t first, kind, last, area = 0, dataset = 0;
    if (count < 4 || count > 5U + is_list ||
        (count > 4 && !g_ascii_string_to_signed(fields[4], 10, 0, UINT32_MAX, &area, NULL)) ||
        (count > 5 && !g_ascii_string_to_signed(fields[5], 10, 0, WP_DATASETS_MAX, &dataset, NULL)) ||
        !(is_list ? strlen(fields[0]) < VERSIONS_SIZE : wp_label_parse(fields[0], &(WpLabel){0})) ||
        !g_ascii_string_to_signed(fields[1], 10, 0, INT64_MAX / 2, &first, NULL) ||
        !g_ascii_string_to_signed(fields[2], 10, 0, WP_KIND_COUNT - 1, &kind, NULL) ||
        !g_ascii_string_to_signed(fields[3], 10, INT64_MIN, INT64_MAX, &last, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "next: follow the link of the page before as it is");
    cursor->after = (WpSortKey){.distance_mm = first, .kind = kind, .id = last, .area = area};
    cursor->after_dataset = dataset;
    cursor->from = (WpRowOrder){.key = (uint64_t)area << 32 | MIN(first, UINT32_MAX), .kind = kind, .id = last};
    g_strlcpy(versions, fields[0], VERSIONS_SIZE);
    return true;
}

static bool takes(const WpRequest *request, const char *parameter)
{
    return wp_words_contain(request->route->parameters.names, parameter);
}

static bool read_origin(const WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    const char *lat = wp_request_parameter(request, "lat"), *lon = wp_request_parameter(request, "lon");
    /* With a body of points, they name its columns. */
    query_request->has_origin = (lat || lon) && !request->route->begin;
    return !query_request->has_origin || wp_parse_origin(lat, lon, &query_request->query.origin, error);
}

static bool read_filter(WpRequest *request, const WpFilterParameter *filter, const char *text, WpQuery *query,
                        GError **error)
{
    WpReadableRegions regions = wp_region_sets_readable(request->api->region_sets, &request->rights);
    WpFilterParser parser = {.all = query->filter,
                             .layer = query->layer,
                             .time = &query->time_parameters,
                             .regions = &regions.source,
                             .deadline = &request->deadline};
    const bool parsed = filter->parse(&parser, text, error);
    query->layer = parser.layer;
    request->error_position = parser.error_position;
    return parsed;
}

bool wp_engine_choose(WpRequest *request, const char *name, WpEngine **engine, GError **error)
{
    WpEngine *hive = request->api->hive_engine;
    *engine = !name                        ? request->api->engine
              : g_str_equal(name, "local") ? wp_local_engine()
              : g_str_equal(name, "hive")  ? hive
                                           : NULL;
    if (!*engine)
        return wp_fail(error, WP_ERROR_INVALID, "engine: give %s, not \"%.20s\"",
                       hive ? "local or hive" : "local, since this service was started without --hive", name);
    if (*engine == hive) request->pool_kind = WP_POOL_HIVE;
    return true;
}

static bool read_parameter(WpRequest *request, WpParameter parameter, WpQueryRequest *query_request,
                           char version[VERSIONS_SIZE], GError **error)
{
    WpQuery *query = &query_request->query;
    const char *name = parameter.name, *value = parameter.value;
    /* On /search, `q` is the text to look for. Elsewhere it is a filter on names. */
    if (g_str_equal(name, "q") && takes(request, "q")) return true;
    /* OGC API Features has its own name for `where`. */
    const WpFilterParameter *filter = wp_filter_parameter_find(g_str_equal(name, "filter") ? "where" : name);
    if (filter) return read_filter(request, filter, value, query, error);
    if (g_str_equal(name, "limit")) return wp_parse_limit(value, request->captures[0] != NULL, &query->limit, error);
    if (g_str_equal(name, "next"))
        return query_request->has_cursor = parse_next(value, version, &query_request->cursor, error);
    if (g_str_equal(name, "radius"))
        return query_request->has_radius = wp_parse_radius(value, &query->radius_mm, error);
    return true;
}

WpVersion *wp_collection_pin(const WpRequest *request, const char *name, const char *id, WpLayer *layer, GError **error)
{
    const char *mark = strstr(name, "__");
    const WpLayer named = mark ? wp_layer_named(mark + 2) : WP_LAYER_END;
    if (named == WP_LAYER_END || named == WP_LAYER_PLACES)
        return wp_catalog_pin_label(request->api->catalog, &request->rights, name, id, &request->deadline, error);
    g_autofree char *dataset = g_strndup(name, mark - name);
    g_autoptr(WpVersion) version =
        wp_catalog_pin_label(request->api->catalog, &request->rights, dataset, id, &request->deadline, error);
    *layer = named;
    if (!version || wp_version_check_layer(version, named, name, error)) return g_steal_pointer(&version);
    (*error)->code = WP_ERROR_NOT_FOUND;
    return NULL;
}

static WpVersion *pin_one(void *context, const char *dataset, const char *id, GError **error)
{
    const WpRequest *request = context;
    return wp_catalog_pin_label(request->api->catalog, &request->rights, dataset, id, &request->deadline, error);
}

WpVersion *wp_datasets_pin(const WpRequest *request, const char *names, const char *ids, GError **error)
{
    return wp_version_join(names, ids, pin_one, (void *)request, error);
}

/* Hive has a separate table for each dataset, so a query of several runs on the local index. */
static WpVersion *pin_several(WpRequest *request, WpQueryRequest *query_request, const char *names, const char *ids,
                              GError **error)
{
    if (!wp_words_contain("/near /along /count /search /reverse", request->route->path) ||
        g_strcmp0(wp_request_parameter(request, "engine"), "hive") == 0) {
        wp_error_set(error, WP_ERROR_INVALID,
                     "dataset: only /near, /along, /count, /search and /reverse take several, and not on Hive");
        return NULL;
    }
    query_request->engine = wp_local_engine();
    request->pool_kind = request->route->pool_kind;
    query_request->format.names_dataset = true;
    return wp_datasets_pin(request, names, ids, error);
}

static bool read_language(WpRequest *request, const char *language, WpPlaceFormat *format, GError **error)
{
    if (!wp_is_language(language))
        return wp_fail(error, WP_ERROR_INVALID, "lang: give a language's code, such as fi or pt-BR, not \"%.20s\"",
                       language);
    format->name_keys[0] = g_strconcat("name:", language, NULL);
    if (strpbrk(language, "-_"))
        format->name_keys[1] = g_strdup_printf("name:%.*s", (int)strcspn(language, "-_"), language);
    return (format->category_names = wp_category_names(language, &request->deadline, error)) != NULL;
}

/* Case is ignored, since databases treat names that differ only in case as the same. */
static bool is_name_taken(const WpTagColumns *columns, const char *name)
{
    WP_FOR_EACH (column, columns)
        if (g_ascii_strcasecmp(column->name, name) == 0) return true;
    return false;
}

static void add_column(WpTagColumns *columns, const char *key, bool clashes, WpValueType type)
{
    g_autoptr(GString) name = g_string_new(key);
    for (; clashes || is_name_taken(columns, name->str); clashes = false)
        g_string_prepend(name, "tag_");
    wp_tag_columns_add(columns, key, name->str, type);
}

static bool read_fields(const WpRequest *request, const char *list, WpQueryRequest *query_request, GError **error)
{
    WpPlaceFormat *format = &query_request->format;
    const bool is_table = wp_manifest_is_table(query_request->version->manifest);
    const char *added = takes(request, "key") ? "from error"
                        : g_str_equal(request->route->path, "/search") || g_str_equal(request->route->path, "/reverse")
                            ? "label address layer match match_level match_confidence"
                            : "";
    g_auto(GStrv) keys = g_strsplit(list, ",", FIELDS_MAX + 1);
    if (g_strv_length(keys) > FIELDS_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "fields: give at most %d", FIELDS_MAX);
    format->tags = WP_TAGS_LEFT_OUT;
    for (char **each = keys; *each; each++) {
        /* An import puts a table's headers in lower case. */
        g_autofree char *lower = g_utf8_strdown(g_strstrip(*each), -1);
        const char *key = is_table ? lower : *each;
        if (g_str_equal(key, "tags")) format->tags = WP_TAGS_AS_OBJECT;
        if (!*key || wp_words_contain("name tags", key) || wp_tag_columns_find(&format->columns, key) ||
            (g_str_equal(key, "category") && !is_table))
            continue;
        const bool clashes = wp_words_contain(WP_CSV_OWN_COLUMNS " " WP_GEOPACKAGE_COLUMNS, lower) ||
                             wp_words_contain(added, lower) ||
                             (query_request->query.time.day && g_str_equal(lower, "hours")) ||
                             (format->names_dataset && g_str_equal(lower, "dataset")) ||
                             (!g_str_equal(key, lower) && wp_words_contain("name category", lower));
        add_column(&format->columns, key, clashes, WP_VALUE_TEXT);
        format->has_own_category |= g_str_equal(key, "category");
    }
    return true;
}

static bool read_format(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    const char *language = wp_request_parameter(request, "lang"), *fields = wp_request_parameter(request, "fields");
    WpPlaceFormat *format = &query_request->format;
    format->with_shapes = query_request->query.with_shapes;
    format->time = wp_local_time_copy(&query_request->query.time);
    return (!language || read_language(request, language, format, error)) &&
           (!fields || read_fields(request, fields, query_request, error));
}

bool wp_query_request_use_columns(WpRequest *request, WpQueryRequest *query_request, const char *reserved,
                                  GError **error)
{
    const WpTagColumns *columns =
        wp_version_columns(query_request->version, query_request->query.layer, &request->deadline, error);
    WpPlaceFormat *format = &query_request->format;
    if (!columns) return false;
    const bool is_table = wp_manifest_is_table(query_request->version->manifest),
               has_fields = wp_request_parameter(request, "fields");
    WP_FOR_EACH (column, columns) {
        const bool is_category = g_str_equal(column->key, "category");
        WpTagColumn *asked = (WpTagColumn *)wp_tag_columns_find(&format->columns, column->key);
        if (asked) asked->type = column->type;
        /* Only GIS programs reserve these two, so such a column is kept under another name. */
        const bool is_renamed = wp_words_contain("fid geom", column->key) && wp_words_contain(reserved, column->key);
        if (has_fields || (wp_words_contain(reserved, column->key) && !is_renamed) || (is_category && !is_table) ||
            (format->time.day && g_str_equal(column->key, "hours")))
            continue;
        add_column(&format->columns, column->key, is_renamed, column->type);
        format->has_own_category |= is_category;
    }
    return true;
}

bool wp_query_request_read(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    char version[VERSIONS_SIZE];
    *version = '\0';
    query_request->query = wp_query_of_all();
    const char *in_path = request->captures[0];
    if (!wp_engine_choose(request, !takes(request, "engine") ? "local" : wp_request_parameter(request, "engine"),
                          &query_request->engine, error))
        return false;
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!read_parameter(request, request->parameters[i], query_request, version, error)) return false;
    if (!read_origin(request, query_request, error)) return false;
    WpQuery *query = &query_request->query;
    const char *name = in_path ? in_path : wp_request_parameter(request, "dataset"), *id = *version ? version : NULL;
    if (!name) name = query_request->default_dataset;
    query_request->version =
        !name ? wp_catalog_pin_label(request->api->catalog, &request->rights, NULL, id, &request->deadline, error)
        : !in_path && strchr(name, ',') ? pin_several(request, query_request, name, id, error)
                                        : wp_collection_pin(request, name, id, &query->layer, error);
    /* Hive has only whole versions, and all engines give the same places. */
    if (query_request->version && query_request->version->manifest->pending_changes)
        query_request->engine = wp_local_engine();
    /* Where no places are given, `bbox` goes by their points. */
    return query_request->version &&
           (!takes(request, "geometry") ||
            wp_query_set_geometry(query, wp_request_parameter(request, "geometry"), error)) &&
           wp_version_bind_query(query_request->version, query, &request->deadline, error) &&
           read_format(request, query_request, error);
}

/* Appends the names of the datasets, or the labels of their states, with commas between them. */
static void add_list(WpVersion *version, bool of_ids, WpBytes *out)
{
    for (unsigned i = 0; i < version->datasets.count; i++) {
        const WpManifest *manifest = wp_version_member(version, i)->manifest;
        if (i) wp_bytes_add_byte(out, ',');
        wp_bytes_add_text(out, of_ids ? manifest->label : manifest->dataset);
    }
}

void wp_query_request_add_members(const WpQueryRequest *query_request, WpBytes *out)
{
    wp_bytes_add_text(out, "\"dataset\":\"");
    add_list(query_request->version, false, out);
    wp_bytes_add_text(out, "\",\"version\":\"");
    add_list(query_request->version, true, out);
    wp_bytes_add_text(out, "\",\"engine\":\"");
    wp_bytes_add_text(out, query_request->engine->name);
    wp_bytes_add_byte(out, '"');
    if (!query_request->network) return;
    wp_bytes_add_text(out, ",\"travel\":\"");
    wp_bytes_add_text(out, wp_mode_name(query_request->travel.mode));
    wp_bytes_add_text(out, "\",\"minutes\":");
    wp_number_add_real(out, wp_travel_minutes(query_request->travel), true);
    wp_bytes_add_text(out, ",\"network\":");
    wp_json_add_string(out, wp_span_of_text(query_request->network->manifest->dataset));
    if (query_request->note) wp_bytes_printf(out, ",\"note\":\"%s\"", query_request->note);
}

void wp_query_request_begin_collection(WpRequest *request, const WpQueryRequest *query_request)
{
    wp_query_request_begin_geojson(request, query_request, "FeatureCollection");
}

void wp_query_request_begin_geojson(WpRequest *request, const WpQueryRequest *query_request, const char *type)
{
    WpBytes *out = &request->reply;
    g_autofree char *attribution = wp_version_attribution(query_request->version);
    if (query_request->network) wp_attribution_add(&attribution, query_request->network->manifest);
    request->content_type = WP_TYPE_GEOJSON;
    wp_bytes_reserve(out, USUAL_REPLY_SIZE);
    wp_bytes_add_text(out, "{\"type\":\"");
    wp_bytes_add_text(out, type);
    wp_bytes_add_text(out, "\",");
    wp_query_request_add_members(query_request, out);
    wp_bytes_add_text(out, ",\"attribution\":");
    if (attribution)
        wp_json_add_string(out, wp_span_of_text(attribution));
    else
        wp_bytes_add_text(out, "null");
    wp_bytes_add_byte(out, ',');
}

void wp_query_request_begin_features(WpRequest *request, const WpQueryRequest *query_request, const char *name,
                                     json_t *value)
{
    WpBytes *out = &request->reply;
    wp_query_request_begin_collection(request, query_request);
    wp_json_add_string(out, wp_span_of_text(name));
    wp_bytes_add_byte(out, ':');
    wp_json_add(out, value);
    json_decref(value);
    wp_bytes_add_text(out, ",\"features\":[");
}

void wp_query_request_add_next_url(const WpRequest *request, const WpQueryRequest *query_request,
                                   const WpCursor *cursor, WpBytes *out)
{
    const WpManifest *manifest = query_request->version->manifest;
    /* Named even if it was not, since a second dataset may arrive before the link is followed. */
    const bool is_named = request->captures[0] || wp_request_parameter(request, "dataset");
    wp_request_add_url(request, is_named ? NULL : &(WpParameter){"dataset", manifest->dataset}, "next", out);
    wp_bytes_add_text(out, memchr(out->data, '?', out->size) ? "&next=" : "?next=");
    const size_t start = out->size;
    add_list(query_request->version, true, out);
    for (char *at = out->data + start; at < out->data + out->size; at++)
        if (*at == '.') *at = '-';
    const WpRowOrder from = cursor->from;
    const WpSortKey key =
        request->captures[0]
            ? (WpSortKey){.distance_mm = (uint32_t)from.key, .kind = from.kind, .id = from.id, .area = from.key >> 32}
            : cursor->after;
    const int64_t numbers[] = {key.distance_mm, key.kind, key.id, key.area, cursor->after_dataset};
    for (size_t i = 0; i < (cursor->after_dataset ? 5U : 4U - !key.area); i++) {
        wp_bytes_add_byte(out, '.');
        wp_number_add_integer(out, numbers[i]);
    }
}
