/* What the files of the Hive engine share. */
#pragma once
#include "catalog/engine.h"
#include "cluster/hive/tables.h"

typedef struct {
    WpEngine engine;
    WpHive *hive;
    WpStore *store;
    WpHiveTables *tables;
    const char *database;
} WpHiveEngine;

/* The candidates of a query that lie in a band of distances. */
typedef struct {
    const WpManifest *manifest;
    const WpQuery *query;
    int64_t from_mm, to_mm; /* both included; from 0 to WP_ANYWHERE_MM for all */
} WpHiveBand;

/* band.c: appends " FROM ... WHERE ...". It selects all in the band, and perhaps more. */
void wp_hive_add_source(const WpHiveEngine *self, const WpHiveBand *band, WpBytes *sql);
void wp_hive_add_haversine(const WpOrigin *origin, WpBytes *sql);
void wp_hive_add_double(double value, WpBytes *sql);
void wp_hive_add_extent(const WpExtent *extent, WpBytes *sql);

bool wp_hive_band_touches(const WpHiveBand *band, WpBox box);

/* The last word on a row that Hive selected. */
bool wp_hive_band_holds(const WpHiveBand *band, WpPoint point);

/* filter.c */
void wp_hive_add_filter(const WpFilter *filter, WpBytes *sql);
void wp_hive_add_tag_value(const char *key, WpBytes *sql);

/* engine.c: runs a SELECT on the version's table. */
WP_MUST_USE bool wp_hive_select(WpHiveEngine *self, const WpHiveBand *band, WpHiveStatement statement,
                                const WpWatch *watch, GError **error);

/* Reads two columns, lat and then lon. */
WP_MUST_USE bool wp_hive_read_point(const WpHiveRows *rows, size_t row, size_t column, WpPoint *point, GError **error);

bool wp_hive_near(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpWatch *watch,
                  GError **error);
bool wp_hive_count(WpEngine *engine, WpVersion *version, const WpQuery *query, WpTally *tally, const WpWatch *watch,
                   GError **error);
bool wp_hive_sql(WpEngine *engine, const WpSqlWorld *world, const char *sql, WpGrid *grid, const WpWatch *watch,
                 GError **error);
