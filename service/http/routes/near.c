#include "http/places.h"
#include "http/routes/handlers.h"
#include "http/travel.h"

bool wp_handle_near(WpRequest *request, GError **error)
{
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /near?lat=60.1699&lon=24.9384");
    g_auto(WpQueryRequest) query_request = {0};
    return wp_query_request_read(request, &query_request, error) && wp_travel_read(request, &query_request, error) &&
           wp_reply_nearest(request, &query_request, error);
}
