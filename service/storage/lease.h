/* Waiting for leases. Edits take a dataset's lease hundreds of times a second, so whoever has to wait for it first
 * takes a second one, which makes them the next in turn. */
#pragma once
#include "storage/store.h"

/* Waits for as long as the deadline allows. */
WP_MUST_USE WpLease *wp_lease_await(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline,
                                    GError **error);

/* The same for one who takes it again and again. It lets anybody who is waiting go first. */
WP_MUST_USE WpLease *wp_lease_await_last(WpStore *store, const char *dataset, const char *job,
                                         const WpDeadline *deadline, GError **error);

/* A checkpoint holds the lease of this name while it writes its version, and the dataset's own only to begin and to
 * commit. */
static inline char *wp_checkpoint_lease_name(const char *dataset)
{
    return g_strconcat(dataset, ".checkpoint", NULL);
}
