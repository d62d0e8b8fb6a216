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
} WpAddress;

/* `schemes` is a list separated by spaces. An error names the flag and the example, and never repeats the URL. */
WP_MUST_USE bool wp_address_parse(WpAddress *address, const char *flag, const char *url, const char *schemes,
                                  const char *example, GError **error);
void wp_address_clear(WpAddress *address);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpAddress, wp_address_clear)

/* It starts as {0}, and owns its addresses. */
typedef WP_VECTOR(WpAddress) WpAddresses;

void wp_addresses_clear(WpAddresses *addresses);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpAddresses, wp_addresses_clear)
