#include "catalog/health.h"
#include "base/threads.h"
#include "net/http_client.h"
#include "storage/versions.h"

enum { PERIOD_MS = 2000, FAILING_PERIOD_MS = 500, REFUSED_FIRST_MS = 30000, REFUSED_LONGEST_MS = 600000 };
#define VIEW_CHECK_S 30.0
#define VIEW_CHECK_S_PER_DATASET 3.0

typedef struct {
    WpHealth *health;
    WpProbe probe;
    pthread_t thread;
    GError *problem;
} Server;

struct WpHealth {
    const WpStorage *storage;
    WpCatalog *catalog;

    WpDeadline deadline;
    pthread_mutex_t mutex;
    Server servers[WP_PROBES_MAX];
    size_t count;
};

size_t wp_health_server_count(const WpHealth *health)
{
    return health->count;
}

const char *wp_health_server_name(const WpHealth *health, size_t server)
{
    return health->servers[server].probe.name;
}

/* A version may have been published without --hive, or by a process that died before it had moved the view. And anybody
 * may drop a view. */
static bool move_lagging_views(const WpHealth *health, double publish_s, GError **error)
{
    const WpStorage *storage = health->storage;
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(health->catalog, WP_READS_ALL);
    for (unsigned i = 0; i < versions->len; i++) {
        WpVersion *version = ((WpVersion *)versions->pdata[i])->base;
        if (wp_now_us() < version->announce_at_us) continue;
        const WpManifest *manifest = version->manifest;
        const WpDeadline deadline = {.parent = &health->deadline, .at_us = wp_seconds_from_now(publish_s)};
        /* Under the lease, or this could undo a newer job's move. Whoever holds it moves the view anyway. */
        g_autofree char *id = wp_id_new();
        g_autoptr(WpLease) lease = storage->store->lease(storage->store, manifest->dataset, id, &deadline, NULL);
        g_autofree char *current = lease ? wp_current_read(storage->store, manifest->dataset, &deadline, NULL) : NULL;
        if (g_strcmp0(current, manifest->version) != 0) continue;
        if (!storage->hooks->publish(storage->hooks, manifest, &deadline, error)) return false;
        version->announce_at_us = wp_seconds_from_now(MAX(VIEW_CHECK_S, VIEW_CHECK_S_PER_DATASET * versions->len));
    }
    return true;
}

static bool probe_once(const WpHealth *health, const WpProbe *probe, GError **error)
{
    const WpDeadline deadline = {.parent = &health->deadline, .at_us = wp_seconds_from_now(probe->check_s)};
    if (!probe->check(probe->client, &deadline, error)) return false;
    return !probe->publish_s || move_lagging_views(health, probe->publish_s, error);
}

/* A refused password is retried slowly, since a directory service such as LDAP would lock the account. */
static int next_pause_ms(const GError *problem, int last_ms)
{
    if (!problem) return PERIOD_MS;
    return strstr(problem->message, WP_PASSWORD_REFUSED) ? CLAMP(2 * last_ms, REFUSED_FIRST_MS, REFUSED_LONGEST_MS)
                                                         : FAILING_PERIOD_MS;
}

static void *keep_probing(void *data)
{
    Server *server = data;
    WpHealth *health = server->health;
    int pause_ms = 0;
    for (bool up = false, first = true; first || wp_pause(&health->deadline, pause_ms); first = false) {
        g_autoptr(GError) error = NULL;
        const bool was_up = up;
        up = probe_once(health, &server->probe, &error);
        pause_ms = next_pause_ms(error, pause_ms);
        if (!up && (was_up || first) && !health->deadline.cancelled) g_warning("%s", error->message);
        WP_LOCKED(&health->mutex);
        g_clear_error(&server->problem);
        server->problem = g_steal_pointer(&error);
    }
    return NULL;
}

WpHealth *wp_health_new(const WpStorage *storage, WpCatalog *catalog, const WpProbe *probes, size_t count)
{
    g_assert(count <= WP_PROBES_MAX);
    WpHealth *health = g_new(WpHealth, 1);
    *health = (WpHealth){.storage = storage, .catalog = catalog, .mutex = PTHREAD_MUTEX_INITIALIZER, .count = count};
    for (size_t i = 0; i < count; i++) {
        Server *server = &health->servers[i];
        *server = (Server){.health = health, .probe = probes[i]};
        wp_error_set(&server->problem, WP_ERROR_BUSY, "the %s server has not answered yet", probes[i].name);
        server->thread = wp_thread_start(keep_probing, server);
    }
    return health;
}

void wp_health_free(WpHealth *health)
{
    wp_stop_pausing(&health->deadline);
    for (size_t i = 0; i < health->count; i++) {
        pthread_join(health->servers[i].thread, NULL);
        g_clear_error(&health->servers[i].problem);
    }
    g_free(health);
}

bool wp_health_check(WpHealth *health, size_t server, GError **error)
{
    WP_LOCKED(&health->mutex);
    const GError *problem = health->servers[server].problem;
    return !problem || wp_fail(error, WP_ERROR_BUSY, "%s", problem->message);
}
