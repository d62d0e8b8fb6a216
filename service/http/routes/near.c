#include "http/places.h"
#include "http/routes/handlers.h"

bool wp_handle_near(WpRequest *request, GError **error)
{
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /near?lat=60.1699&lon=24.9384");
    g_auto(WpQueryRequest) query_request = {0};
    if (!wp_query_request_read(request, &query_request, error)) return false;
    if (query_request.has_cursor) query_request.query.after = query_request.cursor.after;
    g_auto(WpHits) hits = {0};
    if (!query_request.engine->near(query_request.engine, query_request.version, &query_request.query, &hits,
                                    &request->deadline, error))
        return false;
    const bool is_full = wp_hits_count(&hits) == query_request.query.limit;
    const WpCursor next = {.after = is_full ? wp_hits_at(&hits, query_request.query.limit - 1)->key : (WpSortKey){0}};
    return wp_reply_places(request, &query_request, &(WpPlacePage){.hits = &hits, .next = is_full ? &next : NULL},
                           error);
}
