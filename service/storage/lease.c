#include "storage/lease.h"

enum { RETRY_MAX_MS = 100, REMOTE_RETRY_MIN_MS = 20 };

/* It is no failure that another job has the lease. */
static bool try_lease(WpStore *store, const char *name, const char *job, WpLease **lease, const WpDeadline *deadline,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    *lease = store->lease(store, name, job, deadline, &cause);
    return *lease || wp_error_is(cause, WP_ERROR_BUSY) || wp_fail_with(error, &cause);
}

static WpLease *await(WpStore *store, const char *dataset, const char *job, bool goes_last, const WpDeadline *deadline,
                      GError **error)
{
    g_autofree char *next_name = g_strconcat(dataset, ".next", NULL);
    g_autoptr(WpLease) next_in_line = NULL;
    for (int pause_ms = store->remote ? REMOTE_RETRY_MIN_MS : 1, tries = 0;; tries++) {
        WpLease *lease = NULL;
        const bool must_queue = !next_in_line && (goes_last || tries);
        if (must_queue && !try_lease(store, next_name, job, &next_in_line, deadline, error)) return NULL;
        const bool may_try = next_in_line || !goes_last;
        if (may_try && !try_lease(store, dataset, job, &lease, deadline, error)) return NULL;
        if (lease) return lease;
        /* Most holders are done in a moment, so the pause grows slowly. */
        if (!wp_deadline_sleep(deadline, g_random_int_range((pause_ms + 1) / 2, 2 * pause_ms), error)) return NULL;
        pause_ms = MIN(pause_ms + tries / 8, RETRY_MAX_MS);
    }
}

WpLease *wp_lease_await(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline,
                        GError **error)
{
    return await(store, dataset, job, false, deadline, error);
}

WpLease *wp_lease_await_last(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline,
                             GError **error)
{
    return await(store, dataset, job, true, deadline, error);
}
