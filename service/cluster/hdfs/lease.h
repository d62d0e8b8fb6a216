/* The entries of leases in HDFS. Each is a folder, which exists for exactly as long as its lease holds. */
#pragma once
#include "cluster/hdfs/webhdfs.h"
#include "cluster/leases.h"

WpLeases *wp_hdfs_leases_new(WpWebHdfs *hdfs, const char *root, double retry_s);

static inline const char *wp_hdfs_lease_folder(const WpLease *lease)
{
    return ((const WpHeldLease *)lease)->path;
}
