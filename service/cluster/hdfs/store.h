/* The store in HDFS. */
#pragma once
#include "cluster/hdfs/webhdfs.h"
#include "storage/store.h"

/* It takes the client over. A call is retried for `retry_s`. */
WpStore *wp_hdfs_store_new(WpWebHdfs *hdfs, const char *root, double retry_s);
