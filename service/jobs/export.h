/* A job whose order has "export". */
#pragma once
#include "catalog/catalog.h"
#include "export/plan.h"
#include "jobs/job.h"
#include "jobs/journal.h"

typedef struct {
    WpJob *job;
    const WpSite *site;
    WpRegionSets *region_sets;
    WpJournal *journal;
} WpExportJob;

/* Refuses what can be refused before the job is accepted. */
WP_MUST_USE bool wp_export_check(json_t *request, WpVersion *version, const WpSite *site, WpCatalog *catalog,
                                 WpRegionSets *region_sets, const WpWatch *watch, GError **error);

/* For a resumed job: removes what its last run left. If that run had committed, the job gets back its counts, and
 * *version is the one that it wrote. */
WP_MUST_USE bool wp_export_catch_up(const WpExportJob *task, const char **version, GError **error);

WP_MUST_USE bool wp_export_run(const WpExportJob *task, WpVersion *version, GError **error);
