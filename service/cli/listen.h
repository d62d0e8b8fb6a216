/* The socket of --listen. */
#pragma once
#include "base/files.h"

/* Listens on HOST:PORT, refusing any address but loopback unless `may_be_public`. *url is where to reach it. */
WP_MUST_USE WpFd wp_listen(const char *address, bool may_be_public, char **url, GError **error);
