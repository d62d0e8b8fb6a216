#include "http/places.h"
#include "http/routes/handlers.h"
#include "http/travel.h"

bool wp_handle_near(WpRequest *request, GError **error)
{
    if (!wp_request_require_point(request, "/near?lat=60.1699&lon=24.9384", error)) return false;
    g_auto(WpQueryRequest) query_request = {0};
    return wp_query_request_read(request, &query_request, error) && wp_travel_read(request, &query_request, error) &&
           wp_reply_nearest(request, &query_request, error);
}
