/* The places and allowances that one process works with, as its flags set them. Read-only once made. */
#pragma once
#include "catalog/engine.h"
#include "cluster/hbase/client.h"
#include "cluster/hdfs/webhdfs.h"
#include "cluster/postgres/client.h"
#include "cluster/redis/client.h"

typedef struct {
    WpStore *store;
    WpLogin login;
    /* Each server is NULL unless it was named. */
    WpRedis *redis;
    WpWebHdfs *hdfs; /* it belongs to the store */
    WpEngine *hive;
    WpHive *hive_client;
    const char *hive_database;
    const char *postgresql; /* its URL */
    WpHbase *hbase;
    char *index_root; /* NULL where no index is kept */
    char *work_root;
    unsigned threads, keep_versions;
    uint32_t part_rows;
    uint64_t memory, buffer_size;
    double deadline_s; /* for a query */
    double patience_s; /* with a server that is away */
} WpSite;

/* How long a replaced version stays: longer than any query that began on it. */
static inline int64_t wp_site_grace_us(const WpSite *site)
{
    return (int64_t)(2 * site->deadline_s * G_USEC_PER_SEC);
}
