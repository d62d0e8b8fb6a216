#include "net/zookeeper.h"
#define THREADED
#include <zookeeper/zookeeper.h>

enum { SESSION_MS = 6000, POLL_MS = 5, DATA_MAX = 16 << 10 };
#define CONNECT_S 3.0

G_DEFINE_AUTOPTR_CLEANUP_FUNC(zhandle_t, zookeeper_close)

static void drop_log_line(const char *line G_GNUC_UNUSED)
{
}

static int read_children(const char *host, const char *path, GStrvBuilder *texts, const WpDeadline *deadline)
{
    g_autoptr(zhandle_t) handle = zookeeper_init2(host, NULL, SESSION_MS, NULL, NULL, 0, drop_log_line);
    const WpDeadline time_limit = {.parent = deadline, .at_us = wp_seconds_from_now(CONNECT_S)};
    while (handle && zoo_state(handle) != ZOO_CONNECTED_STATE && wp_deadline_sleep(&time_limit, POLL_MS, NULL)) {
    }
    if (!handle || zoo_state(handle) != ZOO_CONNECTED_STATE) return ZCONNECTIONLOSS;
    struct String_vector names = {0};
    int status = zoo_get_children(handle, path, 0, &names);
    for (int i = 0; i < names.count && status == ZOK; i++) {
        g_autofree char *child = g_strconcat(path, "/", names.data[i], NULL);
        char data[DATA_MAX + 1] = "";
        status = zoo_get(handle, child, 0, data, &(int){DATA_MAX}, NULL);
        if (status == ZOK) g_strv_builder_add(texts, data);
        if (status == ZNONODE) status = ZOK; /* it has just left */
    }
    deallocate_String_vector(&names);
    return status;
}

GStrv wp_zookeeper_children(GStrv hosts, const char *path, const WpDeadline *deadline, GError **error)
{
    /* One at a time, since the library gives up on a whole list if one name does not resolve. */
    static atomic_uint answered_last;
    const unsigned count = g_strv_length(hosts), first = answered_last;
    for (unsigned turn = 0; turn < count; turn++) {
        const char *host = hosts[(first + turn) % count];
        g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
        const int status = read_children(host, path, texts, deadline);
        if (status == ZCONNECTIONLOSS || status == ZOPERATIONTIMEOUT || status == ZSESSIONEXPIRED) continue;
        answered_last = (first + turn) % count;
        if (status == ZOK) return g_strv_builder_end(texts);
        wp_error_set(error, WP_ERROR_BACKEND, "ZooKeeper at %s cannot read %s: %s. Check the namespace in --hive", host,
                     path, zerror(status));
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    if (!wp_deadline_check(deadline, &cause) && wp_error_is(cause, WP_ERROR_CANCELLED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return NULL;
    }
    g_autofree char *all = g_strjoinv(",", hosts);
    wp_error_set(error, WP_ERROR_UNAVAILABLE, "ZooKeeper at %s does not answer", all);
    return NULL;
}
