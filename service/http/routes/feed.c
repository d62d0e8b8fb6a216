#include "http/reply.h"
#include "http/routes/handlers.h"

bool wp_handle_feed(WpRequest *request, GError **error)
{
    return wp_deadline_may_block(&request->deadline, error) &&
           wp_reply_json(request, wp_feeds_get(request->api->feeds, request->captures[0], &request->deadline, error));
}

bool wp_handle_feed_put(WpRequest *request, GError **error)
{
    g_autoptr(json_t) body =
        wp_deadline_may_block(&request->deadline, error) ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    return body && wp_feeds_put(request->api->feeds, request->captures[0], body, &request->deadline, error) &&
           wp_handle_feed(request, error);
}

bool wp_handle_feed_delete(WpRequest *request, GError **error)
{
    request->status = MHD_HTTP_NO_CONTENT;
    return wp_deadline_may_block(&request->deadline, error) &&
           wp_feeds_remove(request->api->feeds, request->captures[0], &request->deadline, error);
}
