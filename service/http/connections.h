/* The open connections, and a thread that watches them for what libmicrohttpd does not: a client that drips its
 * headers, and one that leaves while a worker has its request. */
#pragma once
#include "base/deadline.h"

typedef struct WpConnections WpConnections;
typedef struct WpConnection WpConnection;

/* Connections beyond `limit` are accepted only to be refused. A request's line and headers may take `header_s`. */
WpConnections *wp_connections_new(unsigned limit, unsigned header_s);
void wp_connections_free(WpConnections *connections);

/* The socket stays the caller's, who closes it only after wp_connection_remove. */
WpConnection *wp_connection_add(WpConnections *connections, int socket);
void wp_connection_remove(WpConnection *connection);

/* Fails with WP_ERROR_BUSY for a connection beyond the limit. */
WP_MUST_USE bool wp_connection_check_admitted(const WpConnection *connection, GError **error);

/* True from the end of one reply until the next request's headers are in. */
void wp_connection_set_waiting(WpConnection *connection, bool waiting);

/* Has the deadline cancelled if the client leaves, until this is called again with NULL. */
void wp_connection_cancel_on_leaving(WpConnection *connection, WpDeadline *deadline);
