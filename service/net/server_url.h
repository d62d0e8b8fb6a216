/* A server's URL, taken apart so that its password stays out of every message. */
#pragma once
#include "base/error.h"
#include "base/vector.h"

/* The parts of one server's URL. It starts as {0}. */
typedef struct {
    char *scheme, *host;
    int port;
    char *path;            /* decoded, with no slash at the end */
    char *user, *password; /* or NULL */
    char *authority;       /* host:port, for messages and URLs */
} WpServerUrl;

/* `schemes` is a list separated by spaces. An error names the flag and the example, and never repeats the URL. */
WP_MUST_USE bool wp_server_url_parse(WpServerUrl *address, const char *flag, const char *url, const char *schemes,
                                     const char *example, GError **error);
void wp_server_url_clear(WpServerUrl *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpServerUrl, wp_server_url_clear)

/* It starts as {0}, and owns its addresses. */
typedef WP_VECTOR(WpServerUrl) WpServerUrls;

void wp_server_urls_clear(WpServerUrls *addresses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpServerUrls, wp_server_urls_clear)
