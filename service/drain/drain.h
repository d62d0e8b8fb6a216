/* The writing side: it moves one job's parts from the buffer into the store, and publishes them. */
#pragma once
#include "buffer/buffer.h"
#include "store/store.h"

typedef struct {
    const WpTicket *ticket;
    WpBuffer *buffer;
    WpStore *store;
    WpLease *lease;
} WpDrain;

/* Works until the job has ended. A failure is told to the reading side too. Several threads may run one drain. */
WP_MUST_USE bool wp_drain_run(const WpDrain *drain, const WpWatch *watch, GError **error);
