/* Removes versions, from the store and from everything derived from it. Only a dataset's history can allow that, and
 * each removal is logged. */
#pragma once
#include "storage/storage.h"

/* Removes the dataset's abandoned versions, and the retired ones whose grace period is over, unless a job is writing
 * it. One that was retired on another machine, or before a reboot, counts as retired `unchanged_us` ago: the time for
 * which the caller has seen no commit. */
WP_MUST_USE bool wp_tidy(const WpStorage *storage, const char *dataset, int64_t unchanged_us,
                         const WpDeadline *deadline, GError **error);

/* The same for a job that holds the lease. It then puts the job's version on record, so that it can be removed if the
 * job dies. Damage is no obstacle, since an import is its cure, but a newer format is. */
WP_MUST_USE bool wp_tidy_before_job(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version,
                                    const WpDeadline *deadline, GError **error);

/* Removes a failed job's version, which was never published. */
WP_MUST_USE bool wp_tidy_after_job(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version,
                                   const WpDeadline *deadline, GError **error);

/* The same with a time limit of its own, so that it works after a cancellation. A cancellation can race with the
 * commit, so the store decides: this returns false, and removes nothing, if the version was published. */
bool wp_tidy_after_failure(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version);

/* Whether it has versions, published or not, as after a removal that was cut short. */
bool wp_dataset_has_remains(const WpStorage *storage, const char *dataset, const WpDeadline *deadline);

/* The lease for a request that a user is waiting on. Fails with WP_ERROR_CONFLICT while a job is writing the dataset.
 */
WP_MUST_USE WpLease *wp_dataset_lease(const WpStorage *storage, const char *dataset, const WpDeadline *deadline,
                                      GError **error);

/* Removes the whole dataset, with all its versions. */
WP_MUST_USE bool wp_dataset_remove(const WpStorage *storage, const char *dataset, const WpDeadline *deadline,
                                   GError **error);
