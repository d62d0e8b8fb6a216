#include "http/connections.h"
#include "base/threads.h"
#include "http/reply.h"
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>

enum {
    TICK_MS = 100,
    TICKS_BETWEEN_HEADER_CHECKS = 5,
    /* A connection beyond the limit has this long to ask, so that silent ones cannot fill the room. */
    REFUSED_WAIT_MS = 300,
    /* Some clients close their sending half and wait, which looks like leaving. Short work is finished for them. */
    ALWAYS_FINISHED_MS = 500,
    KERNEL_CLOCK_SLACK_MS = 50,
};

struct WpConnections {
    unsigned limit, header_s;
    WpDeadline deadline;
    pthread_t thread;
    pthread_mutex_t mutex;
    GQueue all;
    unsigned admitted;
};

struct WpConnection {
    WpConnections *owner;
    GList link;
    int socket;
    bool admitted;
    _Atomic int64_t waiting_since_us; /* 0 while it has a request */
    int64_t first_byte_us;            /* of the awaited request, unless it is before `waiting_since_us` */
    WpDeadline *work;
    int64_t work_since_us;
};

static bool refuse(const WpConnections *connections, GError **error)
{
    return wp_fail(error, WP_ERROR_BUSY, "%u connections are open, which is the limit: try again", connections->limit);
}

static bool check_header_time(WpConnection *connection, int64_t since_us, int64_t now_us, GError **error)
{
    const unsigned header_s = connection->owner->header_s;
    struct tcp_info info;
    /* The library reports nothing before the headers are whole, but the kernel knows when bytes last came. */
    if (connection->first_byte_us < since_us &&
        getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info}) == 0 &&
        now_us - (info.tcpi_last_data_recv + KERNEL_CLOCK_SLACK_MS) * 1000L > since_us)
        connection->first_byte_us = now_us - info.tcpi_last_data_recv * 1000L;
    return connection->first_byte_us < since_us ||
           now_us - connection->first_byte_us < (int64_t)header_s * G_USEC_PER_SEC ||
           wp_fail(error, WP_ERROR_STALLED, "the request's headers took over %u s, the limit that --stall sets",
                   header_s);
}

static void inspect(WpConnection *connection, bool headers_too)
{
    const int64_t now_us = wp_now_us();
    if (connection->work && now_us - connection->work_since_us > ALWAYS_FINISHED_MS * 1000L &&
        poll(&(struct pollfd){connection->socket, POLLRDHUP}, 1, 0) > 0)
        connection->work->cancelled = true;

    int64_t since_us = connection->waiting_since_us;
    g_autoptr(GError) error = NULL;
    if (!since_us || now_us - since_us < REFUSED_WAIT_MS * 1000L) return;
    if (!connection->admitted)
        refuse(connection->owner, &error);
    else if (headers_too)
        check_header_time(connection, since_us, now_us, &error);
    if (error && atomic_compare_exchange_strong(&connection->waiting_since_us, &since_us, 0))
        wp_reply_hang_up(connection->socket, error);
}

static void *keep_inspecting(void *data)
{
    WpConnections *connections = data;
    for (unsigned tick = 0; wp_pause(&connections->deadline, TICK_MS); tick++) {
        WP_LOCKED(&connections->mutex);
        for (GList *link = connections->all.head; link; link = link->next)
            inspect(link->data, tick % TICKS_BETWEEN_HEADER_CHECKS == 0);
    }
    return NULL;
}

WpConnections *wp_connections_new(unsigned limit, unsigned header_s)
{
    WpConnections *connections = g_new(WpConnections, 1);
    *connections = (WpConnections){.limit = limit, .header_s = header_s, .mutex = PTHREAD_MUTEX_INITIALIZER};
    connections->thread = wp_thread_start(keep_inspecting, connections);
    return connections;
}

void wp_connections_free(WpConnections *connections)
{
    wp_stop_pausing(&connections->deadline);
    pthread_join(connections->thread, NULL);
    g_free(connections);
}

WpConnection *wp_connection_add(WpConnections *connections, int socket)
{
    WpConnection *connection = g_new(WpConnection, 1);
    WP_LOCKED(&connections->mutex);
    *connection = (WpConnection){.owner = connections,
                                 .link = {.data = connection},
                                 .socket = socket,
                                 .admitted = connections->admitted < connections->limit,
                                 .waiting_since_us = wp_now_us()};
    connections->admitted += connection->admitted;
    g_queue_push_tail_link(&connections->all, &connection->link);
    return connection;
}

void wp_connection_remove(WpConnection *connection)
{
    WpConnections *connections = connection->owner;
    WP_LOCKED(&connections->mutex);
    connections->admitted -= connection->admitted;
    g_queue_unlink(&connections->all, &connection->link);
    g_free(connection);
}

bool wp_connection_check_admitted(const WpConnection *connection, GError **error)
{
    return connection->admitted || refuse(connection->owner, error);
}

void wp_connection_set_waiting(WpConnection *connection, bool waiting)
{
    atomic_store_explicit(&connection->waiting_since_us, waiting ? wp_now_us() : 0, memory_order_relaxed);
}

void wp_connection_cancel_on_leaving(WpConnection *connection, WpDeadline *deadline)
{
    WP_LOCKED(&connection->owner->mutex);
    connection->work = deadline;
    connection->work_since_us = wp_now_us();
}
