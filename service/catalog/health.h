/* Probes each configured server every few seconds, and has the hooks publish any version that they have missed. */
#pragma once
#include "catalog/catalog.h"

enum { WP_PROBES_MAX = 3 };

/* How to tell whether one server is up. */
typedef struct {
    const char *name;
    bool (*check)(void *client, const WpDeadline *deadline, GError **error);
    void *client;
    double check_s;   /* how long a check may take */
    double publish_s; /* how long the `publish` hook may take, if it uses this server; otherwise 0 */
} WpProbe;

typedef struct WpHealth WpHealth;

/* It copies the probes, and borrows the rest. */
WpHealth *wp_health_new(const WpStorage *storage, WpCatalog *catalog, const WpProbe *probes, size_t count);
void wp_health_free(WpHealth *health);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpHealth, wp_health_free)

size_t wp_health_server_count(const WpHealth *health);
const char *wp_health_server_name(const WpHealth *health, size_t server);

/* The outcome of the latest probe, which is at most a few seconds old. */
WP_MUST_USE bool wp_health_check(WpHealth *health, size_t server, GError **error);
