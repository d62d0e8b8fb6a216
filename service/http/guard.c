#include "http/guard.h"
#include "http/reply.h"
#include <arpa/inet.h>

static bool is_loopback_host(const char *host)
{
    if (g_str_has_prefix(host, "[::1]")) return !host[5] || host[5] == ':';
    char name[sizeof "127.255.255.255"] = "";
    const size_t size = strcspn(host, ":");
    if (size >= sizeof name) return false;
    memcpy(name, host, size);
    struct in_addr address;
    return g_ascii_strcasecmp(name, "localhost") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static bool is_own_origin(const WpApi *api, const char *origin, const char *host)
{
    return (api->public_origin && g_ascii_strcasecmp(origin, api->public_origin) == 0) ||
           (host && g_str_has_prefix(origin, "http://") && g_ascii_strcasecmp(origin + strlen("http://"), host) == 0);
}

static bool check_origin(WpRequest *request, const char *host, GError **error)
{
    const char *origin = wp_request_header(request, "Origin");
    if (!origin || is_own_origin(request->api, origin, host)) return true;
    const char *const *allowed = (const char *const *)request->api->cors_origins;
    if (!allowed || (!g_strv_contains(allowed, origin) && !g_strv_contains(allowed, "*")))
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "Origin %.100s is another site: --cors lets its pages read, and --public-url names a proxy",
                       origin);
    if (request->route->access == WP_ACCESS_WRITE)
        return wp_fail(error, WP_ERROR_FORBIDDEN, "Origin %.100s may read under --cors, but never write", origin);
    wp_reply_header(request, "Access-Control-Allow-Origin", origin);
    return true;
}

/* Takes as long wherever the first wrong byte is. */
static bool is_token(const char *given, const char *token)
{
    const size_t size = strlen(token);
    size_t differences = strlen(given) ^ size;
    for (size_t i = 0; given[i]; i++)
        differences |= (uint8_t)(given[i] ^ token[i % size]);
    return !differences;
}

static const char *bearer_token(const WpRequest *request)
{
    const char *given = wp_request_header(request, "Authorization");
    return given && g_ascii_strncasecmp(given, "Bearer ", strlen("Bearer ")) == 0 ? given + strlen("Bearer ") : NULL;
}

static const WpReadToken *find_read_token(const WpApi *api, const char *given)
{
    const WpReadToken *found = NULL;
    WP_FOR_EACH (each, &api->read_tokens)
        if (given && is_token(given, each->token)) found = each;
    return found;
}

/* A service with no token trusts its callers, so it must be sure that they are on this machine. */
static bool check_local(const WpRequest *request, const char *host, GError **error)
{
    static const char *const proxy_headers[] = {"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP", "Via"};
    for (size_t i = 0; i < G_N_ELEMENTS(proxy_headers); i++)
        if (wp_request_header(request, proxy_headers[i]))
            return wp_fail(error, WP_ERROR_FORBIDDEN,
                           "the header %s shows that this request came through a proxy: serve with --token-file",
                           proxy_headers[i]);
    /* A page can point its own name at 127.0.0.1, and is then of the same origin as its requests. */
    if (host && !is_loopback_host(host))
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "Host %.100s is not this machine's loopback: use 127.0.0.1, or serve with --token-file", host);
    return true;
}

static bool check_token(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    const char *in_header = bearer_token(request),
               *in_url = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, WP_TOKEN_PARAMETER);
    request->rights.reads_all = request->has_token = in_header && is_token(in_header, api->token);
    if (request->has_token) return true;

    const WpReadToken *reader = find_read_token(api, in_url ? in_url : in_header);
    request->rights = (WpReadRights){.reads_all = reader && !reader->names,
                                     .reads_public = !api->private_reads,
                                     .names = reader ? (const char *const *)reader->names : NULL};
    if (reader) request->url_token = in_url;
    const WpAccess access = request->route->access;
    if (access == WP_ACCESS_OPEN) return true;
    if (in_url && !reader)
        return wp_fail(error, WP_ERROR_UNAUTHORIZED,
                       WP_TOKEN_PARAMETER ": give a token of --read-token-file. That of --token-file goes in a header");
    if (access == WP_ACCESS_READ && (reader || !api->private_reads)) return true;
    if (!reader)
        return wp_fail(error, WP_ERROR_UNAUTHORIZED, "send the token of --token-file as Authorization: Bearer TOKEN");
    wp_reply_header(request, "WWW-Authenticate", "Bearer error=\"insufficient_scope\"");
    return wp_fail(error, WP_ERROR_FORBIDDEN, "this token only reads places: send that of --token-file");
}

bool wp_guard_check(WpRequest *request, GError **error)
{
    const char *host = wp_request_header(request, "Host");
    if (request->api->token) return check_origin(request, host, error) && check_token(request, error);
    request->rights.reads_all = true;
    return check_local(request, host, error) && check_origin(request, host, error);
}
