#include "jobs/checkpointer.h"

#include "base/threads.h"

/* Waiting ten times as long as a rewrite takes leaves nine tenths of the time to queries. */
enum { POLL_MS = 1000, WAIT_MIN_S = 10, WAITS_PER_REWRITE = 10, BACK_OFF_MAX_S = 900 };

/* What is known of one dataset's changes. While it `runs`, only that thread uses the rest. */
typedef struct {
    WpCheckpointer *owner;
    char dataset[WP_NAME_MAX + 1];
    char version[WP_ID_MAX + 1]; /* that was last seen with pending changes, or empty */
    int64_t since_us, retry_at_us;
    int back_off_s;
    atomic_bool runs;
} Schedule;

struct WpCheckpointer {
    WpJobQueueSettings settings;
    WpJobQueue *jobs;
    WpDeadline deadline;
    WpThreadPool *pool;
    pthread_t thread;
    GHashTable *schedules; /* by dataset */
};

static void run_checkpoint(void *task)
{
    Schedule *schedule = task;
    WpCheckpointer *self = schedule->owner;
    g_autoptr(GError) error = NULL;
    g_auto(WpJobSpec) spec = {0};
    WpWorkFolder *folder = wp_job_spec_set_internal(&spec, WP_JOB_CHECKPOINT, schedule->dataset, &error)
                               ? wp_work_folder_new(self->settings.work_root, &error)
                               : NULL;
    if (folder)
        g_free(wp_job_queue_run(self->jobs, folder, &spec, &self->deadline, &error));
    else
        g_warning("cannot begin a checkpoint of %s: %s", schedule->dataset, error->message);
    const bool has_failed = error && !wp_error_is(error, WP_ERROR_GONE);
    schedule->back_off_s = has_failed ? CLAMP(2 * schedule->back_off_s, WAIT_MIN_S, BACK_OFF_MAX_S) : 0;
    schedule->retry_at_us = wp_seconds_from_now(schedule->back_off_s);
    schedule->runs = false;
}

static bool is_due(const WpImporter *importer, Schedule *schedule, const WpVersion *state)
{
    const WpManifest *manifest = state->manifest;
    const int64_t now_us = wp_now_us();
    if (!manifest->pending_changes || !g_str_equal(schedule->version, manifest->version)) schedule->since_us = now_us;
    g_strlcpy(schedule->version, manifest->pending_changes ? manifest->version : "", sizeof schedule->version);
    if (!manifest->pending_changes || now_us < schedule->retry_at_us) return false;
    const double waited_s = (double)(now_us - schedule->since_us) / G_USEC_PER_SEC,
                 rewrite_s = (double)wp_json_integer(manifest->json, "writing_ms") / 1000;
    return waited_s >= MAX(WAIT_MIN_S, WAITS_PER_REWRITE * rewrite_s) || !wp_importer_may_log(importer, state) ||
           wp_log_end(state->base->log).size >= wp_importer_log_limit(importer);
}

static void look_at(WpCheckpointer *self, const WpVersion *state)
{
    Schedule *schedule = g_hash_table_lookup(self->schedules, state->manifest->dataset);
    if (!schedule) {
        schedule = g_new0(Schedule, 1);
        schedule->owner = self;
        g_strlcpy(schedule->dataset, state->manifest->dataset, sizeof schedule->dataset);
        g_hash_table_insert(self->schedules, schedule->dataset, schedule);
    }
    if (schedule->runs || !is_due(self->settings.importer, schedule, state)) return;
    schedule->runs = true;
    if (!wp_thread_pool_push(self->pool, schedule)) g_assert_not_reached();
}

static void *keep_looking(void *data)
{
    WpCheckpointer *self = data;
    do {
        g_autoptr(GPtrArray) states = wp_catalog_pin_all(self->settings.catalog, WP_READS_ALL);
        for (unsigned i = 0; i < states->len; i++)
            look_at(self, states->pdata[i]);
    } while (wp_pause(&self->deadline, POLL_MS));
    return NULL;
}

WpCheckpointer *wp_checkpointer_new(const WpJobQueueSettings *settings, WpJobQueue *jobs)
{
    WpCheckpointer *self = g_new(WpCheckpointer, 1);
    /* One that waits behind its dataset's jobs holds a thread, so there are more threads than can run. */
    *self = (WpCheckpointer){.settings = *settings,
                             .jobs = jobs,
                             .pool = wp_thread_pool_new(run_checkpoint, 4 * WP_JOBS_RUNNING_MAX, UINT_MAX),
                             .schedules = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    self->thread = wp_thread_start(keep_looking, self);
    return self;
}

void wp_checkpointer_free(WpCheckpointer *self)
{
    wp_stop_pausing(&self->deadline);
    pthread_join(self->thread, NULL);
    wp_thread_pool_free(self->pool);
    g_hash_table_unref(self->schedules);
    g_free(self);
}
