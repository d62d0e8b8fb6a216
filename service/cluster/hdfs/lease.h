/* Leases in HDFS, which has no locks.
 *
 * Each holder keeps a folder JOB.HOLDER under the dataset's lease folder, and keeps changing its time. A taker
 * adds its own and then looks: if it sees another job's, it withdraws. Two takers may both withdraw, but never both
 * stay. A folder whose time stands still for long enough, by the observer's own clock, is removed. */
#pragma once
#include "cluster/hdfs/webhdfs.h"
#include "storage/store.h"

typedef struct WpHdfsLeases WpHdfsLeases;

WpHdfsLeases *wp_hdfs_leases_new(WpWebHdfs *hdfs, const char *root, double retry_s);
void wp_hdfs_leases_free(WpHdfsLeases *leases);

/* As WpStore's `lease`. */
WP_MUST_USE WpLease *wp_hdfs_lease_take(WpHdfsLeases *leases, const char *dataset, const char *job,
                                        const WpDeadline *deadline, GError **error);

/* The holder's folder, which exists for exactly as long as the lease holds. */
const char *wp_hdfs_lease_folder(const WpLease *lease);

/* Tries once. Fails with WP_ERROR_CONFLICT if the lease was lost. */
bool wp_hdfs_lease_renew(WpLease *lease, const WpDeadline *deadline, GError **error);
