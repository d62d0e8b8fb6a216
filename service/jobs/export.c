#include "jobs/export.h"
#include "base/retry.h"
#include "catalog/bind.h"
#include "export/export.h"
#include "export/filters.h"

#define CLEAN_UP_S 60.0
#define RECOVERY_S 300.0 /* after a reboot, the other server may be slower to start */
#define FATE_UNKNOWN "it is not known whether the table was written: "

static const WpExporter *const exporters[WP_TO_END] = {&wp_hive_exporter, &wp_postgresql_exporter, &wp_hbase_exporter};

static bool check_lasting_ids(const WpExportPlan *plan, const WpManifest *manifest, GError **error)
{
    return plan->mode < WP_MODE_UPDATE || manifest->keyed || !wp_manifest_is_table(manifest) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "mode: the ids of %s are only the numbers of its rows, so this could overwrite the wrong ones. "
                   "Import it with key=COLUMN, or export with replace",
                   manifest->dataset);
}

/* Fills in the query of the rows to export. */
static bool build_query(const WpExportPlan *plan, WpVersion *version, WpRegionSource *regions, WpQuery *query,
                        const WpDeadline *deadline, GError **error)
{
    return check_lasting_ids(plan, version->manifest, error) &&
           wp_export_filters_apply(&plan->filters, query, regions, deadline, error) &&
           wp_version_bind_query(version, query, deadline, error);
}

bool wp_export_check(const WpExportPlan *plan, WpVersion *version, WpCatalog *catalog, WpRegionSource *regions,
                     const WpDeadline *deadline, GError **error)
{
    g_auto(WpQuery) query = wp_query_of_all();
    if (!build_query(plan, version, regions, &query, deadline, error)) return false;
    g_autoptr(WpVersion) namesake =
        plan->to == WP_TO_HIVE ? wp_catalog_pin(catalog, WP_READS_ALL, plan->table, NULL) : NULL;
    return !namesake ||
           wp_fail(error, WP_ERROR_CONFLICT,
                   "table: %s is a dataset's own table, which is never replaced: choose another name", plan->table);
}

static bool recover_with_retries(const WpExportJob *task, bool *committed, GError **error)
{
    WpJob *job = task->job;
    if (job->load_error) return wp_fail_with(error, &job->load_error);
    const WpExport export = {.targets = task->targets, .plan = &job->spec.export, .job = job->id};
    WpRetry retry = {.retry_s = RECOVERY_S};
    g_autoptr(GError) cause = NULL;
    while (!exporters[export.plan->to]->recover(&export, job->commit_token, committed, &job->deadline, &cause))
        if (!wp_retry_after(&retry, &cause, &job->deadline, error)) return false;
    return true;
}

bool wp_export_recover(const WpExportJob *task, bool *committed, GError **error)
{
    WpJob *job = task->job;
    const bool recovered = recover_with_retries(task, committed, error);
    if (recovered && *committed) return true;
    if (!recovered && job->commit_token) g_prefix_error(error, FATE_UNKNOWN);
    if (recovered) g_clear_pointer(&job->commit_token, g_free);
    wp_progress_forget_counts(&job->progress);
    job->bad_values.count = 0;
    return recovered;
}

static bool keep_commit_token(void *context, const char *commit_token, GError **error)
{
    const WpExportJob *task = context;
    WpJob *job = task->job;
    if (!wp_deadline_check(&job->deadline, error)) return false;
    wp_progress_begin(&job->progress, WP_STAGE_PUBLISH, 0);
    job->commit_token = g_strdup(commit_token);
    if (!wp_journal_write(task->journal, job, error)) g_clear_pointer(&job->commit_token, g_free);
    return job->commit_token != NULL;
}

/* A mapped segment outlives its file, so the export goes on when its version is replaced and removed. */
static bool hold_segments(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    return wp_index_visit(index, 1, NULL, NULL, deadline, error);
}

bool wp_export_run(const WpExportJob *task, WpVersion *version, GError **error)
{
    WpJob *job = task->job;
    const WpExportPlan *plan = &job->spec.export;
    g_auto(WpQuery) query = wp_query_of_all();
    if (!build_query(plan, version, task->regions, &query, &job->deadline, error) ||
        !hold_segments(version->indexes[query.layer], &job->deadline, error))
        return false;
    const WpExport export = {.targets = task->targets,
                             .plan = plan,
                             .job = job->id,
                             .deadline = &job->deadline,
                             .version = version,
                             .query = &query,
                             .progress = &job->progress,
                             .bad_values = &job->bad_values,
                             .keep_commit_token = keep_commit_token,
                             .context = (void *)task};
    g_autoptr(GError) cause = NULL, leftover = NULL;
    bool committed = exporters[plan->to]->write(&export, &cause);
    /* A cancellation or a lost reply can cross the commit, so the server is asked whether it took place. When the
     * service is stopping, the next start asks it. */
    const WpDeadline clean_up = {.parent = job->deadline.parent, .at_us = wp_seconds_from_now(CLEAN_UP_S)};
    if (!committed && !exporters[plan->to]->recover(&export, job->commit_token, &committed, &clean_up, &leftover) &&
        !wp_error_is(leftover, WP_ERROR_CANCELLED)) {
        g_warning("job %s may have left something beside the table %s: %s", job->id, plan->table, leftover->message);
        if (job->commit_token && !committed) g_prefix_error(&cause, FATE_UNKNOWN);
    }
    return committed || wp_fail_with(error, &cause);
}
