#include "jobs/export.h"
#include "base/retry.h"
#include "export/export.h"
#include "index/queries.h"

#define AFTERMATH_S 60.0
#define CATCH_UP_S 300.0 /* after a reboot, the other server may be slower to start */
#define FATE_UNKNOWN "it is not known whether the table was written: "

static const WpExporter *const exporters[WP_TO_END] = {&wp_hive_exporter, &wp_postgresql_exporter, &wp_hbase_exporter};

bool wp_export_check(json_t *request, WpVersion *version, const WpSite *site, WpCatalog *catalog,
                     WpRegionSets *region_sets, const WpWatch *watch, GError **error)
{
    g_auto(WpExportPlan) plan = {0};
    g_auto(WpQuery) query = wp_query_of_all();
    if (!wp_export_plan_read(&plan, request, site, error) ||
        !wp_export_filters_read(&query, request, region_sets, watch, error) ||
        !wp_index_check_filter(version->index, query.filter, watch, error))
        return false;
    g_autoptr(WpVersion) namesake = plan.to == WP_TO_HIVE ? wp_catalog_pin(catalog, plan.table, NULL, NULL) : NULL;
    return !namesake ||
           wp_fail(error, WP_ERROR_CONFLICT,
                   "table: %s is a dataset's own table, which is never replaced: choose another name", plan.table);
}

static bool settle_patiently(const WpExportJob *task, const char *receipt, bool *committed, GError **error)
{
    const WpJob *job = task->job;
    g_auto(WpExportPlan) plan = {0};
    if (!wp_export_plan_read(&plan, json_object_get(job->order, "export"), task->site, error)) return false;
    const WpExport export = {task->site, &plan, job->ticket.job};
    WpRetry retry = {CATCH_UP_S};
    g_autoptr(GError) cause = NULL;
    while (!exporters[plan.to]->settle(&export, receipt, committed, &job->watch, &cause))
        if (!wp_retry_after(&retry, &cause, &job->watch, error)) return false;
    return true;
}

bool wp_export_catch_up(const WpExportJob *task, const char **version, GError **error)
{
    WpJob *job = task->job;
    const json_t *commit = json_object_get(job->order, "commit"), *counts = json_object_get(commit, "counts");
    const char *receipt = wp_json_text(commit, "receipt");
    bool committed = false;
    if (!settle_patiently(task, receipt, &committed, error))
        return wp_fail_within(error, "%s", receipt ? FATE_UNKNOWN : "");
    if (!committed) return true;
    wp_progress_restore_counts(&job->progress, counts);
    wp_bad_values_restore(&job->bad_values, json_object_get(commit, "bad_values"),
                          wp_json_integer(counts, "bad_values"));
    *version = wp_json_text(commit, "version");
    return true;
}

typedef struct {
    const WpExportJob *task;
    char *receipt;
} Commit;

static bool keep_receipt(void *context, const char *receipt, GError **error)
{
    Commit *commit = context;
    WpJob *job = commit->task->job;
    if (!wp_watch_check(&job->watch, error)) return false;
    wp_progress_begin(&job->progress, WP_STAGE_PUBLISH, 0);
    /* A copy, since other threads read the order. */
    g_autoptr(json_t) order = json_deep_copy(job->order), shown = wp_job_json(job);
    json_object_set_new(order, "commit",
                        json_pack("{s:s, s:s, s:O, s:O}", "receipt", receipt, "version", job->ticket.version, "counts",
                                  json_object_get(shown, "counts"), "bad_values",
                                  json_object_get(shown, "bad_values")));
    if (!wp_journal_write(commit->task->journal, order, shown, error)) return false;
    commit->receipt = g_strdup(receipt);
    return true;
}

/* A mapped segment outlives its file, so the export goes on when its version is replaced and removed. */
static bool hold_segments(WpVersion *version, const WpWatch *watch, GError **error)
{
    for (size_t part = 0; part < version->manifest->part_count; part++)
        if (!wp_index_segment(version->index, part, watch, error) || !wp_watch_check(watch, error)) return false;
    return true;
}

bool wp_export_run(const WpExportJob *task, WpVersion *version, GError **error)
{
    WpJob *job = task->job;
    json_t *request = json_object_get(job->order, "export");
    g_auto(WpExportPlan) plan = {0};
    g_auto(WpQuery) query = wp_query_of_all();
    if (!wp_export_plan_read(&plan, request, task->site, error) ||
        !wp_export_filters_read(&query, request, task->region_sets, &job->watch, error) ||
        !hold_segments(version, &job->watch, error))
        return false;
    Commit commit = {task};
    const WpExport export = {task->site, &plan,          job->ticket.job,  &job->watch,  version,
                             &query,     &job->progress, &job->bad_values, keep_receipt, &commit};
    g_autoptr(GError) cause = NULL, leftover = NULL;
    bool committed = exporters[plan.to]->write(&export, &cause);
    g_autofree char *receipt = commit.receipt;
    /* A cancellation or a lost reply can cross the commit, and the server has the last word. When the service is
     * stopping, the next start asks it. */
    const WpWatch aftermath = {job->watch.parent, .deadline_us = wp_seconds_from_now(AFTERMATH_S)};
    if (!committed && !exporters[plan.to]->settle(&export, receipt, &committed, &aftermath, &leftover) &&
        !wp_error_is(leftover, WP_ERROR_CANCELLED)) {
        g_warning("job %s may have left something beside the table %s: %s", job->ticket.job, plan.table,
                  leftover->message);
        if (receipt && !committed) g_prefix_error(&cause, FATE_UNKNOWN);
    }
    return committed || wp_fail_with(error, &cause);
}
