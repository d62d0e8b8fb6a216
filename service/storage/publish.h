/* The writing side: it moves one job's parts from the buffer into the store, and publishes them. */
#pragma once
#include "catalog/engine.h"
#include "cluster/redis/messages.h"

typedef struct {
    const WpTicket *ticket;
    WpBuffer *buffer;
    WpStore *store;
    WpLease *lease;
    WpEngine *hive; /* or NULL */
    double patience_s;
    unsigned keep_versions;
} WpDrain;

/* Works on several threads until the job has ended. A failure is reported to the reading side too. */
WP_MUST_USE bool wp_drains_run(const WpDrain *drain, const WpWatch *watch, GError **error);

/* The step after the commit. */
WP_MUST_USE bool wp_drain_move_view(const WpDrain *drain, const WpManifest *manifest, const WpWatch *watch,
                                    GError **error);

/* Fails the job, unless this drain is only being stopped: then the others may finish it. */
void wp_drain_report(WpBuffer *buffer, uint64_t receipt, const GError *error);
