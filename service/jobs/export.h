/* Runs an export from end to end, and finds out after a restart what became of one. */
#pragma once
#include "catalog/catalog.h"
#include "jobs/journal.h"

/* An export job with what it needs to run. It borrows everything. */
typedef struct {
    WpJob *job;
    const WpExportTargets *targets;
    WpRegionSource *regions;
    WpJournal *journal;
} WpExportJob;

/* Refuses what can be refused before the job is accepted. */
WP_MUST_USE bool wp_export_check(const WpExportPlan *plan, WpVersion *version, WpCatalog *catalog,
                                 WpRegionSource *regions, const WpDeadline *deadline, GError **error);

/* For a resumed job: finds out whether its last run had committed, and removes what else that left. */
WP_MUST_USE bool wp_export_recover(const WpExportJob *task, bool *committed, GError **error);

WP_MUST_USE bool wp_export_run(const WpExportJob *task, WpVersion *version, GError **error);
