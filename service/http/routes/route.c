#include "travel/route.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "codec/geometry.h"
#include "http/routes/handlers.h"
#include "http/travel.h"

static bool read_position(const char *text, double *lat, double *lon)
{
    const char *comma = strchr(text, ',');
    return comma && wp_number_parse(wp_text_trim((WpSpan){text, comma - text}), lat) &&
           wp_number_parse(wp_text_trim(wp_span_of_text(comma + 1)), lon);
}

static bool read_end(const WpRequest *request, WpVersion *version, const char *name, WpDestination *end, GError **error)
{
    const char *text = wp_request_parameter(request, name);
    double lat, lon;
    if (!text || !*text)
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s: give LAT,LON or a place's id, as in /route?from=60.1699,24.9384&to=n123&travel=walk", name);
    if (read_position(text, &lat, &lon))
        return wp_point_from_degrees(lon, lat, &end->point) ||
               wp_fail(error, WP_ERROR_INVALID, "%s: give a latitude within 90, and then a longitude within 180", name);
    WpHit hit = {0};
    for (WpLayer layer = 0; layer < version->manifest->layer_count && !hit.batch; layer++)
        if (!wp_index_find_feature(version->indexes[layer], text, version->manifest->keyed, &hit, &request->deadline,
                                   error))
            return false;
    if (!hit.batch)
        return wp_fail(error, strchr(text, ',') ? WP_ERROR_INVALID : WP_ERROR_NOT_FOUND,
                       "%s: \"%.60s\" is neither LAT,LON nor the id of a place in %s", name, text,
                       version->manifest->dataset);
    *end = (WpDestination){.point = hit.batch->points[hit.row], .shape = wp_batch_shape(hit.batch, hit.row)};
    return true;
}

static bool fail_unreached(WpTrip *trip, WpTravel travel, const WpDestination *to, GError **error)
{
    const bool has_road = to->shape || wp_snap(&trip->network, to->point, &(WpSpot){0});
    if (!wp_network_check(&trip->network, error)) return false;
    if (!trip->is_on_road || !has_road)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "%s: %s", trip->is_on_road ? "to" : "from",
                       wp_travel_no_road(travel.mode));
    g_auto(WpBytes) minutes = {0};
    wp_number_add_real(&minutes, wp_travel_minutes(travel), true);
    return wp_fail(error, WP_ERROR_NOT_FOUND, "there is no way to %s there within %s minutes%s",
                   wp_mode_name(travel.mode), wp_bytes_text(&minutes),
                   travel.limit_ms < WP_MINUTES_MAX * WP_MS_PER_MINUTE ? ": minutes can be up to 120" : "");
}

static void add_line(WpBytes *out, const WpPaths *line)
{
    WP_AUTO_VECTOR WpU32Vector words = {0};
    /* A line needs two points, even if it goes nowhere. */
    g_auto(WpPaths) doubled = {0};
    for (size_t path = 0; path < line->paths.count; path++) {
        const size_t start = wp_path_start(line->paths.items, path), count = line->paths.items[path].end - start;
        for (size_t i = 0; i < MAX(count, 2); i++)
            wp_vector_push(&doubled.points, line->points.items[start + MIN(i, count - 1)]);
        wp_paths_end(&doubled, WP_PATH_LINE);
    }
    wp_geojson_add_shape(out, wp_shape_pack_edges(&doubled, &words));
}

/* The sums are rounded and not the steps, so that those add up to the whole. */
static void add_steps(WpBytes *out, const WpItinerary *itinerary)
{
    int32_t before_cm = 0;
    wp_bytes_add_text(out, ",\"steps\":[");
    WP_FOR_EACH (step, &itinerary->steps) {
        wp_bytes_add_text(out, step == itinerary->steps.items ? "\n{\"name\":" : ",\n{\"name\":");
        if (step->name.size)
            wp_json_add_string(out, step->name);
        else
            wp_bytes_add_text(out, "null");
        wp_bytes_add_text(out, ",\"turn\":\"");
        wp_bytes_add_text(out, step->turn);
        wp_bytes_add_text(out, "\",\"travel_m\":");
        wp_number_add_fixed(out, wp_tenths_of_cm(before_cm + step->cm) - wp_tenths_of_cm(before_cm), 1);
        wp_bytes_add_byte(out, '}');
        before_cm += step->cm;
    }
    wp_bytes_add_byte(out, ']');
}

bool wp_handle_route(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {.default_dataset = wp_request_parameter(request, "network")};
    WpDestination from = {0}, to = {0};
    if (!wp_query_request_read(request, &query_request, error) ||
        !read_end(request, query_request.version, "from", &from, error) ||
        !read_end(request, query_request.version, "to", &to, error) ||
        !wp_travel_require(request, &query_request, error))
        return false;
    const WpOrigin origin = wp_origin_of(from.point);
    g_auto(WpTrip) trip = {0};
    g_auto(WpItinerary) itinerary = {0};
    if (!wp_travel_begin(&query_request, &origin, to.shape ? NULL : &to.point, &trip, &request->deadline, error) ||
        !wp_trip_measure(&trip, &to, 1, error))
        return false;
    if (to.arrival.ms == WP_NEVER) return fail_unreached(&trip, query_request.travel, &to, error);
    if (!wp_itinerary_trace(&itinerary, &trip, &to, error)) return false;

    WpBytes *out = &request->reply;
    wp_query_request_begin_geojson(request, &query_request, "Feature");
    wp_bytes_add_text(out, "\"geometry\":");
    add_line(out, &itinerary.line);
    wp_bytes_printf(out, ",\"properties\":{\"travel\":\"%s\"", wp_mode_name(query_request.travel.mode));
    wp_geojson_add_travel(out, to.arrival.ms, to.arrival.cm);
    add_steps(out, &itinerary);
    wp_bytes_add_text(out, "}}\n");
    return true;
}
