/* One read-only SQLite statement over local indexes. Any thread may call. */
#pragma once
#include "codec/result_writer.h"
#include "geo/regions.h"
#include "index/index.h"

enum { WP_SQL_MAX = 100000, WP_SQL_MEMORY_MAX = 256 << 20 };

/* The tables and the regions that a statement can use. */
typedef struct {
    WpIndex **indexes; /* each a table with the name of its layer */
    size_t index_count;
    WpRegionSource *regions;
} WpSqlCatalog;

/* Must come before any other use of SQLite in the process. */
void wp_sql_init(void);

WP_MUST_USE bool wp_sql_run(const WpSqlCatalog *catalog, const char *sql, WpResultWriter *result,
                            const WpDeadline *deadline, GError **error);
