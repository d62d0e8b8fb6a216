/* What a request for an export asks, checked. It goes into the journal as it came, and is read again when it runs. */
#pragma once
#include "catalog/region_sets.h"
#include "export/columns.h"
#include "export/hive_formats.h"
#include "storage/storage.h"

enum { WP_BUCKETS_MAX = 256 };

typedef enum { WP_TO_HIVE, WP_TO_POSTGRESQL, WP_TO_HBASE, WP_TO_END } WpExportTo;
typedef enum { WP_MODE_CREATE, WP_MODE_INSERT, WP_MODE_UPDATE, WP_MODE_UPSERT, WP_MODE_END } WpExportMode;

/* Starts as {0}. It borrows from the request. */
typedef struct {
    WpExportTo to;
    const char *table; /* safe between any target's quotes */
    bool replace;
    GArray *columns; /* of WpColumn */
    WpExportMode mode;
    const WpHiveFormat *format;
    const WpHiveCodec *codec;
    const char *partition_by; /* "kind", the name of one of `columns`, or NULL */
    unsigned buckets;
} WpExportPlan;

/* All but the filters. Asks no server. */
WP_MUST_USE bool wp_export_plan_read(WpExportPlan *plan, json_t *request, const WpSite *site, GError **error);
void wp_export_plan_clear(WpExportPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpExportPlan, wp_export_plan_clear)

#define WP_FOR_EACH_COLUMN(plan, column)                                                                               \
    for (const WpColumn *(column) = (WpColumn *)(plan)->columns->data;                                                 \
         (column) && (column) < (WpColumn *)(plan)->columns->data + (plan)->columns->len; (column)++)

/* Adds the request's filters to a query from wp_query_of_all. */
WP_MUST_USE bool wp_export_filters_read(WpQuery *query, json_t *request, WpRegionSets *region_sets,
                                        const WpWatch *watch, GError **error);
