#include "net/webhdfs.h"
#include "base/text.h"
#include "net/address.h"
#include "net/http_client.h"

enum { SILENCE_S = 15, JSON_MAX = 64 << 20 };
#define FILE_MAX ((size_t)4 << 30)
#define API_PATH "/webhdfs/v1"

struct WpWebHdfs {
    WpAddress address;
    char *base; /* the URL up to and including API_PATH */
    char *root, *user;
    WpHttpClient *http;
};

WpWebHdfs *wp_webhdfs_new(const char *url, GError **error)
{
    WpWebHdfs hdfs = {0};
    if (!wp_address_parse(&hdfs.address, "webhdfs", url, "http https", "http://namenode:9870/waypost", error))
        return NULL;
    const WpAddress *address = &hdfs.address;
    /* People paste the URL that they give to curl. */
    const char *api = strstr(address->path, API_PATH), *root = api ? api + strlen(API_PATH) : address->path;
    hdfs.base = g_strdup_printf("%s://%s%.*s" API_PATH, address->scheme, address->authority,
                                api ? (int)(api - address->path) : 0, address->path);
    hdfs.root = g_strdup(*root ? root : "/waypost");
    hdfs.user = g_uri_escape_string(address->user ? address->user : g_get_user_name(), NULL, FALSE);
    hdfs.http = wp_http_client_new();
    return g_memdup2(&hdfs, sizeof hdfs);
}

void wp_webhdfs_free(WpWebHdfs *hdfs)
{
    wp_http_client_free(hdfs->http);
    wp_address_clear(&hdfs->address);
    g_free(hdfs->base);
    g_free(hdfs->root);
    g_free(hdfs->user);
    g_free(hdfs);
}

const char *wp_webhdfs_root(const WpWebHdfs *hdfs)
{
    return hdfs->root;
}

/* Some releases fail on an encoded "=". */
static char *escape_path(const char *path)
{
    return g_uri_escape_string(path, "/=", FALSE);
}

/* Nearly every exception comes as a 403, so its name decides. */
static bool explain(const WpHttpReply *reply, const char *url, GError **error)
{
    static const char lasting[] =
        "AccessControlException SecurityException AuthorizationException IllegalArgumentException InvalidPathException "
        "UnsupportedOperationException FileAlreadyExistsException ParentNotDirectoryException QuotaExceededException "
        "DSQuotaExceededException NSQuotaExceededException PathComponentTooLongException InvalidToken";
    g_autofree char *authority = wp_url_authority(url);
    g_autoptr(json_t) json = wp_json_parse(wp_bytes_span(&reply->body), NULL);
    const json_t *remote = json_object_get(json, "RemoteException");
    const char *name = wp_json_text(remote, "exception"), *message = wp_json_text(remote, "message");
    if (!name)
        return wp_fail(error, reply->status >= 500 ? WP_ERROR_UNAVAILABLE : WP_ERROR_BACKEND, "%s: HTTP status %ld%s",
                       authority, reply->status,
                       reply->status == 401 ? ": it wants a login"
                                            : " is no WebHDFS reply; --webhdfs names the NameNode's HTTP port");
    const WpErrorCode code = g_str_equal(name, "FileNotFoundException") ? WP_ERROR_NOT_FOUND
                             : wp_words_contain(lasting, name)          ? WP_ERROR_BACKEND
                                                                        : WP_ERROR_UNAVAILABLE;
    if (!message) message = "";
    return wp_fail(error, code, "%s: %.80s: %.*s", authority, name, (int)MIN(strcspn(message, "\n"), 400), message);
}

static bool exchange(WpWebHdfs *hdfs, WpHttpCall call, long expected, WpHttpReply *reply, const WpWatch *watch,
                     GError **error)
{
    g_autofree char *authority = wp_url_authority(call.url);
    /* A password is for the server that was named, not for wherever that one points. */
    if (g_str_equal(authority, hdfs->address.authority) && g_str_has_prefix(call.url, hdfs->address.scheme)) {
        call.user = hdfs->address.user ? hdfs->address.user : "";
        call.password = hdfs->address.password;
    }
    call.silence_s = SILENCE_S;
    if (!call.reply_max) call.reply_max = JSON_MAX;
    return (wp_http_call(hdfs->http, &call, reply, watch, error) &&
            ((reply->status == expected && (expected != 307 || reply->location)) || explain(reply, call.url, error))) ||
           wp_fail_within(error, "WebHDFS at ");
}

static bool ask_namenode(WpWebHdfs *hdfs, const char *method, const char *path, const char *operation, long expected,
                         WpHttpReply *reply, const WpWatch *watch, GError **error)
{
    g_autofree char *escaped = escape_path(path);
    g_autofree char *url = g_strdup_printf("%s%s?op=%s&user.name=%s", hdfs->base, escaped, operation, hdfs->user);
    const char *type = g_str_equal(method, "PUT") ? "application/octet-stream" : NULL;
    return exchange(hdfs, (WpHttpCall){method, url, .content_type = type}, expected, reply, watch, error);
}

json_t *wp_webhdfs_call(WpWebHdfs *hdfs, const char *method, const char *path, const char *operation,
                        const WpWatch *watch, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    if (!ask_namenode(hdfs, method, path, operation, 200, &reply, watch, error)) return NULL;
    json_t *json = reply.body.size ? wp_json_parse(wp_bytes_span(&reply.body), NULL) : json_object();
    if (!json && !explain(&reply, hdfs->base, error)) g_prefix_error(error, "WebHDFS at ");
    return json;
}

json_t *wp_webhdfs_list(WpWebHdfs *hdfs, const char *path, const WpWatch *watch, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "GET", path, "LISTSTATUS", watch, &cause);
    json_t *files = json_object_get(json_object_get(reply, "FileStatuses"), "FileStatus");
    if (json_is_array(files)) return json_incref(files);
    if (wp_error_is(cause, WP_ERROR_NOT_FOUND)) return json_array();
    if (!cause)
        wp_error_set(&cause, WP_ERROR_BACKEND, "WebHDFS at %s: its reply is no listing", hdfs->address.authority);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

bool wp_webhdfs_delete(WpWebHdfs *hdfs, const char *path, const WpWatch *watch, GError **error)
{
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "DELETE", path, "DELETE&recursive=true", watch, error);
    return reply != NULL;
}

bool wp_webhdfs_rename(WpWebHdfs *hdfs, const char *from, const char *to, const WpWatch *watch, GError **error)
{
    g_autofree char *escaped = escape_path(to);
    g_autofree char *operation = g_strconcat("RENAME&renameoptions=OVERWRITE&destination=", escaped, NULL);
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "PUT", from, operation, watch, error);
    return reply &&
           (!json_is_false(json_object_get(reply, "boolean")) ||
            wp_fail(error, WP_ERROR_BACKEND, "WebHDFS at %s will not rename over %s: name the NameNode, not HttpFS",
                    hdfs->address.authority, to));
}

bool wp_webhdfs_create(WpWebHdfs *hdfs, const char *path, WpSpan bytes, const WpWatch *watch, GError **error)
{
    g_auto(WpHttpReply) redirect = {0}, reply = {0};
    return ask_namenode(hdfs, "PUT", path, "CREATE&overwrite=true", 307, &redirect, watch, error) &&
           exchange(hdfs,
                    (WpHttpCall){"PUT", redirect.location, .content_type = "application/octet-stream", .body = bytes},
                    201, &reply, watch, error);
}

GBytes *wp_webhdfs_open(WpWebHdfs *hdfs, const char *path, const WpWatch *watch, GError **error)
{
    g_auto(WpHttpReply) redirect = {0}, reply = {0};
    return ask_namenode(hdfs, "GET", path, "OPEN", 307, &redirect, watch, error) &&
                   exchange(hdfs, (WpHttpCall){"GET", redirect.location, .reply_max = FILE_MAX}, 200, &reply, watch,
                            error)
               ? wp_bytes_steal(&reply.body)
               : NULL;
}
