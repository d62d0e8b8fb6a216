#include "http/guard.h"
#include "http/reply.h"
#include <arpa/inet.h>
#include <stdlib.h>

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
static bool carries_token(const WpRequest *request, const char *token)
{
    const char *given = wp_request_header(request, "Authorization");
    if (!given || g_ascii_strncasecmp(given, "Bearer ", strlen("Bearer ")) != 0) return false;
    given += strlen("Bearer ");
    const size_t size = strlen(token);
    size_t differences = strlen(given) ^ size;
    for (size_t i = 0; given[i]; i++)
        differences |= (uint8_t)(given[i] ^ token[i % size]);
    return !differences;
}

bool wp_guard_check(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    const char *host = wp_request_header(request, "Host");
    /* A page can point its own name at 127.0.0.1, and is then of the same origin as its requests. */
    if (!api->token && host && !is_loopback_host(host))
        return wp_fail(error, WP_ERROR_FORBIDDEN,
                       "Host %.100s is not this machine's loopback: use 127.0.0.1, or serve with --token-file", host);
    if (!check_origin(request, host, error)) return false;
    request->has_token = api->token && carries_token(request, api->token);
    const WpAccess access = request->route->access;
    return !api->token || request->has_token || access == WP_ACCESS_OPEN ||
           (access == WP_ACCESS_READ && !api->private_reads) ||
           wp_fail(error, WP_ERROR_UNAUTHORIZED, "send the token of --token-file as Authorization: Bearer TOKEN");
}
