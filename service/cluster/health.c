#include "cluster/health.h"
#include "base/threads.h"
#include "storage/versions.h"

enum { PERIOD_MS = 2000, FAILING_PERIOD_MS = 500, REFUSED_FIRST_MS = 30000, REFUSED_LONGEST_MS = 600000 };
#define VIEW_CHECK_S 30.0
#define VIEW_CHECK_S_PER_DATASET 3.0
#define PROBE_S 3.0
#define HIVE_PROBE_S 20.0 /* a fresh server takes seconds over its first statements */

typedef struct {
    WpHealth *health;
    WpServerKind kind;
    pthread_t thread;
    GError *problem;
} Probe;

struct WpHealth {
    const WpStorage *storage;
    WpCatalog *catalog;
    WpRedis *redis;
    WpHive *hive;
    WpDeadline deadline;
    pthread_mutex_t mutex;
    Probe probes[WP_SERVER_END];
};

const char *wp_health_server_name(const WpHealth *health, WpServerKind server)
{
    return (const char *[]){health->redis ? "redis" : NULL, health->storage->store->remote ? "webhdfs" : NULL,
                            health->hive ? "hive" : NULL}[server];
}

/* A version may have been published without --hive, or by a process that died before it had moved the view. And anybody
 * may drop a view. */
static bool move_lagging_views(const WpHealth *health, GError **error)
{
    const WpStorage *storage = health->storage;
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(health->catalog, WP_READS_ALL);
    for (unsigned i = 0; i < versions->len; i++) {
        WpVersion *version = versions->pdata[i];
        if (wp_now_us() < version->announce_at_us) continue;
        const WpManifest *manifest = version->manifest;
        const WpDeadline deadline = {.parent = &health->deadline, .at_us = wp_seconds_from_now(WP_HIVE_DDL_S)};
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

static bool probe_once(const Probe *probe, GError **error)
{
    const WpHealth *health = probe->health;
    WpStore *store = health->storage->store;
    const WpDeadline deadline = {.parent = &health->deadline,
                                 .at_us = wp_seconds_from_now(probe->kind == WP_SERVER_HIVE ? HIVE_PROBE_S : PROBE_S)};
    /* A replica answers PING but refuses this write, which a full server allows. */
    if (probe->kind == WP_SERVER_REDIS) return wp_redis_done(wp_redis_try(health->redis, error, "DEL waypost:probe"));
    if (probe->kind == WP_SERVER_HIVE)
        return wp_hive_ping(health->hive, &deadline, error) && move_lagging_views(probe->health, error);
    g_auto(GStrv) names = store->list(store, "", &deadline, error);
    return names != NULL;
}

/* A directory locks an account whose wrong password is tried again and again. */
static int next_pause_ms(const GError *problem, int last_ms)
{
    if (!problem) return PERIOD_MS;
    return strstr(problem->message, WP_PASSWORD_REFUSED) ? CLAMP(2 * last_ms, REFUSED_FIRST_MS, REFUSED_LONGEST_MS)
                                                         : FAILING_PERIOD_MS;
}

static void *keep_probing(void *data)
{
    Probe *probe = data;
    WpHealth *health = probe->health;
    int pause_ms = 0;
    for (bool up = false, first = true; first || wp_pause(&health->deadline, pause_ms); first = false) {
        g_autoptr(GError) error = NULL;
        const bool was_up = up;
        up = probe_once(probe, &error);
        pause_ms = next_pause_ms(error, pause_ms);
        if (!up && (was_up || first) && !health->deadline.cancelled) g_warning("%s", error->message);
        WP_LOCKED(&health->mutex);
        g_clear_error(&probe->problem);
        probe->problem = g_steal_pointer(&error);
    }
    return NULL;
}

WpHealth *wp_health_new(const WpStorage *storage, WpCatalog *catalog, WpRedis *redis, WpHive *hive)
{
    WpHealth *health = g_new(WpHealth, 1);
    *health = (WpHealth){
        .storage = storage, .catalog = catalog, .redis = redis, .hive = hive, .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (WpServerKind kind = 0; kind < WP_SERVER_END; kind++) {
        const char *name = wp_health_server_name(health, kind);
        if (!name) continue;
        Probe *probe = &health->probes[kind];
        *probe = (Probe){.health = health, .kind = kind};
        wp_error_set(&probe->problem, WP_ERROR_BUSY, "the %s server has not answered yet", name);
        probe->thread = wp_thread_start(keep_probing, probe);
    }
    return health;
}

void wp_health_free(WpHealth *health)
{
    wp_stop_pausing(&health->deadline);
    for (Probe *probe = health->probes; probe < health->probes + WP_SERVER_END; probe++) {
        if (probe->health) pthread_join(probe->thread, NULL);
        g_clear_error(&probe->problem);
    }
    g_free(health);
}

bool wp_health_check(WpHealth *health, WpServerKind server, GError **error)
{
    WP_LOCKED(&health->mutex);
    const GError *problem = health->probes[server].problem;
    return !problem || wp_fail(error, WP_ERROR_BUSY, "%s", problem->message);
}
