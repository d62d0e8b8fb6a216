/* The store in HDFS. */
#pragma once
#include "cluster/hdfs/webhdfs.h"
#include "storage/store.h"

/* Takes the client over. A call is retried for `patience_s`. */
WpStore *wp_hdfs_store_new(WpWebHdfs *hdfs, const char *root, double patience_s);
