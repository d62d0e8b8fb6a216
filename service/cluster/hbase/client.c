#include "cluster/hbase/client.h"
#include "base/retry.h"

enum { REPLY_MAX = 16 << 20, SILENCE_S = 120 };

struct WpHbase {
    WpServerUrl address;
    WpHttpClient *http;
    bool kerberos;
    double retry_s;
};

WpHbase *wp_hbase_new(const char *url, const WpCredentials *credentials, double retry_s, GError **error)
{
    WpServerUrl address = {0};
    if (!wp_server_url_parse(&address, "hbase", url, "http https", "http://HOST:8080", error)) return NULL;
    return g_memdup2(&(WpHbase){.address = address,
                                .http = wp_http_client_new(credentials),
                                .kerberos = credentials->kerberos && !address.password,
                                .retry_s = retry_s},
                     sizeof(WpHbase));
}

void wp_hbase_free(WpHbase *hbase)
{
    wp_http_client_free(hbase->http);
    wp_server_url_clear(&hbase->address);
    g_free(hbase);
}

const WpServerUrl *wp_hbase_address(const WpHbase *hbase)
{
    return &hbase->address;
}

static bool check_status(const WpHbase *hbase, const WpHttpCall *call, const WpHttpReply *reply, GError **error)
{
    const long status = reply->status;
    if (status == 200 || status == 201 || status == 204) return true;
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
    const WpServerUrl *address = &hbase->address;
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
                             .headers = (const char *const[]){"Accept: application/json", NULL},
                             .once = strstr(path, "/scanner/") && g_str_equal(method, "GET")};
    g_autoptr(GError) cause = NULL;
    /* Reading from a scanner moves it, so a second try would skip cells. */
    WpRetry retry = {.retry_s = call.once ? 0 : hbase->retry_s};
    while (!wp_http_call(hbase->http, &call, reply, deadline, &cause) || !check_status(hbase, &call, reply, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return wp_fail_prefixed(error, "HBase at ");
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

bool wp_hbase_add_family(WpHbase *hbase, const char *table, const char *family, const WpDeadline *deadline,
                         GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    g_autofree char *path = g_strconcat(table, "/schema", NULL),
                    *schema = g_strdup_printf("{\"ColumnSchema\":[{\"name\":\"%s\"}]}", family);
    return call_with_retries(hbase, "POST", path, wp_span_of_text(schema), &reply, deadline, error);
}

static bool take_cells(const WpHbase *hbase, const WpHttpReply *reply, WpHbaseCellCallback *take, void *context,
                       GError **error)
{
    g_autoptr(json_t) json = wp_json_parse(wp_bytes_span(&reply->body), NULL);
    const json_t *rows = json_object_get(json, "Row");
    if (!json_array_size(rows))
        return wp_fail(error, WP_ERROR_BACKEND, "HBase at %s: its scanner gives no rows", hbase->address.authority);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const json_t *cells = json_object_get(json_array_get(rows, row), "Cell");
        const char *key = wp_json_text(json_array_get(rows, row), "key");
        for (size_t i = 0; key && i < json_array_size(cells); i++) {
            const json_t *cell = json_array_get(cells, i);
            if (!take(context, key, wp_json_text(cell, "column"), wp_json_integer(cell, "timestamp"), error))
                return false;
        }
    }
    return true;
}

bool wp_hbase_scan(WpHbase *hbase, const char *table, WpHbaseCellCallback *take, void *context,
                   const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    g_autofree char *opening = g_strconcat(table, "/scanner", NULL);
    const char *scan =
        "{\"batch\":10000,\"caching\":1000,\"maxVersions\":1,\"filter\":\"{\\\"type\\\":\\\"KeyOnlyFilter\\\"}\"}";
    if (!call_with_retries(hbase, "PUT", opening, wp_span_of_text(scan), &reply, deadline, error)) return false;
    /* Only the id at the end of the scanner's URL is used, since behind a proxy that URL names another server. */
    const char *id = reply.location ? strrchr(reply.location, '/') : NULL;
    if (!id) return wp_fail(error, WP_ERROR_BACKEND, "HBase at %s made no scanner", hbase->address.authority);
    g_autofree char *path = g_strconcat(opening, id, NULL);
    while (call_with_retries(hbase, "GET", path, (WpSpan){0}, &reply, deadline, error)) {
        if (reply.status == 204) return wp_hbase_delete(hbase, path, deadline, error);
        if (!take_cells(hbase, &reply, take, context, error)) break;
    }
    return false; /* the server expires an abandoned scanner */
}

bool wp_hbase_delete_before(WpHbase *hbase, const char *table, const char *key, int64_t timestamp,
                            const WpDeadline *deadline, GError **error)
{
    size_t size;
    g_autofree guchar *bytes = g_base64_decode(key, &size);
    g_autoptr(GString) path = g_string_new(table);
    g_string_append_c(path, '/');
    /* Only newer gateways take a key in base64, which is needed for a star, and for what a proxy would take for a path.
     */
    const bool is_plain = g_utf8_validate((const char *)bytes, (gssize)size, NULL) && size &&
                          !memchr(bytes, '/', size) && !memchr(bytes, '*', size) && *bytes != '.';
    g_autofree char *encoded = g_strdelimit(g_strdelimit(g_strndup(key, strcspn(key, "=")), "+", '-'), "/", '_');
    /* Letters are escaped too, or the row "schema" would be taken for the table itself. */
    const char *text = is_plain ? (const char *)bytes : encoded;
    for (size_t i = 0; i < (is_plain ? size : strlen(encoded)); i++)
        g_string_append_printf(path, "%%%02X", (guchar)text[i]);
    g_string_append_printf(path, "//%" G_GINT64_FORMAT "%s", timestamp - 1, is_plain ? "" : "?e=b64");
    return wp_hbase_delete(hbase, path->str, deadline, error);
}
