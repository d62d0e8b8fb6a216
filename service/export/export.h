/* One version's places, written to a table on another server. */
#pragma once
#include "catalog/version.h"
#include "export/plan.h"
#include "model/progress.h"

/* One export while it runs. It borrows everything. */
typedef struct {
    const WpExportTargets *targets;
    const WpExportPlan *plan;
    const char *job;
    const WpDeadline *deadline; /* its parent is the service's, which outlasts a cancelled job */
    WpVersion *version;
    const WpQuery *query;
    WpProgress *progress;
    WpBadValues *bad_values;
    /* Called just before the commit, to keep what will tell after a crash whether that took place. */
    bool (*keep_commit_token)(void *context, const char *commit_token, GError **error);
    void *context;
} WpExport;

/* A deadline for making or renaming a table. A cancellation waits for that, or the clean-up could overtake it. */
#define WP_UNCANCELLED(export) ((WpDeadline){(export)->deadline->parent, .at_us = wp_seconds_from_now(WP_HIVE_DDL_S)})

/* The functions that write to one kind of server. */
typedef struct {
    bool (*write)(const WpExport *export, GError **error);
    /* After an interrupted `write`: finds out whether it committed, and removes what else it left. It needs no version
     * and no query. `commit_token` is NULL if none was kept. */
    bool (*recover)(const WpExport *export, const char *commit_token, bool *committed, const WpDeadline *deadline,
                    GError **error);
} WpExporter;

extern const WpExporter wp_hive_exporter, wp_postgresql_exporter, wp_hbase_exporter;

/* Always false. */
static inline bool wp_export_refuse_existing(const WpExport *export, const char *server, GError **error)
{
    return wp_fail(error, WP_ERROR_CONFLICT,
                   "%s already has a table %s: add \"replace\": true%s, or choose another name", server,
                   export->plan->table, export->plan->to == WP_TO_POSTGRESQL ? " or a \"mode\"" : "");
}
