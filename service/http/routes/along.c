/* The places beside a route, which comes as GeoJSON in the body or as a polyline in the URL. */
#include "codec/geojson_reader.h"
#include "codec/polyline.h"
#include "http/places.h"
#include "http/routes/handlers.h"

#define RADIUS_MAX_MM INT64_C(100000000)

enum { PRECISION_DEFAULT = 5, PRECISION_MAX = 7, READ_SIZE = 1 << 20 };

/* Several lines are one route only if each begins where the last ended, as the legs of a journey do. */
static bool take_line(void *context, WpFeature *feature, GError **error)
{
    WpGeometry *route = context;
    const WpGeometry *own = &feature->geometry;
    if (feature->fault) return wp_fail(error, WP_ERROR_INVALID, "the route: %s", feature->fault);
    for (size_t path = 0; path < own->paths.count; path++) {
        const size_t start = wp_path_start(own->paths.items, path), count = own->paths.items[path].end - start;
        const WpXy *line = own->positions.items + start,
                   *last = route->positions.count ? &route->positions.items[route->positions.count - 1] : line;
        if (own->paths.items[path].role != WP_PATH_LINE || wp_distance_m(last->x, last->y, line->x, line->y) > 1)
            return wp_fail(error, WP_ERROR_INVALID,
                           "the route must be one unbroken line: send a LineString, or a Feature of one");
        if (route->positions.count + count > WP_JOURNEY_VERTICES_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "the route has over %d vertices, which is the limit",
                           WP_JOURNEY_VERTICES_MAX);
        memcpy(wp_vector_reserve(&route->positions, count), line, count * sizeof *line);
        route->positions.count += count;
    }
    return true;
}

static bool read_body(const WpRequest *request, WpGeometry *route, GError **error)
{
    g_auto(WpSource) body = {.fd = -1};
    g_auto(WpBytes) piece = {0};
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_JOURNEY_VERTICES_MAX, take_line, route);
    if (!wp_request_open_body(request, &body, error)) return false;
    for (uint64_t offset = 0; body.size && offset < body.size + READ_SIZE; offset += READ_SIZE)
        if (!wp_source_read(&body, offset, READ_SIZE, &piece, error) || !wp_geojson_reader_feed(reader, &piece, error))
            return false;
    return !wp_geojson_reader_crs(reader) || wp_fail(error, WP_ERROR_INVALID, "the route: send it in degrees");
}

static bool read_polyline(const WpRequest *request, WpGeometry *route, GError **error)
{
    const char *polyline = wp_request_parameter(request, "polyline"),
               *precision = wp_request_parameter(request, "precision");
    uint64_t decimals = PRECISION_DEFAULT;
    if (precision && !g_ascii_string_to_unsigned(precision, 10, 0, PRECISION_MAX, &decimals, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "precision: give the polyline's decimals, such as 5 or 6");
    return !polyline || wp_polyline_read(polyline, decimals, route, error);
}

bool wp_handle_along(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {0};
    g_auto(WpGeometry) route = {0};
    WpQuery *query = &query_request.query;
    if (!wp_query_request_read(request, &query_request, error)) return false;
    if (!query_request.has_radius || query->radius_mm > RADIUS_MAX_MM)
        return wp_fail(error, WP_ERROR_INVALID,
                       "radius: give how far from the route to look, such as 500m, up to the limit of 100km");
    if (!wp_deadline_may_block(&request->deadline, error) ||
        !(request->spool ? read_body : read_polyline)(request, &route, error))
        return false;
    if (!route.positions.count)
        return wp_fail(error, WP_ERROR_INVALID, "give the route: POST a GeoJSON LineString, or GET with polyline=");
    WpJourney *journey = wp_journey_new(route.positions.items, route.positions.count, query->radius_mm, error);
    if (!journey) return false;
    wp_query_set_journey(query, journey);
    query_request.format.is_along = true;
    return wp_reply_nearest(request, &query_request, error);
}
