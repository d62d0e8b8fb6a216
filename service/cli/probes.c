#include "cli/probes.h"
#include "cluster/hive/client.h"
#include "cluster/redis/client.h"

#define CHECK_S 3.0
#define HIVE_CHECK_S 20.0 /* a fresh server takes seconds over its first statements */

/* A replica answers PING but refuses this write, which a full server allows. */
static bool check_redis(void *redis, const WpDeadline *deadline G_GNUC_UNUSED, GError **error)
{
    return wp_redis_done(wp_redis_try(redis, error, "DEL waypost:probe"));
}

static bool check_store(void *client, const WpDeadline *deadline, GError **error)
{
    WpStore *store = client;
    g_auto(GStrv) names = store->list(store, "", deadline, error);
    return names != NULL;
}

static bool check_hive(void *hive, const WpDeadline *deadline, GError **error)
{
    return wp_hive_ping(hive, deadline, error);
}

size_t wp_probes_list(const WpSetup *setup, WpProbe probes[WP_PROBES_MAX])
{
    size_t count = 0;
    if (setup->importer.redis) probes[count++] = (WpProbe){"redis", check_redis, setup->importer.redis, CHECK_S};
    if (setup->storage.store->remote)
        probes[count++] = (WpProbe){setup->storage.store->kind, check_store, setup->storage.store, CHECK_S};
    if (setup->targets.hive)
        probes[count++] = (WpProbe){"hive", check_hive, setup->targets.hive, HIVE_CHECK_S, WP_HIVE_DDL_S};
    return count;
}
