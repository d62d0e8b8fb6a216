/* Accepts connections, and deals them to the threads in turn. Left to itself, libmicrohttpd gives a burst of them to
 * whichever thread wakes first, and a client's pool would then use one core for as long as it lasts. */
#pragma once
#include "base/files.h"
#include <microhttpd.h>
#include <stdatomic.h>

typedef struct WpAcceptor WpAcceptor;

/* It takes the listening socket over, and borrows the daemons. Clients wait while `limit` connections are open. It
 * counts `open` up, and whoever sees a connection closed counts it down. */
WpAcceptor *wp_acceptor_start(WpFd socket, struct MHD_Daemon *const *daemons, unsigned count, atomic_uint *open,
                              unsigned limit);

/* Closes the socket. */
void wp_acceptor_stop(WpAcceptor *acceptor);
