/* What answers queries: the local index, or HiveServer2. All engines give the same places in the same order. Any thread
 * may call. */
#pragma once
#include "catalog/version.h"
#include "index/sql/sql.h"
#include "model/group_counts.h"
#include "model/query.h"

typedef struct WpEngine WpEngine;

struct WpEngine {
    const char *name;
    bool (*near)(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpDeadline *deadline,
                 GError **error);
    bool (*count)(WpEngine *engine, WpVersion *version, const WpQuery *query, WpGroupCounts *counts,
                  const WpDeadline *deadline, GError **error);
    /* One read-only statement, in the engine's own dialect. */
    bool (*sql)(WpEngine *engine, const WpSqlCatalog *catalog, const char *sql, WpResultWriter *result,
                const WpDeadline *deadline, GError **error);
};

WpEngine *wp_local_engine(void);
