/* The servers that a process can export to. */
#pragma once
#include "cluster/hbase/client.h"
#include "cluster/hive/client.h"
#include "postgres/client.h"
#include "storage/store.h"

/* The clients and the settings that exports use. It borrows everything. A server that was not configured is NULL. */
typedef struct {
    WpHive *hive;
    const char *hive_database;
    WpStore *store;         /* where rows are staged for Hive */
    const char *hdfs_root;  /* the store's folder */
    const char *postgresql; /* its URL */
    double lock_wait_s;     /* how long to wait for a table that others are using */
    WpHbase *hbase;
} WpExportTargets;
