#include "cluster/hdfs/webhdfs.h"
#include "base/text.h"
#include <xxhash.h>

enum { SILENCE_S = 15 };
#define REPLY_MAX ((size_t)4 << 30)
#define API_PATH "/webhdfs/v1"
#define NOT_WEBHDFS "is no WebHDFS reply"

struct WpWebHdfs {
    const WpCredentials *credentials;
    WpHttpClient *http;
    WpServerUrls namenodes; /* each one's path ends before API_PATH */
    atomic_uint active;
    char *root, *user, *password; /* from whichever URL gives them */
};

static bool merge_setting(char **setting, const char *given, const char *what, GError **error)
{
    if (!given || !*given) return true;
    if (!*setting) *setting = g_strdup(given);
    return g_str_equal(*setting, given) ||
           wp_fail(error, WP_ERROR_INVALID, "--webhdfs: the URLs differ in their %s", what);
}

static bool add_namenode(WpWebHdfs *hdfs, const char *url, GError **error)
{
    WpServerUrl address;
    if (!wp_server_url_parse(&address, "webhdfs", url, "http https",
                             "http://nn:9870/waypost or http://nn1:9870/waypost,http://nn2:9870/waypost", error))
        return false;
    wp_vector_push(&hdfs->namenodes, address);
    /* Whatever comes before API_PATH belongs to a gateway, and is no part of the root folder. */
    char *api = strstr(address.path, API_PATH);
    g_autofree char *root = g_strdup(api ? api + strlen(API_PATH) : address.path);
    *(api ? api : address.path) = '\0';
    return merge_setting(&hdfs->root, root, "root folder", error) &&
           merge_setting(&hdfs->user, address.user, "user", error) &&
           merge_setting(&hdfs->password, address.password, "password", error);
}

WpWebHdfs *wp_webhdfs_new(const char *urls, const WpCredentials *credentials, GError **error)
{
    g_autoptr(WpWebHdfs) hdfs = g_new(WpWebHdfs, 1);
    *hdfs = (WpWebHdfs){.credentials = credentials, .http = wp_http_client_new(credentials), .namenodes = {0}};
    g_auto(GStrv) each = g_regex_split_simple(",\\s*(?=\\w+://)", urls, G_REGEX_RAW, 0);
    if (!add_namenode(hdfs, *each ? *each : "", error)) return NULL;
    for (char **url = each + 1; *url; url++)
        if (!add_namenode(hdfs, *url, error)) return NULL;
    if (!hdfs->root) hdfs->root = g_strdup("/waypost");
    if (!hdfs->user) hdfs->user = g_strdup(g_get_user_name());
    return g_steal_pointer(&hdfs);
}

void wp_webhdfs_free(WpWebHdfs *hdfs)
{
    wp_http_client_free(hdfs->http);
    wp_server_urls_clear(&hdfs->namenodes);
    g_free(hdfs->root);
    g_free(hdfs->user);
    g_free(hdfs->password);
    g_free(hdfs);
}

const WpServerUrls *wp_webhdfs_namenodes(const WpWebHdfs *hdfs)
{
    return &hdfs->namenodes;
}

static const WpServerUrl *active_namenode(const WpWebHdfs *hdfs)
{
    return &hdfs->namenodes.items[hdfs->active];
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
static bool fail_with_reply(const WpWebHdfs *hdfs, const WpHttpCall *call, const WpHttpReply *reply, GError **error)
{
    static const char permanent_exceptions[] =
        "AccessControlException SecurityException AuthorizationException IllegalArgumentException InvalidPathException "
        "UnsupportedOperationException FileAlreadyExistsException ParentNotDirectoryException QuotaExceededException "
        "DSQuotaExceededException NSQuotaExceededException PathComponentTooLongException InvalidToken";
    g_autofree char *authority = wp_url_authority(call->url);
    g_autoptr(json_t) json = wp_json_parse(wp_bytes_span(&reply->body), NULL);
    const json_t *remote = json_object_get(json, "RemoteException");
    const char *name = wp_json_text(remote, "exception"), *whole = wp_json_text(remote, "message");
    g_autofree char *message = wp_remote_message(wp_span_of_text(whole ? whole : ""));
    /* A standby that is asked about a token wraps its usual refusal in another. */
    if (g_strcmp0(name, "StandbyException") == 0 || strstr(message, "StandbyException"))
        return wp_fail(error, WP_ERROR_UNAVAILABLE, "%s: StandbyException: this NameNode is not the active one%s",
                       authority, hdfs->namenodes.count > 1 ? "" : ", so name both in --webhdfs URL,URL");
    /* A NameNode that is starting wraps its refusal too. */
    if (strstr(message, "RetriableException"))
        return wp_fail(error, WP_ERROR_UNAVAILABLE, "%s: %s", authority, message);
    /* Hadoop's filter answers a ticket that it rejects with a 403. */
    const bool is_login_refused = reply->status == 401 || (!name && reply->status == 403);
    if (hdfs->credentials->delegation_file &&
        (is_login_refused || g_strcmp0(name, "InvalidToken") == 0 ||
         strstr(message, "Failed to obtain user group information") || strstr(message, "InvalidToken")))
        return wp_fail(error, WP_ERROR_BACKEND, "%s refused the delegation token: " WP_TOKEN_CURE, authority);
    if (!name && is_login_refused) return wp_http_login_refusal(call, reply, error);
    if (!name)
        return wp_fail(error, reply->status >= 500 ? WP_ERROR_UNAVAILABLE : WP_ERROR_BACKEND,
                       "%s: HTTP status %ld " NOT_WEBHDFS "; --webhdfs names the NameNode's HTTP port", authority,
                       reply->status);
    const WpErrorCode code = g_str_equal(name, "FileNotFoundException")     ? WP_ERROR_NOT_FOUND
                             : wp_words_contain(permanent_exceptions, name) ? WP_ERROR_BACKEND
                                                                            : WP_ERROR_UNAVAILABLE;
    return wp_fail(error, code, "%s: %.80s: %s", authority, name, message);
}

static bool is_configured_namenode(const WpWebHdfs *hdfs, const char *url)
{
    g_autofree char *authority = wp_url_authority(url);
    for (unsigned i = 0; i < hdfs->namenodes.count; i++) {
        const WpServerUrl *named = &hdfs->namenodes.items[i];
        g_autofree char *origin = g_strconcat(named->scheme, "://", NULL);
        const bool usual_port = named->port == (g_str_equal(named->scheme, "https") ? 443 : 80);
        if (g_str_has_prefix(url, origin) &&
            (g_str_equal(authority, named->authority) || (usual_port && g_str_equal(authority, named->host))))
            return true;
    }
    return false;
}

typedef enum { ANSWER = 1, REDIRECT = 2, CREATED = 4 } Outcome;

static bool exchange(WpWebHdfs *hdfs, WpHttpCall call, unsigned accepted, WpHttpReply *reply,
                     const WpDeadline *deadline, GError **error)
{
    /* A login is for the servers that were named, not for wherever they point. */
    if (is_configured_namenode(hdfs, call.url)) {
        call.user = hdfs->user;
        call.password = hdfs->password;
        call.kerberos_service = hdfs->credentials->kerberos && !hdfs->password ? "HTTP" : NULL;
    }
    call.silence_s = SILENCE_S;
    call.reply_max = REPLY_MAX;
    if (!wp_http_call(hdfs->http, &call, reply, deadline, error)) return wp_fail_prefixed(error, "WebHDFS at ");
    const unsigned outcome = reply->status == 200                      ? ANSWER
                             : reply->status == 201                    ? CREATED
                             : reply->status == 307 && reply->location ? REDIRECT
                                                                       : 0;
    if (outcome == REDIRECT && g_str_has_prefix(call.url, "https:") && !g_str_has_prefix(reply->location, "https:")) {
        g_autofree char *authority = wp_url_authority(reply->location);
        return wp_fail(error, WP_ERROR_BACKEND,
                       "WebHDFS redirects from https to plain http at %s: give the DataNodes TLS too", authority);
    }
    return outcome & accepted || fail_with_reply(hdfs, &call, reply, error) || wp_fail_prefixed(error, "WebHDFS at ");
}

/* The query's last part, which says who is asking. */
static char *identity_parameter(const WpWebHdfs *hdfs, GError **error)
{
    g_autofree char *token = NULL, *user = g_uri_escape_string(hdfs->user, NULL, FALSE);
    if (!wp_credentials_token(hdfs->credentials, "hdfs", &token, error)) return NULL;
    return token                         ? g_strconcat("&delegation=", token, NULL)
           : hdfs->credentials->kerberos ? g_strdup("")
                                         : g_strconcat("&user.name=", user, NULL);
}

/* `asked` is a NameNode's place in the list. */
static bool ask_one(WpWebHdfs *hdfs, unsigned asked, const char *method, const char *path, const char *operation,
                    unsigned accepted, WpHttpReply *reply, const WpDeadline *deadline, GError **error)
{
    g_autofree char *escaped = escape_path(path), *identity = identity_parameter(hdfs, error);
    if (!identity) return false;
    const WpServerUrl *namenode = &hdfs->namenodes.items[asked];
    g_autofree char *url = g_strdup_printf("%s://%s%s" API_PATH "%s?op=%s%s", namenode->scheme, namenode->authority,
                                           namenode->path, escaped, operation, identity);
    const char *type = g_str_equal(method, "PUT") ? "application/octet-stream" : NULL;
    return exchange(hdfs, (WpHttpCall){.method = method, .url = url, .content_type = type}, accepted, reply, deadline,
                    error);
}

bool wp_webhdfs_try_namenode(WpWebHdfs *hdfs, unsigned number, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    return ask_one(hdfs, number, "GET", "/", "GETFILESTATUS", ANSWER, &reply, deadline, error);
}

static bool ask_namenode(WpWebHdfs *hdfs, const char *method, const char *path, const char *operation,
                         unsigned accepted, WpHttpReply *reply, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) failures = NULL;
    const unsigned first = hdfs->active, count = hdfs->namenodes.count;
    for (unsigned turn = 0; turn < count; turn++) {
        unsigned asked = (first + turn) % count;
        g_autoptr(GError) cause = NULL;
        if (ask_one(hdfs, asked, method, path, operation, accepted, reply, deadline, &cause)) return true;
        if (!wp_error_is(cause, WP_ERROR_UNAVAILABLE) && !wp_error_is(cause, WP_ERROR_TIMEOUT) &&
            !strstr(cause->message, NOT_WEBHDFS))
            return wp_fail_with(error, &cause);
        atomic_compare_exchange_strong(&hdfs->active, &asked, (asked + 1) % count);
        if (failures) g_prefix_error(&cause, "%s; ", failures->message);
        /* One that may come back is worth another try. */
        if (wp_error_is(failures, WP_ERROR_UNAVAILABLE) && wp_error_is(cause, WP_ERROR_BACKEND))
            cause->code = WP_ERROR_UNAVAILABLE;
        g_clear_error(&failures);
        failures = g_steal_pointer(&cause);
        if (!wp_deadline_check(deadline, NULL)) break;
    }
    return wp_fail_with(error, &failures);
}

json_t *wp_webhdfs_call(WpWebHdfs *hdfs, const char *method, const char *path, const char *operation,
                        const WpDeadline *deadline, GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    if (!ask_namenode(hdfs, method, path, operation, ANSWER, &reply, deadline, error)) return NULL;
    json_t *json = reply.body.size ? wp_json_parse(wp_bytes_span(&reply.body), NULL) : json_object();
    if (!json && !fail_with_reply(hdfs, &(WpHttpCall){.url = active_namenode(hdfs)->authority}, &reply, error))
        g_prefix_error(error, "WebHDFS at ");
    return json;
}

json_t *wp_webhdfs_list(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "GET", path, "LISTSTATUS", deadline, &cause);
    json_t *files = json_object_get(json_object_get(reply, "FileStatuses"), "FileStatus");
    if (json_is_array(files)) return json_incref(files);
    if (wp_error_is(cause, WP_ERROR_NOT_FOUND)) return json_array();
    if (!cause)
        wp_error_set(&cause, WP_ERROR_BACKEND, "WebHDFS at %s: its reply is no listing",
                     active_namenode(hdfs)->authority);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

bool wp_webhdfs_hash_listing(WpWebHdfs *hdfs, const char *path, uint64_t *hash, const WpDeadline *deadline,
                             GError **error)
{
    g_auto(WpHttpReply) reply = {0};
    g_autoptr(GError) cause = NULL;
    const bool listed = ask_namenode(hdfs, "GET", path, "LISTSTATUS", ANSWER, &reply, deadline, &cause);
    *hash = listed ? XXH3_64bits(reply.body.data, reply.body.size) : 0;
    return listed || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

bool wp_webhdfs_delete(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "DELETE", path, "DELETE&recursive=true", deadline, error);
    return reply != NULL;
}

bool wp_webhdfs_touch(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *operation =
        g_strdup_printf("SETTIMES&modificationtime=%" G_GINT64_FORMAT, g_get_real_time() / 1000);
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "PUT", path, operation, deadline, error);
    return reply != NULL;
}

bool wp_webhdfs_rename(WpWebHdfs *hdfs, const char *from, const char *to, const WpDeadline *deadline, GError **error)
{
    g_autofree char *escaped = escape_path(to);
    g_autofree char *operation = g_strconcat("RENAME&renameoptions=OVERWRITE&destination=", escaped, NULL);
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "PUT", from, operation, deadline, error);
    return reply && (!json_is_false(json_object_get(reply, "boolean")) ||
                     wp_fail(error, WP_ERROR_CONFLICT, "WebHDFS at %s will not rename %s to %s",
                             active_namenode(hdfs)->authority, from, to));
}

bool wp_webhdfs_create(WpWebHdfs *hdfs, const char *path, WpSpan bytes, bool is_secret, const WpDeadline *deadline,
                       GError **error)
{
    g_auto(WpHttpReply) redirect = {0}, reply = {0};
    return ask_namenode(hdfs, "PUT", path, is_secret ? "CREATE&overwrite=true&permission=640" : "CREATE&overwrite=true",
                        REDIRECT, &redirect, deadline, error) &&
           exchange(hdfs,
                    (WpHttpCall){.method = "PUT",
                                 .url = redirect.location,
                                 .content_type = "application/octet-stream",
                                 .body = bytes},
                    CREATED, &reply, deadline, error);
}

static GBytes *read_bytes(WpWebHdfs *hdfs, const char *path, const char *operation, const WpDeadline *deadline,
                          GError **error)
{
    g_auto(WpHttpReply) first = {0}, second = {0};
    if (!ask_namenode(hdfs, "GET", path, operation, ANSWER | REDIRECT, &first, deadline, error)) return NULL;
    if (first.status == 200) return wp_bytes_steal(&first.body); /* HttpFS serves the file itself */
    return exchange(hdfs, (WpHttpCall){.method = "GET", .url = first.location}, ANSWER, &second, deadline, error)
               ? wp_bytes_steal(&second.body)
               : NULL;
}

GBytes *wp_webhdfs_open(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    return read_bytes(hdfs, path, "OPEN", deadline, error);
}

GBytes *wp_webhdfs_read(WpWebHdfs *hdfs, const char *path, uint64_t offset, size_t size, const WpDeadline *deadline,
                        GError **error)
{
    g_autofree char *operation =
        g_strdup_printf("OPEN&offset=%" G_GUINT64_FORMAT "&length=%zu", offset, MIN(size, REPLY_MAX));
    return read_bytes(hdfs, path, operation, deadline, error);
}

char *wp_webhdfs_token(WpWebHdfs *hdfs, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "GET", "/", "GETDELEGATIONTOKEN", deadline, error);
    const char *token = wp_json_text(json_object_get(reply, "Token"), "urlString");
    if (reply && !token)
        wp_error_set(error, WP_ERROR_BACKEND, "WebHDFS at %s gives no delegation tokens: it does not use Kerberos",
                     active_namenode(hdfs)->authority);
    return g_strdup(token);
}
