#include "travel/isochrone.h"
#include "base/number.h"
#include "codec/geometry.h"
#include "http/routes/handlers.h"
#include "http/travel.h"

bool wp_handle_isochrone(WpRequest *request, GError **error)
{
    if (!wp_request_require_point(request, "/isochrone?lat=60.1699&lon=24.9384&travel=walk&minutes=10", error))
        return false;
    g_auto(WpQueryRequest) query_request = {.default_dataset = wp_request_parameter(request, "network")};
    g_auto(WpTrip) trip = {0};
    if (!wp_query_request_read(request, &query_request, error) || !wp_travel_require(request, &query_request, error) ||
        !wp_travel_begin(&query_request, &query_request.query.origin, NULL, &trip, &request->deadline, error))
        return false;
    if (!trip.is_on_road) return wp_fail(error, WP_ERROR_NOT_FOUND, "%s", wp_travel_no_road(query_request.travel.mode));
    g_auto(WpPaths) polygons = {0};
    if (!wp_isochrone(&trip, &polygons, error)) return false;

    WP_AUTO_VECTOR WpU32Vector words = {0};
    const WpShape *area = wp_shape_pack(&polygons, &words);
    WpBytes *out = &request->reply;
    wp_query_request_begin_geojson(request, &query_request, "Feature");
    wp_bytes_add_text(out, "\"geometry\":");
    wp_geojson_add_shape(out, area);
    wp_bytes_printf(out, ",\"properties\":{\"travel\":\"%s\",\"minutes\":", wp_mode_name(query_request.travel.mode));
    wp_number_add_real(out, wp_travel_minutes(query_request.travel), true);
    wp_bytes_printf(out, ",\"area_m2\":%" G_GINT64_FORMAT "}}\n", (int64_t)area->area_m2);
    return true;
}
