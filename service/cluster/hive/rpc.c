#include "cluster/hive/rpc.h"
#include "cluster/hive/dialect.h"

enum { REPLY_MAX = 256 << 20, STATUS_ERROR = 3 };

/* Field numbers, as in Thrift itself and in Hive's TCLIService.thrift. */
enum { CALL_REQUEST = 1, REPLY_RESPONSE = 0, EXCEPTION_MESSAGE = 1, RESPONSE_STATUS = 1 };
enum { STATUS_CODE = 1, STATUS_SQL_STATE = 3, STATUS_MESSAGE = 5 };

#define TRANSPORT_HINT                                                                                                 \
    "--hive needs the HTTP transport: hive.server2.transport.mode=http, usually at port 10001 and path /cliservice"

WpBytes *wp_hive_call_begin(WpHiveCall *call, const char *method)
{
    wp_hive_call_clear(call);
    call->method = method;
    wp_binary_call(&call->request, method);
    wp_binary_begin(&call->request, CALL_REQUEST);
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
    g_autofree char *text = wp_remote_message(message);
    WpErrorCode code = WP_ERROR_BACKEND;
    if (wp_span_starts_with(sql_state, "42")) code = WP_ERROR_INVALID;
    if (wp_hive_says_missing(sql_state, text)) code = WP_ERROR_NOT_FOUND;
    if (strstr(text, "Invalid SessionHandle")) code = WP_ERROR_GONE;
    const bool lacks_macro =
        g_regex_match_simple("Invalid function '?(dist|near|udf_rough_distance)\\b", text, G_REGEX_CASELESS, 0);
    return wp_fail(error, code, "Hive at %s: %s%s", server->address.authority, text,
                   lacks_macro ? ". This Hive lets only the admin role make macros, so write the formula from hive.sql"
                               : "");
}

static bool post(WpHiveCall *call, const WpHiveServer *server, const WpDeadline *deadline, GError **error)
{
    const WpServerUrl *address = &server->address;
    g_autofree char *token = NULL;
    if (!wp_credentials_token(server->credentials, "hive", &token, error)) return false;
    g_autofree char *header = token ? g_strconcat("X-Hive-Delegation-Token: ", token, NULL) : NULL;
    g_autofree char *url = g_strconcat(address->scheme, "://", address->authority, address->path, NULL);
    WpHttpCall http = {.method = "POST",
                       .url = url,
                       .content_type = "application/x-thrift",
                       .body = wp_bytes_span(&call->request),
                       .reply_max = REPLY_MAX,
                       .headers = (const char *const[]){header, NULL},
                       .cookies = server->cookies,
                       .once = g_str_equal(call->method, "FetchResults")}; /* it moves a cursor */
    /* Hive's cookie would outlive a token that is cancelled. */
    if (token) http.unwanted_cookie = "hive.server2.auth";
    if (!token) {
        /* Even with no authentication, the server insists on a user and a password that is not empty. */
        http.user = address->user ? address->user : g_get_user_name();
        http.password = address->password && *address->password ? address->password : "none";
        http.kerberos_service = server->kerberos_service;
    }
    g_autoptr(GError) cause = NULL;
    if (!wp_http_call(server->http, &http, &call->reply, deadline, &cause))
        /* The binary port answers HTTP by hanging up, by waiting, or with bytes of its own. */
        return wp_fail(error, cause->code, "Hive at %s%s", cause->message,
                       !call->reply.status && g_str_equal(call->method, "OpenSession") &&
                               !strstr(cause->message, "TLS cert")
                           ? ". " TRANSPORT_HINT
                           : "");
    if (call->reply.status >= 502 && call->reply.status <= 504)
        return wp_fail(error, WP_ERROR_UNAVAILABLE, "Hive at %s: a gateway cannot reach it (HTTP %ld)",
                       address->authority, call->reply.status);
    if (call->reply.status != 401 && call->reply.status != 403) return true;
    if (token)
        return wp_fail(error, WP_ERROR_BACKEND, "Hive at %s refused the delegation token: " WP_TOKEN_CURE,
                       address->authority);
    return wp_http_login_refusal(&http, &call->reply, error) || wp_fail_prefixed(error, "Hive at ");
}

bool wp_hive_call_send(WpHiveCall *call, const WpHiveServer *server, const WpDeadline *deadline, GError **error)
{
    wp_binary_end(&call->request);
    wp_binary_end(&call->request);
    if (!post(call, server, deadline, error)) return false;
    const WpBinaryMessage type = wp_binary_read(wp_bytes_span(&call->reply.body), call->method, &call->decoded);
    if (type == WP_BINARY_EXCEPTION)
        return wp_hive_refusal(server, (WpSpan){0}, wp_thrift_bytes(&call->decoded, EXCEPTION_MESSAGE), error);
    const WpThrift *response = wp_thrift_field(&call->decoded, REPLY_RESPONSE),
                   *status = wp_thrift_field(response, RESPONSE_STATUS);
    if (type != WP_BINARY_REPLY || !status)
        return wp_fail(error, WP_ERROR_BACKEND, "Hive at %s: the reply (HTTP %ld) is not whole Thrift. " TRANSPORT_HINT,
                       server->address.authority, call->reply.status);
    if (wp_thrift_integer(status, STATUS_CODE) >= STATUS_ERROR)
        return wp_hive_refusal(server, wp_thrift_bytes(status, STATUS_SQL_STATE),
                               wp_thrift_bytes(status, STATUS_MESSAGE), error);
    call->response = response;
    return true;
}
