#include "server.h"
#include "base/files.h"
#include "base/threads.h"
#include "cli/commands.h"
#include "fuzz.h"
#include "index/sql/sql.h"
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

enum { START_S = 120, POLL_MS = 20 };

static struct sockaddr_in address;
static WpFlags flags;
static WpDeadline stop;
static pthread_t thread;

static void copy_tree(const char *from, const char *to)
{
    if (!g_file_test(from, G_FILE_TEST_IS_DIR)) {
        g_autoptr(GBytes) file = wp_file_map(from, NULL);
        g_assert(file);
        const WpSpan bytes = wp_span_of_gbytes(file);
        g_assert(wp_file_replace(to, &bytes, 1, false, NULL));
        return;
    }
    g_auto(GStrv) names = wp_folder_list(from, NULL);
    for (char **name = names; *name; name++) {
        g_autofree char *source = g_build_filename(from, *name, NULL), *copy = g_build_filename(to, *name, NULL);
        copy_tree(source, copy);
    }
}

/* Each flag is also a variable, and one that names a real store or server must not reach this one. */
static void forget_settings(void)
{
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (g_str_has_prefix(*name, "WAYPOST_")) g_unsetenv(*name);
}

/* While the socket is bound but does not listen, the system gives its port to nobody who does not ask for it. */
static WpFd reserve_port(void)
{
    const WpFd fd = socket(AF_INET, SOCK_STREAM, 0);
    address = (struct sockaddr_in){.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    g_assert(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
             bind(fd, (struct sockaddr *)&address, sizeof address) == 0 &&
             getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    return fd;
}

static void *serve(void *data G_GNUC_UNUSED)
{
    g_assert(wp_command_serve(&flags, &stop) == WP_EXIT_OK);
    return NULL;
}

static void stop_server(void)
{
    stop.cancelled = true;
    pthread_join(thread, NULL);
}

static bool try_get(const char *target, WpBytes *reply)
{
    enum { PIECE = 16 << 10 };
    g_auto(WpFd) fd = socket(AF_INET, SOCK_STREAM, 0);
    g_autofree char *request = g_strdup_printf("GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", target);
    /* libFuzzer's timer interrupts any call that waits. */
    if (TEMP_FAILURE_RETRY(connect(fd, (struct sockaddr *)&address, sizeof address)) != 0 ||
        !wp_file_write(fd, wp_span_of_text(request), "the socket", NULL))
        return false;
    ssize_t size;
    while ((size = TEMP_FAILURE_RETRY(read(fd, wp_bytes_reserve(reply, PIECE), PIECE))) > 0)
        reply->size += size;
    return size == 0;
}

static bool is_ready(void)
{
    g_auto(WpBytes) reply = {0};
    return try_get("/readyz", &reply) && g_str_has_prefix(wp_bytes_text(&reply), "HTTP/1.1 200");
}

static void start_server(void)
{
    forget_settings();
    signal(SIGPIPE, SIG_IGN);
    wp_sql_init();
    G_GNUC_UNUSED g_auto(WpFd) reserved = reserve_port();
    g_autofree char *data = scratch_path("data"), *at = g_strdup_printf("127.0.0.1:%u", ntohs(address.sin_port));
    copy_tree(STORED_FOLDER, data);
    char *arguments[] = {"serve", "--data", data, "--listen", at, "--threads", "2", NULL};
    g_assert(wp_flags_parse(&flags, WP_SERVE, "[FILE]", "", arguments, NULL));
    thread = wp_thread_start(serve, NULL);
    atexit(stop_server);
    const WpDeadline time_limit = {.at_us = wp_seconds_from_now(START_S)};
    while (!is_ready())
        g_assert(wp_deadline_sleep(&time_limit, POLL_MS, NULL));
}

void server_get(const char *target, WpBytes *reply)
{
    if (!address.sin_port) start_server();
    if (!try_get(target, reply)) g_error("the server gave no reply: %s", g_strerror(errno));
}
