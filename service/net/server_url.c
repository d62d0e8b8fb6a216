#include "net/server_url.h"
#include "base/text.h"

bool wp_server_url_parse(WpServerUrl *address, const char *flag, const char *url, const char *schemes,
                         const char *example, GError **error)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_HAS_PASSWORD, NULL);
    if (!uri || !wp_words_contain(schemes, g_uri_get_scheme(uri)) || !g_uri_get_host(uri) || !*g_uri_get_host(uri) ||
        g_uri_get_query(uri) || g_uri_get_fragment(uri) || strchr(g_uri_get_path(uri), '@'))
        return wp_fail(error, WP_ERROR_INVALID, "--%s: give a URL such as %s, with any password percent-encoded", flag,
                       example);
    /* A mistyped list, or JDBC settings, would otherwise become a path. */
    const char *written_path = strchr(strstr(url, "://") + strlen("://"), '/');
    if (written_path && strpbrk(written_path, ",; "))
        return wp_fail(
            error, WP_ERROR_INVALID,
            "--%s: the path has a comma, a semicolon or a space: percent-encode it, or give a URL such as %s", flag,
            example);
    const char *scheme = g_uri_get_scheme(uri), *host = g_uri_get_host(uri), *path = g_uri_get_path(uri);
    const char *user = g_uri_get_user(uri);
    const int usual_port = g_str_equal(scheme, "redis") ? 6379 : g_str_equal(scheme, "https") ? 443 : 80;
    const int port = g_uri_get_port(uri) < 0 ? usual_port : g_uri_get_port(uri);
    *address = (WpServerUrl){.scheme = g_strdup(scheme),
                             .host = g_strdup(host),
                             .port = port,
                             .path = g_strndup(path, strlen(path) - g_str_has_suffix(path, "/")),
                             .user = user && *user ? g_strdup(user) : NULL,
                             .password = g_strdup(g_uri_get_password(uri)),
                             .authority = g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port)};
    return true;
}

void wp_server_url_clear(WpServerUrl *address)
{
    char *owned[] = {address->scheme, address->host,     address->path,
                     address->user,   address->password, address->authority};
    for (size_t i = 0; i < G_N_ELEMENTS(owned); i++)
        g_free(owned[i]);
    *address = (WpServerUrl){0};
}

void wp_server_urls_clear(WpServerUrls *addresses)
{
    WP_FOR_EACH (address, addresses)
        wp_server_url_clear(address);
    wp_vector_clear(addresses);
}
