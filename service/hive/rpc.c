#include "hive/rpc.h"

enum { REPLY_MAX = 256 << 20, MESSAGE_MAX = 600, STATUS_ERROR = 3 };

#define TRANSPORT_HINT                                                                                                 \
    "--hive needs the HTTP transport: hive.server2.transport.mode=http, usually at port 10001 and path /cliservice"

WpBytes *wp_hive_call_begin(WpHiveCall *call, const char *method)
{
    wp_hive_call_clear(call);
    call->method = method;
    wp_binary_call(&call->request, method);
    wp_binary_begin(&call->request, 1);
    return &call->request;
}

void wp_hive_call_clear(WpHiveCall *call)
{
    wp_bytes_clear(&call->request);
    wp_http_reply_clear(&call->reply);
    wp_thrift_clear(&call->decoded);
    call->response = NULL;
}

bool wp_hive_refusal(const WpHiveServer *server, WpSpan sql_state, WpSpan message, GError **error)
{
    g_autofree char *text = g_strndup(message.data, MIN(message.size, MESSAGE_MAX));
    text[strcspn(text, "\n")] = '\0'; /* a stack trace follows */
    WpErrorCode code = WP_ERROR_BACKEND;
    if (wp_span_starts_with(sql_state, "42")) code = WP_ERROR_INVALID;
    if (wp_span_starts_with(sql_state, "42S02") || strstr(text, "[Error 10001]") || strstr(text, "[Error 10072]"))
        code = WP_ERROR_NOT_FOUND;
    if (strstr(text, "Invalid SessionHandle")) code = WP_ERROR_GONE;
    return wp_fail(error, code, "Hive at %s: %s", server->address.authority, text);
}

static bool post(WpHiveCall *call, const WpHiveServer *server, const WpWatch *watch, GError **error)
{
    const WpAddress *address = &server->address;
    /* Even with no authentication, the server insists on a user and a password that is not empty. */
    const WpHttpCall http = {"POST",
                             server->url,
                             address->user ? address->user : g_get_user_name(),
                             address->password && *address->password ? address->password : "none",
                             "application/x-thrift",
                             wp_bytes_span(&call->request),
                             REPLY_MAX};
    g_autoptr(GError) cause = NULL;
    if (!wp_http_call(server->http, &http, &call->reply, watch, &cause))
        /* The binary port answers HTTP by hanging up, by waiting, or with bytes of its own. */
        return wp_fail(error, cause->code, "Hive at %s%s", cause->message,
                       !call->reply.status && g_str_equal(call->method, "OpenSession") ? ". " TRANSPORT_HINT : "");
    if (call->reply.status == 401 || call->reply.status == 403)
        return wp_fail(error, WP_ERROR_BACKEND,
                       "Hive at %s refused the login (HTTP %ld): check the user and password in --hive",
                       address->authority, call->reply.status);
    return true;
}

bool wp_hive_call_send(WpHiveCall *call, const WpHiveServer *server, const WpWatch *watch, GError **error)
{
    wp_binary_end(&call->request);
    wp_binary_end(&call->request);
    if (!post(call, server, watch, error)) return false;
    const WpBinaryMessage type = wp_binary_read(wp_bytes_span(&call->reply.body), call->method, &call->decoded);
    if (type == WP_BINARY_EXCEPTION)
        return wp_hive_refusal(server, (WpSpan){0}, wp_thrift_bytes(&call->decoded, 1), error);
    const WpThrift *response = wp_thrift_field(&call->decoded, 0), *status = wp_thrift_field(response, 1);
    if (type != WP_BINARY_REPLY || !status)
        return wp_fail(error, WP_ERROR_BACKEND, "Hive at %s: the reply (HTTP %ld) is not whole Thrift. " TRANSPORT_HINT,
                       server->address.authority, call->reply.status);
    if (wp_thrift_integer(status, 1) >= STATUS_ERROR)
        return wp_hive_refusal(server, wp_thrift_bytes(status, 3), wp_thrift_bytes(status, 5), error);
    call->response = response;
    return true;
}
