/* A request for an export, checked and typed. */
#pragma once
#include "export/columns.h"
#include "export/hive_formats.h"
#include "export/targets.h"
#include "model/parameters.h"
#include "model/query.h"

enum { WP_BUCKETS_MAX = 256 };

/* The kinds of server that an export can write to. */
typedef enum { WP_TO_HIVE, WP_TO_POSTGRESQL, WP_TO_HBASE, WP_TO_END } WpExportTo;
/* What an export to PostgreSQL does with the rows that the table already has. */
typedef enum { WP_MODE_CREATE, WP_MODE_INSERT, WP_MODE_UPDATE, WP_MODE_UPSERT, WP_MODE_END } WpExportMode;

/* Which table to write, with which columns and rows. It starts as {0}. */
typedef struct {
    json_t *request; /* as it came, for the journal; the texts below belong to it */
    WpExportTo to;
    const char *table; /* safe between any target's quotes */
    bool replace;
    WpExportColumns columns;
    WpParameters filters; /* as a query string would give them, with lat, lon and radius */
    WpExportMode mode;
    const WpHiveFormat *format;
    const WpHiveCodec *codec;
    const char *partition_by; /* "kind", the name of one of `columns`, or NULL */
    unsigned buckets;
} WpExportPlan;

/* Asks no server. The filters are parsed only by wp_export_filters_apply. */
WP_MUST_USE bool wp_export_plan_read(WpExportPlan *plan, json_t *request, const WpExportTargets *targets,
                                     GError **error);
void wp_export_plan_clear(WpExportPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpExportPlan, wp_export_plan_clear)
