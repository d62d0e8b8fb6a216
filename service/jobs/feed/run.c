#include "jobs/feed/run.h"
#include "jobs/export.h"

static void forget_published(WpFeedRun *run)
{
    g_clear_pointer(&run->version, wp_version_unref);
    run->published = NULL;
}

static bool read_published(WpFeedRun *run, GError **error)
{
    forget_published(run);
    if (!wp_importer_read_state(run->settings->importer, run->feed->dataset, &run->version, run->deadline, error))
        return false;
    if (run->version) run->published = run->version->manifest;
    return true;
}

/* A checkpoint has the very rows of the state that it was made from. */
static bool has_rows_of(const WpManifest *manifest, const char *label)
{
    return label && (g_str_equal(label, manifest->label) ||
                     (!manifest->change && g_strcmp0(label, manifest->checkpoint_of) == 0));
}

bool wp_feed_run_job(WpFeedRun *run, WpWorkFolder *folder, WpJobSpec *spec, GError **error)
{
    if (!folder) return false;
    spec->depends_on_position = !wp_feed_position_equal(&spec->position, &(WpFeedPosition){0});
    wp_feed_position_update(&spec->from_position, wp_feed_position(run));
    g_autofree char *version = wp_job_queue_run(run->jobs, folder, spec, run->deadline, error);
    run->progressed |= version != NULL;
    return version && read_published(run, error);
}

static bool pull_server(WpFeedRun *run, GError **error)
{
    g_auto(WpJobSpec) spec = {0};
    return wp_feed_job_spec(run->feed, run->settings->importer, &spec, error) &&
           wp_feed_run_job(run, wp_work_folder_new(run->settings->work_root, error), &spec, error);
}

static json_t *submit_export(WpFeedRun *run, const json_t *asked, bool owns_table, GError **error)
{
    const WpJobQueueSettings *settings = run->settings;
    g_autoptr(json_t) request = json_deep_copy(asked);
    if (owns_table && !json_object_get(request, "mode")) json_object_set_new(request, "replace", json_true());
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_EXPORT};
    g_autoptr(WpVersion) version = wp_catalog_pin_fresh(settings->catalog, run->feed->dataset, run->deadline, error);
    if (!version || !wp_export_plan_read(&spec.export, request, settings->export_targets, error) ||
        !wp_export_check(&spec.export, version, settings->catalog, settings->regions, run->deadline, error) ||
        !wp_import_options_set(&spec.options, "dataset", run->feed->dataset, error))
        return NULL;
    WpWorkFolder *folder = wp_work_folder_new(settings->work_root, error);
    return folder ? wp_job_queue_submit(run->jobs, folder, &spec, error) : NULL;
}

/* The state's `exported` has the version that each export wrote last. */
static bool export_if_due(WpFeedRun *run, size_t number, GError **error)
{
    const json_t *asked = json_array_get(run->feed->exports, number);
    g_autofree char *name = g_strdup_printf("%zu", number);
    json_object_update_missing_new(run->state, json_pack("{s:{}, s:{}}", "exported", "tables"));
    json_t *exported = json_object_get(run->state, "exported");
    if (has_rows_of(run->published, wp_json_text(exported, name))) return true;
    json_t *tables = json_object_get(run->state, "tables");
    g_autofree char *table = g_strconcat(wp_json_text(asked, "to"), " ", wp_json_text(asked, "table"), NULL);
    g_autoptr(json_t) job = submit_export(run, asked, json_object_get(tables, table) != NULL, error);
    while (job && !wp_job_json_ended(job)) {
        g_autoptr(json_t) earlier = job;
        job = wp_deadline_check(run->deadline, error)
                  ? wp_job_queue_get(run->jobs, wp_json_text(earlier, "id"), 1, run->deadline, error)
                  : NULL;
    }
    if (job && wp_json_text(job, "version"))
        return json_object_set_new(exported, name, json_string(wp_json_text(job, "version"))) == 0 &&
               json_object_set_new(tables, table, json_true()) == 0;
    if (job)
        wp_error_set(error, WP_ERROR_BACKEND, "%s",
                     wp_json_text(job, "error") ? wp_json_text(job, "error") : "it was cancelled");
    return wp_fail_prefixed(error, "the export to %s: ", wp_json_text(asked, "table"));
}

bool wp_feed_run(WpFeedRun *run, GError **error)
{
    static bool (*const pulls[])(WpFeedRun *, GError **) = {wp_feed_pull_replication, wp_feed_pull_url,
                                                            wp_feed_pull_folder, pull_server};
    g_autoptr(GError) first = NULL;
    /* A source that fails may still have made a version, and one failing export must not hold up the others. */
    const bool pulled = read_published(run, &first) && pulls[run->feed->kind](run, &first);
    for (size_t i = 0;
         run->published && (pulled || !wp_error_is(first, WP_ERROR_GONE)) && i < json_array_size(run->feed->exports);
         i++) {
        g_autoptr(GError) cause = NULL;
        if (!export_if_due(run, i, &cause) && !first) first = g_steal_pointer(&cause);
    }
    forget_published(run);
    return !first || wp_fail_with(error, &first);
}
