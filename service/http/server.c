#include "http/server.h"
#include "base/scheduler.h"
#include "base/threads.h"
#include "http/acceptor.h"
#include "http/access_log.h"
#include "http/connections.h"
#include "http/guard.h"
#include "http/metrics.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes.h"
#include <sys/resource.h>
#include <unistd.h>

enum {
    CONNECTIONS_MAX = 4096,
    CONNECTIONS_TO_REFUSE = 1024, /* accepted beyond the limit, only to be told so */
    /* The library keeps a request's headers and its reply's in one pool. It would map a pool of over 32 KiB afresh
     * for each connection, which more than doubles the cost of a client that does not keep its connection. */
    CONNECTION_MEMORY = WP_HEADERS_MAX + (2 << 10),
    IDLE_S = 60,
    BODY_BYTES_PER_S_MIN = 256,
    LINGER_S = 5,
    WAITERS_MAX = 256,
    BEGIN_WORKERS_MAX = 2, /* uploads take turns to make their folders, so more threads would only wait */
    QUEUED_MAX = 1024,
    STOP_GRACE_MS = 3000,
    STOP_STEP_MS = 10
};

struct WpServer {
    const WpApi *api;
    WP_VECTOR(struct MHD_Daemon *) daemons; /* one for each thread */
    WpAcceptor *acceptor;
    atomic_uint open_sockets;
    WpDeadline deadline;
    WpConnections *connections;
    WpHttpQuotas quotas;
    atomic_int on_workers, with_bodies;
    pthread_mutex_t mutex;
    WpScheduler *pools[WP_POOL_END]; /* NULL while stopping */
    WpThreadPool *closer;            /* of dropped uploads */
};

typedef struct {
    WpRequest request;
    WpServer *server;
    WpConnection *connection;
    WpTask task;
    int64_t began_us, hang_up_us;
    GError *error;
    bool beginning; /* a worker has the route's `begin`, and the body is not read yet */
    bool answered, used_worker, has_body, in_body;
} Exchange;

/* What stands in a connection's state, in place of an Exchange, after a URL that must be refused. */
static char nul_in_path;

static void write_answer(Exchange *exchange)
{
    if (exchange->error) wp_reply_problem(&exchange->request, exchange->error);
    exchange->answered = true;
}

static void run_handler(Exchange *exchange)
{
    WpRequest *request = &exchange->request;
    const unsigned headers_before = request->reply_headers ? request->reply_headers->len : 0;
    request->status = MHD_HTTP_OK;
    request->content_type = WP_TYPE_JSON;
    const bool handled =
        request->route->handle(request, &exchange->error) && wp_reply_body_finish(request, &exchange->error);
    g_assert(handled == !exchange->error);
    if (handled) return;
    wp_reply_body_clear(request);
    if (request->reply_headers) g_ptr_array_set_size(request->reply_headers, (int)headers_before);
    if (exchange->server->deadline.cancelled && wp_error_is(exchange->error, WP_ERROR_CANCELLED))
        g_prefix_error(&exchange->error, "the service is stopping: ");
}

/* The scheduler may cancel a read and run it again. */
static bool run_on_worker(void *data)
{
    Exchange *exchange = data;
    WpRequest *request = &exchange->request;
    request->deadline.nonblocking = false;
    if (exchange->answered) {
        wp_reply_make_piece(request);
    } else if (exchange->beginning) {
        request->route->begin(request, &exchange->error);
        request->deadline.nonblocking = true; /* the handler starts on a server thread again */
    } else {
        g_clear_error(&exchange->error);
        run_handler(exchange);
    }
    return !exchange->error;
}

static void leave_worker(void *data)
{
    Exchange *exchange = data;
    if (!exchange->answered && !exchange->beginning) write_answer(exchange);
    wp_connection_cancel_on_leaving(exchange->connection, NULL);
    MHD_resume_connection(exchange->request.connection);
}

/* A connection must be suspended before a worker can resume it, and none may be when the daemon stops. False if
 * the request was refused without suspending it. */
static bool hand_to_worker(Exchange *exchange)
{
    WpServer *server = exchange->server;
    WpRequest *request = &exchange->request;
    g_clear_error(&exchange->error);
    WP_LOCKED(&server->mutex);
    WpScheduler *pool = server->pools[exchange->beginning ? WP_POOL_BEGIN : request->pool_kind];
    server->on_workers += !exchange->used_worker;
    exchange->used_worker = true;
    wp_metrics_record_slow(server->api->metrics);
    /* A write is carried out whether or not its client waits for the answer. */
    if (request->route->access != WP_ACCESS_WRITE)
        wp_connection_cancel_on_leaving(exchange->connection, &request->deadline);
    if (pool) MHD_suspend_connection(request->connection);
    const bool only_reads = request->route->access != WP_ACCESS_WRITE && !exchange->beginning;
    exchange->task = (WpTask){.data = exchange, .restart = only_reads ? &request->deadline : NULL};
    if (pool && wp_scheduler_push(pool, &exchange->task)) return true;
    wp_connection_cancel_on_leaving(exchange->connection, NULL);
    wp_error_set(&exchange->error, WP_ERROR_BUSY,
                 pool ? "%d slow requests are waiting, which is the limit: try again" : "the service is stopping",
                 QUEUED_MAX);
    write_answer(exchange);
    if (pool) MHD_resume_connection(request->connection);
    return pool != NULL;
}

/* Streams have a pool of their own, so that they hold up no query. Its queue is as long as there can be connections. */
static bool await_piece(WpRequest *request)
{
    Exchange *exchange = (Exchange *)request;
    WP_LOCKED(&exchange->server->mutex);
    WpScheduler *pool = exchange->server->pools[WP_POOL_STREAM];
    if (!pool) return false;
    MHD_suspend_connection(request->connection);
    exchange->task = (WpTask){.data = exchange};
    if (!wp_scheduler_push(pool, &exchange->task)) g_assert_not_reached();
    return true;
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

/* After any of these refusals the connection is of no more use. */
static bool check_connection(Exchange *exchange, const void *url_verdict, uint64_t *declared_size, GError **error)
{
    if (url_verdict == &nul_in_path)
        return wp_fail(error, WP_ERROR_INVALID, "the path has %%00, and no name holds a NUL");
    return wp_request_check_headers(&exchange->request, declared_size, error) &&
           wp_connection_check_admitted(exchange->connection, error);
}

static bool admit(Exchange *exchange, const void *url_verdict, GError **error)
{
    WpRequest *request = &exchange->request;
    g_autoptr(GError) unrouted = NULL;
    const bool routed = wp_route_find(request, &unrouted);
    uint64_t declared_size = 0;
    request->pool_kind = request->route->pool_kind;
    exchange->has_body = true; /* so that a refusal comes at once, and closes the connection */
    if (!check_connection(exchange, url_verdict, &declared_size, error)) return false;
    exchange->has_body = declared_size || wp_request_header(request, "Transfer-Encoding");
    return wp_guard_check(request, error) && (routed || wp_fail_with(error, &unrouted)) &&
           wp_request_read_parameters(request, error) && check_body_size(request, declared_size, error) &&
           (!request->route->begin || request->route->begin(request, error));
}

static bool take_body(WpRequest *request, WpSpan piece, GError **error)
{
    if (!check_body_size(request, request->body_size += piece.size, error)) return false;
    if (request->spool) return wp_file_write(request->spool_file, piece, request->spool->path, error);
    wp_bytes_add(&request->body, piece.data, piece.size);
    return true;
}

static void close_file(void *descriptor)
{
    close(GPOINTER_TO_INT(descriptor));
}

/* Freeing a large file's blocks takes long, and happens when its last descriptor is closed. */
static void drop_body(Exchange *exchange)
{
    WpRequest *request = &exchange->request;
    g_clear_pointer(&request->spool, wp_work_folder_remove);
    if (request->spool_file > 0 && wp_thread_pool_push(exchange->server->closer, GINT_TO_POINTER(request->spool_file)))
        request->spool_file = -1;
    wp_fd_close(&request->spool_file);
    wp_bytes_clear(&request->body);
}

static void conclude(Exchange *exchange)
{
    WpRequest *request = &exchange->request;
    if (!exchange->answered) write_answer(exchange);
    drop_body(exchange);
    const int64_t took_us = wp_now_us() - exchange->began_us;
    wp_metrics_record(request->api->metrics, request->route, request->status, took_us);
    if (request->api->access_log) wp_access_log_write(request, took_us);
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

static enum MHD_Result await_body(Exchange *exchange)
{
    exchange->beginning = false;
    /* Such a request may have left the library no room to write a reply in. */
    if (wp_error_is(exchange->error, WP_ERROR_HEADERS_TOO_LARGE)) {
        interrupt(exchange);
        return MHD_YES;
    }
    if (!exchange->has_body) return MHD_YES;
    /* Answering now spares the client its upload, but closes the connection. */
    if (exchange->error) return send_answer(exchange);
    set_in_body(exchange, true);
    return MHD_YES;
}

static enum MHD_Result begin_exchange(WpServer *server, struct MHD_Connection *connection, const char *path,
                                      const char *method, const char *protocol, void **state)
{
    const void *url_verdict = *state;
    Exchange *exchange = *state = g_new0(Exchange, 1);
    WpRequest *request = &exchange->request;
    exchange->server = server;
    exchange->connection = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange->began_us = wp_now_us();
    request->api = server->api;
    request->quotas = &server->quotas;
    request->connection = connection;
    request->method = method;
    request->path = path;
    request->protocol = protocol;
    request->deadline = (WpDeadline){.parent = &server->deadline, .nonblocking = true};
    request->spool_file = -1;
    request->await_piece = await_piece;
    wp_connection_set_waiting(exchange->connection, false);
    exchange->beginning =
        !admit(exchange, url_verdict, &exchange->error) && wp_error_is(exchange->error, WP_ERROR_SLOW);
    if (exchange->has_body) server->with_bodies++;
    return exchange->beginning && hand_to_worker(exchange) ? MHD_YES : await_body(exchange);
}

/* The library would hang up in silence if it ran out of room for the parameters. A request that is refused here may
 * still arrive, and then fails the check of its headers. */
static void refuse_long_url(const char *url, struct MHD_Connection *connection)
{
    size_t size = strlen(url);
    for (const char *at = url; (at = strchr(at, '&')); at++)
        size += WP_HEADER_RECORD_SIZE;
    if (size <= WP_HEADERS_MAX) return;
    g_autoptr(GError) error = NULL;
    wp_error_set(&error, WP_ERROR_URL_TOO_LONG, "the URL is over the limit of 30 KiB, or has hundreds of parameters");
    wp_reply_hang_up(MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd, error);
}

/* The library hands over the path decoded, and so cut at a NUL. Only this callback sees it as it was sent. */
static void *on_url(void *data G_GNUC_UNUSED, const char *url, struct MHD_Connection *connection)
{
    if (!url) return NULL;
    refuse_long_url(url, connection);
    return memmem(url, strcspn(url, "?"), "%00", 3) ? &nul_in_path : NULL;
}

static bool is_exchange(const void *state)
{
    return state && state != &nul_in_path;
}

/* Called after the headers, for each piece of the body, at its end, and again after a worker has answered. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path, const char *method,
                                  const char *protocol, const char *piece, size_t *piece_size, void **state)
{
    if (!is_exchange(*state)) return begin_exchange(data, connection, path, method, protocol, state);
    Exchange *exchange = *state;
    if (exchange->beginning) return await_body(exchange);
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
    request->deadline.at_us = wp_seconds_from_now(request->api->deadline_s);
    run_handler(exchange);
    if (!wp_error_is(exchange->error, WP_ERROR_SLOW)) return send_answer(exchange);
    return hand_to_worker(exchange) ? MHD_YES : send_answer(exchange);
}

static void on_completed(void *data G_GNUC_UNUSED, struct MHD_Connection *connection G_GNUC_UNUSED, void **state,
                         enum MHD_RequestTerminationCode reason)
{
    if (!is_exchange(*state)) return;
    g_autofree Exchange *exchange = g_steal_pointer(state);
    if (reason == MHD_REQUEST_TERMINATED_TIMEOUT_REACHED && exchange->in_body && !exchange->answered) {
        wp_error_set(&exchange->error, WP_ERROR_STALLED,
                     "the upload has stalled: it was silent for %u s, the limit that --stall sets",
                     exchange->request.api->stall_s);
        interrupt(exchange);
    }
    drop_body(exchange);
    wp_reply_body_clear(&exchange->request);
    wp_quota_hold(&exchange->server->quotas.files, &exchange->request.files_held, 0);
    wp_connection_set_waiting(exchange->connection, true);
    g_clear_pointer(&exchange->request.reply_headers, g_ptr_array_unref);
    g_clear_error(&exchange->error);
    if (exchange->used_worker) exchange->server->on_workers--;
    if (exchange->has_body) exchange->server->with_bodies--;
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode event)
{
    WpServer *server = data;
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        wp_connection_remove(*context);
        server->open_sockets--;
    } else {
        *context = wp_connection_add(
            server->connections, MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    }
}

/* Sockets may take three quarters of the descriptors. Uploads and replies on disk, with up to two each, may take an
 * eighth. The rest is for jobs, the index and other servers. */
static void share_descriptors(unsigned threads, unsigned *sockets, uint64_t *files)
{
    enum { FIXED = 16, PER_THREAD = 2, LEAST = 32 };
    struct rlimit limit = {.rlim_cur = INT_MAX};
    getrlimit(RLIMIT_NOFILE, &limit);
    const int64_t spare = MAX((int64_t)MIN(limit.rlim_cur, INT_MAX) - FIXED - PER_THREAD * threads, LEAST);
    *sockets = MAX(MIN(spare * 3 / 4, CONNECTIONS_MAX + CONNECTIONS_TO_REFUSE), 2 * threads);
    *files = spare / 16;
}

static WpScheduler *new_pool(unsigned slots, unsigned max_queued, bool computes)
{
    return wp_scheduler_new((WpSchedulerSettings){
        .run = run_on_worker, .end = leave_worker, .slots = slots, .max_queued = max_queued, .has_levels = computes});
}

WpServer *wp_server_start(const WpApi *api, WpFd socket, GError **error)
{
    const unsigned threads = api->threads;
    unsigned sockets;
    uint64_t files;
    share_descriptors(threads, &sockets, &files);
    const unsigned admitted = sockets * CONNECTIONS_MAX / (CONNECTIONS_MAX + CONNECTIONS_TO_REFUSE);
    if (admitted < CONNECTIONS_MAX)
        g_message("the limit on open files allows %u connections; raise it with ulimit -n", admitted);
    g_autoptr(WpServer) server = g_new(WpServer, 1);
    *server = (WpServer){.api = api,
                         .connections = wp_connections_new(admitted, api->stall_s),
                         .quotas = {.reply_memory = {.limit = WP_REPLY_MEMORY_MAX},
                                    .reply_disk = {.limit = WP_REPLY_DISK_MAX},
                                    .files = {.limit = files}},
                         .closer = wp_thread_pool_new(close_file, 1, QUEUED_MAX),
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .pools = {[WP_POOL_COMPUTE] = new_pool(MAX(4, 2 * threads), QUEUED_MAX, true),
                                   [WP_POOL_WAIT] = new_pool(WAITERS_MAX, QUEUED_MAX, false),
                                   [WP_POOL_LONG_WAIT] = new_pool(WAITERS_MAX, QUEUED_MAX, false),
                                   [WP_POOL_BULK] = new_pool(MAX(2, threads), QUEUED_MAX, true),
                                   [WP_POOL_STREAM] = new_pool(MAX(4, 2 * threads), UINT_MAX, true),
                                   [WP_POOL_BEGIN] = new_pool(BEGIN_WORKERS_MAX, QUEUED_MAX, false),
                                   [WP_POOL_HIVE] = new_pool(WAITERS_MAX, QUEUED_MAX, false)}};
    while (server->daemons.count < threads) {
        struct MHD_Daemon *daemon = MHD_start_daemon(
            MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_NO_LISTEN_SOCKET, 0, NULL, NULL,
            on_request, server, MHD_OPTION_CONNECTION_LIMIT, sockets + 1, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            (size_t)CONNECTION_MEMORY, MHD_OPTION_URI_LOG_CALLBACK, on_url, NULL, MHD_OPTION_NOTIFY_CONNECTION,
            on_connection, server, MHD_OPTION_CONNECTION_TIMEOUT, IDLE_S, MHD_OPTION_NOTIFY_COMPLETED, on_completed,
            NULL, MHD_OPTION_END);
        if (!daemon) {
            wp_error_set_errno(error, "cannot start the HTTP server");
            wp_fd_close(&socket);
            return NULL;
        }
        wp_vector_push(&server->daemons, daemon);
    }
    server->acceptor = wp_acceptor_start(socket, server->daemons.items, threads, &server->open_sockets, sockets);
    return g_steal_pointer(&server);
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
    server->deadline.cancelled = true;
    for (WpWorkerPool pool_kind = 0; pool_kind < WP_POOL_END; pool_kind++) {
        pthread_mutex_lock(&server->mutex);
        WpScheduler *pool = g_steal_pointer(&server->pools[pool_kind]);
        pthread_mutex_unlock(&server->mutex);
        wp_scheduler_free(pool);
    }
    await_requests(server, false); /* their replies are on the way out */
    g_clear_pointer(&server->acceptor, wp_acceptor_stop);
    WP_FOR_EACH (daemon, &server->daemons)
        MHD_stop_daemon(*daemon);
    wp_vector_clear(&server->daemons);
    wp_thread_pool_free(server->closer);
    wp_connections_free(server->connections);
    g_free(server);
}
