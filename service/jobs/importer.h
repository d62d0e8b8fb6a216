/* The servers, folders and limits of imports. */
#pragma once
#include "cluster/hdfs/webhdfs.h"
#include "cluster/hive/client.h"
#include "cluster/redis/client.h"
#include "ingest/ingest.h"
#include "net/download.h"
#include "storage/storage.h"

/* What a process imports with. It borrows everything. */
typedef struct {
    const WpStorage *storage;
    WpIngestLimits limits;
    WpRedis *redis;          /* if it is set, the parts pass through it */
    const char *postgresql;  /* the URL to read tables from, or NULL */
    const char *import_root; /* the folder that jobs may read files in, or NULL */
    WpFetchPolicy fetch;
    WpHive *hive; /* to read tables from, or NULL */
    const char *hive_database;
    WpWebHdfs *hdfs;
    const char *hdfs_import_root; /* or NULL */
} WpImporter;
