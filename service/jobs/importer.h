/* The servers, folders and limits of imports. */
#pragma once
#include "catalog/catalog.h"
#include "cluster/hdfs/webhdfs.h"
#include "cluster/hive/client.h"
#include "cluster/redis/client.h"
#include "cluster/s3/client.h"
#include "ingest/ingest.h"
#include "net/download.h"
#include "storage/storage.h"

/* What a process imports with. It borrows everything. */
typedef struct {
    const WpStorage *storage;
    WpCatalog *catalog; /* NULL in a process that serves nothing */
    WpIngestLimits limits;
    WpRedis *redis;          /* if it is set, the parts pass through it */
    const char *postgresql;  /* the URL to read tables from, or NULL */
    const char *import_root; /* the folder that jobs may read files in, or NULL */
    WpFetchPolicy fetch;
    WpHive *hive; /* to read tables from, or NULL */
    const char *hive_database;
    WpWebHdfs *hdfs;
    const char *hdfs_import_root; /* or NULL */
    WpS3 *s3_imports;             /* at --s3-import-root, or NULL */
} WpImporter;

/* Sets *state to a reference to the dataset as the store has it now, or to NULL if nothing is published. */
WP_MUST_USE bool wp_importer_read_state(const WpImporter *importer, const char *dataset, WpVersion **state,
                                        const WpDeadline *deadline, GError **error);

/* Whether the state can take changes in its log. Hive reads only whole versions, and an older Waypost would serve a
 * version of its own format without them. */
bool wp_importer_may_log(const WpImporter *importer, const WpVersion *state);
/* A service holds a log in memory. At this size a checkpoint is due, and no one change is larger. */
uint64_t wp_importer_log_limit(const WpImporter *importer);
/* The most bytes that the next change may have. A log can still grow while its checkpoint is written. */
uint64_t wp_importer_log_room(const WpImporter *importer, const WpVersion *state);
