/* The HTTP server: libmicrohttpd's epoll threads, and pools of workers for what may block. */
#pragma once
#include "http/request.h"

typedef struct WpServer WpServer;

/* Takes a listening socket over, and borrows the API. */
WP_MUST_USE WpServer *wp_server_start(const WpApi *api, WpFd socket, GError **error);

/* Gives running requests a few seconds to end. */
void wp_server_stop(WpServer *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpServer, wp_server_stop)
