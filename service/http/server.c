#include "http/server.h"
#include "base/threads.h"
#include "http/guard.h"
#include "http/metrics.h"
#include "http/reply.h"
#include "http/routes.h"
#include <fcntl.h>

enum {
    CONNECTIONS_MAX = 4096,
    CONNECTIONS_TO_REFUSE = 1024, /* accepted beyond the limit, only to be told so */
    IDLE_S = 60,
    BODY_BYTES_PER_S_MIN = 256,
    LINGER_S = 5,
    WAITERS_MAX = 256,
    QUEUED_MAX = 1024,
    STOP_GRACE_MS = 3000,
    STOP_STEP_MS = 10
};

struct WpServer {
    const WpApi *api;
    struct MHD_Daemon *daemon;
    WpWatch watch;
    atomic_int on_workers, with_bodies, connections;
    pthread_mutex_t mutex;
    WpPool *pools[WP_LANE_END]; /* NULL while stopping */
};

typedef struct {
    WpRequest request;
    WpServer *server;
    int64_t began_us, hang_up_us;
    GError *error;
    bool answered, used_worker, has_body, in_body;
} Exchange;

static void write_answer(Exchange *exchange)
{
    if (exchange->error) wp_reply_problem(&exchange->request, exchange->error);
    wp_reply_compress(&exchange->request);
    exchange->answered = true;
}

static void run_handler(Exchange *exchange)
{
    WpRequest *request = &exchange->request;
    request->status = MHD_HTTP_OK;
    request->content_type = WP_TYPE_JSON;
    request->reply.size = 0;
    const bool handled = request->route->handle(request, &exchange->error);
    g_assert(handled == !exchange->error);
    if (exchange->server->watch.cancelled && wp_error_is(exchange->error, WP_ERROR_CANCELLED))
        g_prefix_error(&exchange->error, "the service is stopping: ");
}

static void run_on_worker(void *data)
{
    Exchange *exchange = data;
    exchange->request.watch.quick = false;
    run_handler(exchange);
    write_answer(exchange);
    MHD_resume_connection(exchange->request.connection);
}

/* A connection must be suspended before a worker can resume it, and none may be when the daemon stops. */
static void hand_to_worker(Exchange *exchange)
{
    WpServer *server = exchange->server;
    g_clear_error(&exchange->error);
    WP_LOCKED(&server->mutex);
    WpPool *pool = server->pools[exchange->request.lane];
    exchange->used_worker = true;
    wp_metrics_record_slow(server->api->metrics);
    server->on_workers++;
    if (pool) MHD_suspend_connection(exchange->request.connection);
    if (pool && wp_pool_push(pool, exchange)) return;
    wp_error_set(&exchange->error, WP_ERROR_BUSY,
                 pool ? "%d slow requests are waiting, which is the limit: try again" : "the service is stopping",
                 QUEUED_MAX);
    write_answer(exchange);
    if (pool) MHD_resume_connection(exchange->request.connection);
}

static bool check_body_size(const WpRequest *request, uint64_t size, GError **error)
{
    if (size <= request->route->body_max) return true;
    g_autofree char *limit = g_format_size_full(request->route->body_max, G_FORMAT_SIZE_IEC_UNITS);
    return wp_fail(error, WP_ERROR_TOO_LARGE, "the body is over this route's limit of %s", limit);
}

static bool check_pace(const Exchange *exchange, GError **error)
{
    const uint64_t elapsed_s = (wp_now_us() - exchange->began_us) / G_USEC_PER_SEC;
    return elapsed_s < exchange->request.api->stall_s ||
           exchange->request.body_size >= elapsed_s * BODY_BYTES_PER_S_MIN ||
           wp_fail(error, WP_ERROR_STALLED, "the upload has stalled: it is slower than the limit of %d bytes a second",
                   BODY_BYTES_PER_S_MIN);
}

static bool check_connection(WpRequest *request, GError **error)
{
    if (!MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context) return true;
    wp_reply_header(request, "Connection", "close");
    return wp_fail(error, WP_ERROR_BUSY, "%d connections are open, which is the limit: try again", CONNECTIONS_MAX);
}

static bool admit(WpRequest *request, uint64_t declared_size, GError **error)
{
    g_autoptr(GError) unrouted = NULL;
    const bool routed = wp_route_find(request, &unrouted);
    request->lane = request->route->lane;
    return check_connection(request, error) && wp_guard_check(request, error) &&
           (routed || wp_fail_with(error, &unrouted)) && wp_request_read_parameters(request, error) &&
           check_body_size(request, declared_size, error) &&
           (!request->route->begin || request->route->begin(request, error));
}

static bool take_body(WpRequest *request, WpSpan piece, GError **error)
{
    if (!check_body_size(request, request->body_size += piece.size, error)) return false;
    if (request->spool) return wp_file_write(request->spool_file, piece, request->spool->path, error);
    wp_bytes_add(&request->body, piece.data, piece.size);
    return true;
}

static void drop_body(WpRequest *request)
{
    wp_fd_close(&request->spool_file);
    g_clear_pointer(&request->spool, wp_work_folder_remove);
    wp_bytes_clear(&request->body);
}

static void conclude(Exchange *exchange)
{
    WpRequest *request = &exchange->request;
    if (!exchange->answered) write_answer(exchange);
    drop_body(request);
    wp_metrics_record(request->api->metrics, request->route, request->status, wp_now_us() - exchange->began_us);
}

static enum MHD_Result send_answer(Exchange *exchange)
{
    conclude(exchange);
    return wp_reply_queue(&exchange->request);
}

/* The rest of the body is still swallowed, since a hang-up could cost the client its reply. Only for a while, though,
 * if it may never end. */
static void interrupt(Exchange *exchange)
{
    conclude(exchange);
    wp_reply_interrupt(&exchange->request);
    const bool endless =
        wp_error_is(exchange->error, WP_ERROR_STALLED) || wp_request_header(&exchange->request, "Transfer-Encoding");
    exchange->hang_up_us = endless ? wp_seconds_from_now(LINGER_S) : INT64_MAX;
}

static void set_in_body(Exchange *exchange, bool in_body)
{
    exchange->in_body = in_body;
    MHD_set_connection_option(exchange->request.connection, MHD_CONNECTION_OPTION_TIMEOUT,
                              in_body ? exchange->request.api->stall_s : IDLE_S);
}

static enum MHD_Result begin_exchange(WpServer *server, struct MHD_Connection *connection, const char *path,
                                      const char *method, void **state)
{
    Exchange *exchange = *state = g_new0(Exchange, 1);
    WpRequest *request = &exchange->request;
    exchange->server = server;
    exchange->began_us = wp_now_us();
    request->api = server->api;
    request->connection = connection;
    request->method = method;
    request->path = path;
    request->watch = (WpWatch){&server->watch, .quick = true};
    request->spool_file = -1;
    const char *length = wp_request_header(request, "Content-Length");
    const uint64_t declared_size = length ? g_ascii_strtoull(length, NULL, 10) : 0;
    const bool admitted = admit(request, declared_size, &exchange->error);
    if (!declared_size && !wp_request_header(request, "Transfer-Encoding")) return MHD_YES;
    /* Answering now spares the client its upload, but closes the connection. */
    if (!admitted) return send_answer(exchange);
    exchange->has_body = true;
    server->with_bodies++;
    set_in_body(exchange, true);
    return MHD_YES;
}

/* Called after the headers, for each piece of the body, at its end, and again after a worker has answered. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *version G_GNUC_UNUSED, const char *piece, size_t *piece_size,
                                  void **state)
{
    Exchange *exchange = *state;
    if (!exchange) return begin_exchange(data, connection, path, method, state);
    WpRequest *request = &exchange->request;
    const WpSpan arrived = {piece, *piece_size};
    *piece_size = 0;
    if (exchange->hang_up_us) return arrived.size && wp_now_us() < exchange->hang_up_us ? MHD_YES : MHD_NO;
    if (arrived.size) {
        if (!take_body(request, arrived, &exchange->error) || !check_pace(exchange, &exchange->error))
            interrupt(exchange);
        return MHD_YES;
    }
    if (exchange->in_body) set_in_body(exchange, false);
    if (exchange->answered || exchange->error) return send_answer(exchange);
    request->watch.deadline_us = wp_seconds_from_now(request->api->site->deadline_s);
    run_handler(exchange);
    if (!wp_error_is(exchange->error, WP_ERROR_SLOW)) return send_answer(exchange);
    hand_to_worker(exchange);
    return MHD_YES;
}

static void on_completed(void *data G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (!exchange) return;
    if (reason == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED && exchange->in_body && !exchange->answered) {
        wp_error_set(&exchange->error, WP_ERROR_STALLED,
                     "the upload has stalled: it was silent for %u s, the limit that --stall sets",
                     exchange->request.api->stall_s);
        interrupt(exchange);
    }
    drop_body(&exchange->request);
    wp_bytes_clear(&exchange->request.reply);
    g_clear_pointer(&exchange->request.reply_headers, g_ptr_array_unref);
    g_clear_error(&exchange->error);
    if (exchange->used_worker) exchange->server->on_workers--;
    if (exchange->has_body) exchange->server->with_bodies--;
}

/* A connection beyond the limit is marked by having a context. */
static void on_connection(void *data, struct MHD_Connection *connection G_GNUC_UNUSED, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    WpServer *server = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED)
        server->connections--;
    else
        *context = ++server->connections > CONNECTIONS_MAX ? server : NULL;
}

WpServer *wp_server_start(const WpApi *api, WpFd socket, GError **error)
{
    const unsigned threads = api->site->threads;
    g_autoptr(WpServer) server = g_new(WpServer, 1);
    *server = (WpServer){api, .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .pools = {[WP_LANE_COMPUTE] = wp_pool_new(run_on_worker, MAX(4, 2 * threads), QUEUED_MAX),
                                   [WP_LANE_WAIT] = wp_pool_new(run_on_worker, WAITERS_MAX, QUEUED_MAX),
                                   [WP_LANE_POLL] = wp_pool_new(run_on_worker, WAITERS_MAX, QUEUED_MAX),
                                   [WP_LANE_SQL] = wp_pool_new(run_on_worker, MAX(2, threads), QUEUED_MAX),
                                   [WP_LANE_HIVE] = wp_pool_new(run_on_worker, WAITERS_MAX, QUEUED_MAX)}};
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, socket, MHD_OPTION_THREAD_POOL_SIZE, threads, MHD_OPTION_CONNECTION_LIMIT,
        CONNECTIONS_MAX + CONNECTIONS_TO_REFUSE, MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
        MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S, MHD_OPTION_NOTIFY_COMPLETED, on_completed, NULL, MHD_OPTION_END);
    if (server->daemon) return g_steal_pointer(&server);
    wp_error_set_errno(error, "cannot start the HTTP server");
    return NULL;
}

static void await_requests(const WpServer *server, bool uploads_too)
{
    for (int waited_ms = 0; (server->on_workers || (uploads_too && server->with_bodies)) && waited_ms < STOP_GRACE_MS;
         waited_ms += STOP_STEP_MS)
        g_usleep(STOP_STEP_MS * 1000UL);
}

void wp_server_stop(WpServer *server)
{
    await_requests(server, true);
    server->watch.cancelled = true;
    for (WpLane lane = 0; lane < WP_LANE_END; lane++) {
        pthread_mutex_lock(&server->mutex);
        WpPool *pool = g_steal_pointer(&server->pools[lane]);
        pthread_mutex_unlock(&server->mutex);
        wp_pool_free(pool);
    }
    await_requests(server, false); /* their replies are on the way out */
    if (server->daemon) MHD_stop_daemon(server->daemon);
    g_free(server);
}
