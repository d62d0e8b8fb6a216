/* What the files of the Hive engine share. */
#pragma once
#include "catalog/engine.h"
#include "cluster/hive/tables.h"

/* The engine's state. A pointer to its first member is the WpEngine that callers hold. */
typedef struct {
    WpEngine engine;
    WpHive *hive;
    WpStore *store;
    WpHiveTables *tables;
    const char *database;
} WpHiveEngine;

/* The candidates of a query that lie in a range of distances. */
typedef struct {
    const WpLayerInfo *layer;
    const WpQuery *query;
    int64_t from_mm, to_mm; /* both included; from 0 to WP_ANYWHERE_MM for all */
} WpHiveRange;

/* range.c: appends " FROM ... WHERE ...". It selects all in the range, and perhaps more. */
void wp_hive_add_from_where(const WpHiveEngine *self, const WpHiveRange *range, WpBytes *sql);
void wp_hive_add_haversine(const WpOrigin *origin, WpBytes *sql);
void wp_hive_add_double(double value, WpBytes *sql);
/* Selects the points in the extent, and `by_shape` the shapes whose boxes meet it. */
void wp_hive_add_extent(const WpExtent *extent, bool by_shape, WpBytes *sql);

bool wp_hive_range_touches(const WpHiveRange *range, const WpPartInfo *part);

/* Decides exactly whether a row that Hive selected, and that is measured by its point, is in the range. */
bool wp_hive_range_contains(const WpHiveRange *range, WpPoint point);

/* filter.c */
void wp_hive_add_filter(const WpFilter *filter, bool has_shapes, WpBytes *sql);
void wp_hive_add_tag_value(const char *key, WpBytes *sql);

/* engine.c: runs a SELECT on the version's table. */
WP_MUST_USE bool wp_hive_select(WpHiveEngine *self, const WpHiveRange *range, WpHiveStatement statement,
                                const WpDeadline *deadline, GError **error);

/* places.c: appends the SELECT list for whole places, with or without their tags, keys and shapes. */
void wp_hive_add_place_columns(const WpHiveDialect *dialect, bool tags, bool keys, bool shapes, WpBytes *sql);

/* Adds the rows of such a SELECT to a batch. */
WP_MUST_USE bool wp_hive_read_places(const WpHiveRows *rows, WpBatchBuilder *batch, GError **error);

/* Reads two columns, lat and then lon. */
WP_MUST_USE bool wp_hive_read_point(const WpHiveRows *rows, size_t row, size_t column, WpPoint *point, GError **error);

bool wp_hive_near(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpDeadline *deadline,
                  GError **error);
bool wp_hive_count(WpEngine *engine, WpVersion *version, const WpQuery *query, WpGroupCounts *counts,
                   const WpDeadline *deadline, GError **error);
bool wp_hive_sql(WpEngine *engine, const WpSqlCatalog *catalog, const char *sql, WpResultWriter *result,
                 const WpDeadline *deadline, GError **error);
