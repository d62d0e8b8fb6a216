#include "catalog/engine.h"

/* Writing more features than this, or shapes or hours, takes too long for a thread that serves other connections. */
enum { QUICK_LIMIT = 500 };

static bool near(WpEngine *engine G_GNUC_UNUSED, WpVersion *version, const WpQuery *query, WpHits *hits,
                 const WpDeadline *deadline, GError **error)
{
    const bool is_quick = query->limit <= QUICK_LIMIT && !query->with_shapes && !query->time.day;
    if (!is_quick && !wp_deadline_may_block(deadline, error)) return false;
    return wp_datasets_nearest(&version->datasets, query->layer, query, hits, deadline, error);
}

static bool count(WpEngine *engine G_GNUC_UNUSED, WpVersion *version, const WpQuery *query, WpGroupCounts *counts,
                  const WpDeadline *deadline, GError **error)
{
    return wp_datasets_count(&version->datasets, query, counts, deadline, error);
}

static bool run_sql(WpEngine *engine G_GNUC_UNUSED, const WpSqlCatalog *catalog, const char *sql,
                    WpResultWriter *result, const WpDeadline *deadline, GError **error)
{
    return wp_sql_run(catalog, sql, result, deadline, error);
}

WpEngine *wp_local_engine(void)
{
    static WpEngine engine = {.name = "local", .near = near, .count = count, .sql = run_sql};
    return &engine;
}
