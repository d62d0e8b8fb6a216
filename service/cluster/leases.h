/* Leases on a server that has no locks.
 *
 * Each holder keeps an entry JOB.HOLDER in the dataset's folder of leases, and keeps changing its time. A taker adds
 * its own and then looks: if it sees another job's, it withdraws. Two takers may both withdraw, but never both stay. An
 * entry whose time stands still for long enough, by the observer's own clock, is revoked. */
#pragma once
#include "base/json.h"
#include "storage/store.h"
#include <pthread.h>

typedef struct WpLeases WpLeases;

/* A lease that this process holds. */
typedef struct {
    WpLease lease;
    WpLeases *leases;
    char *path;            /* of its entry */
    pthread_mutex_t mutex; /* for `state`, which is an object for the server's own use */
    json_t *state;
    WpDeadline deadline;
    pthread_t renewer;
} WpHeldLease;

/* How one kind of server keeps the entries. Each call tries once. */
typedef struct {
    /* An object with each entry's time in milliseconds, by its name. */
    json_t *(*list)(void *server, const char *folder, const WpDeadline *deadline, GError **error);
    bool (*add)(void *server, WpHeldLease *lease, const WpDeadline *deadline, GError **error);
    /* Fails with WP_ERROR_NOT_FOUND once the entry was revoked. */
    bool (*renew)(void *server, WpHeldLease *lease, const WpDeadline *deadline, GError **error);
    bool (*withdraw)(void *server, WpHeldLease *lease, const WpDeadline *deadline, GError **error);
    /* Once it succeeds, no fenced write of that holder can arrive any more. */
    bool (*revoke)(void *server, const char *path, const WpDeadline *deadline, GError **error);
} WpLeaseEntries;

WpLeases *wp_leases_new(const WpLeaseEntries *entries, void *server, const char *folder, double retry_s);
void wp_leases_free(WpLeases *leases);

/* As WpStore's `lease`. The result is a WpHeldLease. */
WP_MUST_USE WpLease *wp_leases_take(WpLeases *leases, const char *dataset, const char *job, const WpDeadline *deadline,
                                    GError **error);

/* Tries once. Fails with WP_ERROR_CONFLICT if the lease was lost. */
bool wp_lease_renew(WpLease *lease, const WpDeadline *deadline, GError **error);
