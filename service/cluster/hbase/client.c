#include "cluster/hbase/client.h"
#include "base/retry.h"

enum { REPLY_MAX = 16 << 20, SILENCE_S = 120 };

struct WpHbase {
    WpAddress address;
    WpHttpClient *http;
    bool kerberos;
    double retry_s;
};

WpHbase *wp_hbase_new(const char *url, const WpCredentials *credentials, double retry_s, GError **error)
{
    WpAddress address = {0};
    if (!wp_address_parse(&address, "hbase", url, "http https", "http://HOST:8080", error)) return NULL;
    return g_memdup2(&(WpHbase){.address = address,
                                .http = wp_http_client_new(credentials),
                                .kerberos = credentials->kerberos && !address.password,
                                .retry_s = retry_s},
                     sizeof(WpHbase));
}

void wp_hbase_free(WpHbase *hbase)
{
    wp_http_client_free(hbase->http);
    wp_address_clear(&hbase->address);
    g_free(hbase);
}

const WpAddress *wp_hbase_address(const WpHbase *hbase)
{
    return &hbase->address;
}

static bool check_status(const WpHbase *hbase, const WpHttpCall *call, const WpHttpReply *reply, GError **error)
{
    const long status = reply->status;
    if (status == 200 || status == 201) return true;
    if (status == 401) return wp_http_login_refusal(call, reply, error);
    /* The first line only names the status, and the second is the exception. */
    const WpSpan body = wp_bytes_span(&reply->body);
    const char *line_end = memchr(body.data, '\n', body.size);
    g_autofree char *message = wp_remote_message(line_end ? wp_span_after(body, line_end + 1 - body.data) : body);
    return wp_fail(error,
                   status == 404  ? WP_ERROR_NOT_FOUND
                   : status > 500 ? WP_ERROR_UNAVAILABLE
                                  : WP_ERROR_BACKEND,
                   "%s: HTTP %ld %s", hbase->address.authority, status, message);
}

static bool call_with_retries(WpHbase *hbase, const char *method, const char *path, WpSpan json, WpHttpReply *reply,
                              const WpDeadline *deadline, GError **error)
{
    const WpAddress *address = &hbase->address;
    g_autofree char *base = g_uri_escape_string(address->path, "/", false);
    g_autofree char *url = g_strdup_printf("%s://%s%s/%s", address->scheme, address->authority, base, path);
    const WpHttpCall call = {.method = method,
                             .url = url,
                             .user = address->user,
                             .password = address->password,
                             .content_type = json.size ? "application/json" : NULL,
                             .body = json,
                             .reply_max = REPLY_MAX,
                             .silence_s = SILENCE_S,
                             .kerberos_service = hbase->kerberos ? "HTTP" : NULL,
                             .header = "Accept: application/json"};
    g_autoptr(GError) cause = NULL;
    WpRetry retry = {.retry_s = hbase->retry_s};
    while (!wp_http_call(hbase->http, &call, reply, deadline, &cause) || !check_status(hbase, &call, reply, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return wp_fail_within(error, "HBase at ");
    return true;
}

json_t *wp_hbase_get(WpHbase *hbase, const char *path, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    if (!call_with_retries(hbase, "GET", path, (WpSpan){0}, &reply, deadline, error)) return NULL;
    json_t *json = wp_json_parse(wp_bytes_span(&reply.body), NULL);
    if (!json)
        wp_error_set(error, WP_ERROR_BACKEND, "%s does not answer as HBase does: name its REST gateway in --hbase",
                     hbase->address.authority);
    return json;
}

bool wp_hbase_put(WpHbase *hbase, const char *path, WpSpan json, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    return call_with_retries(hbase, "PUT", path, json, &reply, deadline, error);
}

bool wp_hbase_delete(WpHbase *hbase, const char *path, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    g_autoptr(GError) cause = NULL;
    return call_with_retries(hbase, "DELETE", path, (WpSpan){0}, &reply, deadline, &cause) ||
           wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}
