/* One read-only SQLite statement over local indexes. Any thread may call. */
#pragma once
#include "codec/result_writer.h"
#include "geo/regions.h"
#include "index/index.h"

enum { WP_SQL_MAX = 100000, WP_SQL_MEMORY_MAX = 256 << 20 };

/* What a statement can see. */
typedef struct {
    WpIndex **indexes; /* each a table named after its dataset */
    size_t index_count;
    WpRegionSource *regions;
} WpSqlWorld;

/* Must come before any other use of SQLite in the process. */
void wp_sql_init(void);

WP_MUST_USE bool wp_sql_run(const WpSqlWorld *world, const char *sql, WpGrid *result, const WpWatch *watch,
                            GError **error);
