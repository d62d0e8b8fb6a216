/* Probes each configured server every few seconds, and moves any Hive view that lags behind its dataset. */
#pragma once
#include "catalog/catalog.h"
#include "cluster/hive/client.h"
#include "cluster/redis/client.h"

/* The servers whose health is probed. */
typedef enum { WP_SERVER_REDIS, WP_SERVER_WEBHDFS, WP_SERVER_HIVE, WP_SERVER_END } WpServerKind;
typedef struct WpHealth WpHealth;

/* It borrows its arguments. `redis` and `hive` may be NULL. */
WpHealth *wp_health_new(const WpStorage *storage, WpCatalog *catalog, WpRedis *redis, WpHive *hive);
void wp_health_free(WpHealth *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpHealth, wp_health_free)

/* NULL for a server that is not configured. */
const char *wp_health_server_name(const WpHealth *health, WpServerKind server);

/* The outcome of the latest probe, which is at most a few seconds old. A server that is not configured is fine. */
WP_MUST_USE bool wp_health_check(WpHealth *health, WpServerKind server, GError **error);
