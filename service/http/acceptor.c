#include "http/acceptor.h"
#include "base/threads.h"
#include <errno.h>
#include <poll.h>
#include <sys/socket.h>

enum { PAUSE_MS = 5 };

struct WpAcceptor {
    WpFd socket;
    struct MHD_Daemon *const *daemons;
    unsigned count, limit;
    atomic_uint *open;
    atomic_bool stopping;
    pthread_t thread;
};

static void *keep_accepting(void *data)
{
    WpAcceptor *self = data;
    for (unsigned turn = 0; !self->stopping;) {
        struct sockaddr_storage address;
        socklen_t size = sizeof address;
        const bool has_room = *self->open < self->limit;
        const int client =
            has_room ? accept4(self->socket, (struct sockaddr *)&address, &size, SOCK_CLOEXEC | SOCK_NONBLOCK) : -1;
        if (client >= 0) {
            ++*self->open;
            if (!MHD_add_connection(self->daemons[turn++ % self->count], client, (struct sockaddr *)&address, size))
                --*self->open;
        } else if (has_room && errno == EAGAIN) {
            poll(&(struct pollfd){.fd = self->socket, .events = POLLIN}, 1, -1);
        } else {
            g_usleep(PAUSE_MS * 1000UL); /* there is no room, or no descriptor is free */
        }
    }
    return NULL;
}

WpAcceptor *wp_acceptor_start(WpFd socket, struct MHD_Daemon *const *daemons, unsigned count, atomic_uint *open,
                              unsigned limit)
{
    WpAcceptor *self = g_new(WpAcceptor, 1);
    *self = (WpAcceptor){.socket = socket, .daemons = daemons, .count = count, .limit = limit, .open = open};
    self->thread = wp_thread_start(keep_accepting, self);
    return self;
}

void wp_acceptor_stop(WpAcceptor *self)
{
    self->stopping = true;
    shutdown(self->socket, SHUT_RDWR); /* which ends the poll */
    pthread_join(self->thread, NULL);
    wp_fd_close(&self->socket);
    g_free(self);
}
