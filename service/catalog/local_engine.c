#include "catalog/engine.h"
#include "index/queries.h"

/* Writing more features than this takes too long for a thread that serves other connections. */
enum { QUICK_LIMIT = 500 };

static bool near(WpEngine *engine G_GNUC_UNUSED, WpVersion *version, const WpQuery *query, WpHits *hits,
                 const WpWatch *watch, GError **error)
{
    return (query->limit <= QUICK_LIMIT || wp_watch_may_block(watch, error)) &&
           wp_index_nearest(version->index, query, hits, watch, error);
}

static bool count(WpEngine *engine G_GNUC_UNUSED, WpVersion *version, const WpQuery *query, WpTally *tally,
                  const WpWatch *watch, GError **error)
{
    return wp_index_count(version->index, query, tally, watch, error);
}

static bool run_sql(WpEngine *engine G_GNUC_UNUSED, const WpSqlWorld *world, const char *sql, WpGrid *result,
                    const WpWatch *watch, GError **error)
{
    return wp_sql_run(world, sql, result, watch, error);
}

WpEngine *wp_local_engine(void)
{
    static WpEngine engine = {"local", near, count, run_sql};
    return &engine;
}
