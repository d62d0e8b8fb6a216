/* What answers queries: the local index, or HiveServer2. All engines give the same places in the same order. Any thread
 * may call. */
#pragma once
#include "catalog/version.h"
#include "cluster/hive/client.h"
#include "index/sql/sql.h"
#include "model/group_counts.h"
#include "model/query.h"

#define WP_HIVE_DDL_S 300.0 /* the most that making or dropping a table may take */

typedef struct WpEngine WpEngine;

struct WpEngine {
    const char *name;
    bool (*near)(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpWatch *watch,
                 GError **error);
    bool (*count)(WpEngine *engine, WpVersion *version, const WpQuery *query, WpTally *tally, const WpWatch *watch,
                  GError **error);
    /* One read-only statement, in the engine's own dialect. */
    bool (*sql)(WpEngine *engine, const WpSqlWorld *world, const char *sql, WpGrid *result, const WpWatch *watch,
                GError **error);

    /* The rest is for an engine that keeps its own list of tables, and is NULL in the local one. Each is safe to
     * repeat. `prepare` makes a version's table, and `expose` points the dataset's name at it. */
    bool (*prepare)(WpEngine *engine, const WpManifest *manifest, const WpWatch *watch, GError **error);
    bool (*expose)(WpEngine *engine, const WpManifest *manifest, const WpWatch *watch, GError **error);
    /* Drops the tables of all but the `kept` version ids. With none kept, the dataset's name goes too. */
    bool (*prune)(WpEngine *engine, const char *dataset, GPtrArray *kept, const WpWatch *watch, GError **error);
    bool (*ping)(WpEngine *engine, const WpWatch *watch, GError **error);
    void (*free)(WpEngine *engine);
};

WpEngine *wp_local_engine(void);

/* `root` is the folder in HDFS that the store is in. Borrows the client and the store. */
WpEngine *wp_hive_engine_new(WpHive *hive, const char *database, WpStore *store, const char *root);
