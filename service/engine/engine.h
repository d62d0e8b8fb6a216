/* What answers queries: the local index, or HiveServer2. All engines give the same places in the same order. Any thread
 * may call. */
#pragma once
#include "engine/version.h"
#include "query/query.h"

typedef struct WpEngine WpEngine;

struct WpEngine {
    const char *name;
    bool (*near)(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpWatch *watch,
                 GError **error);
    bool (*count)(WpEngine *engine, WpVersion *version, const WpQuery *query, uint64_t *count, const WpWatch *watch,
                  GError **error);
};

WpEngine *wp_local_engine(void);
