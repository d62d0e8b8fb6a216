#include "http/query_request.h"
#include "base/number.h"
#include "index/queries.h"
#include "model/parse.h"
#include "model/where.h"

void wp_question_clear(WpQuestion *question)
{
    wp_query_clear(&question->query);
    g_clear_pointer(&question->version, wp_version_unref);
}

/* The version and the cursor, with dots between. */
static bool parse_next(const char *text, char version[WP_ID_MAX + 1], int64_t cursor[3], GError **error)
{
    g_auto(GStrv) fields = g_strsplit(text, ".", 5);
    if (g_strv_length(fields) != 4 || !wp_id_is_valid(fields[0]) ||
        !g_ascii_string_to_signed(fields[1], 10, 0, WP_ANYWHERE_MM, &cursor[0], NULL) ||
        !g_ascii_string_to_signed(fields[2], 10, 0, WP_KIND_COUNT - 1, &cursor[1], NULL) ||
        !g_ascii_string_to_signed(fields[3], 10, INT64_MIN, INT64_MAX, &cursor[2], NULL))
        return wp_fail(error, WP_ERROR_INVALID, "next: follow the link of the page before as it is");
    g_strlcpy(version, fields[0], WP_ID_MAX + 1);
    return true;
}

static bool read_origin(const WpRequest *request, WpQuestion *question, GError **error)
{
    const char *lat_text = wp_request_parameter(request, "lat"), *lon_text = wp_request_parameter(request, "lon");
    double lat, lon;
    if ((lat_text && !wp_parse_number("lat", lat_text, -90, 90, &lat, error)) ||
        (lon_text && !wp_parse_number("lon", lon_text, -180, 180, &lon, error)))
        return false;
    if (!lat_text && !lon_text) return true;
    if (!lat_text || !lon_text)
        return wp_fail(error, WP_ERROR_INVALID, "%s: it is missing, and a point needs both", lat_text ? "lon" : "lat");
    question->has_origin = true;
    question->query.origin = wp_origin_at(lon, lat);
    return true;
}

bool wp_engine_choose(WpRequest *request, const char *name, WpEngine **engine, GError **error)
{
    WpEngine *hive = request->api->site->hive;
    *engine = !name                        ? request->api->engine
              : g_str_equal(name, "local") ? wp_local_engine()
              : g_str_equal(name, "hive")  ? hive
                                           : NULL;
    if (!*engine)
        return wp_fail(error, WP_ERROR_INVALID, "engine: give %s, not \"%.20s\"",
                       hive ? "local or hive" : "local, since this service was started without --hive", name);
    if (*engine == hive) request->lane = WP_LANE_HIVE;
    return true;
}

static bool read_parameter(WpRequest *request, WpParameter parameter, WpQuestion *question, char version[WP_ID_MAX + 1],
                           GError **error)
{
    WpQuery *query = &question->query;
    const char *name = parameter.name, *value = parameter.value;
    if (g_str_equal(name, "tag")) return wp_parse_tag(value, query->filter, error);
    if (g_str_equal(name, "q")) return wp_parse_q(value, query->filter, error);
    if (g_str_equal(name, "bbox")) return wp_parse_bbox(value, query->filter, error);
    if (g_str_equal(name, "where") || g_str_equal(name, "filter"))
        return wp_parse_where(value, query->filter, &request->error_position, error);
    if (g_str_equal(name, "within"))
        return wp_region_sets_add_within(request->api->region_sets, value, query->filter, &request->watch, error);
    if (g_str_equal(name, "limit")) return wp_parse_limit(value, request->captures[0] != NULL, &query->limit, error);
    if (g_str_equal(name, "next")) return question->has_cursor = parse_next(value, version, question->cursor, error);
    if (g_str_equal(name, "radius")) return question->has_radius = wp_parse_radius(value, &query->radius_mm, error);
    return true;
}

bool wp_question_read(WpRequest *request, WpQuestion *question, GError **error)
{
    char version[WP_ID_MAX + 1] = "";
    question->query = wp_query_of_all();
    const char *in_path = request->captures[0];
    if (!wp_engine_choose(request, in_path ? "local" : wp_request_parameter(request, "engine"), &question->engine,
                          error))
        return false;
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!read_parameter(request, request->parameters[i], question, version, error)) return false;
    if (!read_origin(request, question, error)) return false;
    question->version =
        wp_catalog_pin(request->api->catalog, in_path ? in_path : wp_request_parameter(request, "dataset"),
                       *version ? version : NULL, error);
    return question->version &&
           wp_index_check_filter(question->version->index, question->query.filter, &request->watch, error);
}

void wp_question_add_members(const WpQuestion *question, WpBytes *out)
{
    wp_bytes_add_text(out, "\"dataset\":\"");
    wp_bytes_add_text(out, question->version->manifest->dataset);
    wp_bytes_add_text(out, "\",\"version\":\"");
    wp_bytes_add_text(out, question->version->manifest->version);
    wp_bytes_add_text(out, "\",\"engine\":\"");
    wp_bytes_add_text(out, question->engine->name);
    wp_bytes_add_byte(out, '"');
}

void wp_question_add_next_url(const WpRequest *request, const WpQuestion *question, const int64_t cursor[3],
                              WpBytes *out)
{
    const WpManifest *manifest = question->version->manifest;
    /* Named even if it was not, since a second dataset may arrive before the link is followed. */
    const bool is_named = request->captures[0] || wp_request_parameter(request, "dataset");
    wp_request_add_url(request, is_named ? NULL : &(WpParameter){"dataset", manifest->dataset}, "next", out);
    wp_bytes_add_text(out, memchr(out->data, '?', out->size) ? "&next=" : "?next=");
    wp_bytes_add_text(out, manifest->version);
    for (size_t i = 0; i < 3; i++) {
        wp_bytes_add_byte(out, '.');
        wp_number_add_integer(out, cursor[i]);
    }
}
