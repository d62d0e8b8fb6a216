#include "jobs/queue.h"
#include "base/threads.h"
#include "jobs/export.h"
#include "jobs/journal.h"
#include "jobs/record.h"
#include "storage/versions.h"
#include <malloc.h>

enum { DEATHS_MAX = 10, WAIT_MS = 100, CANCEL_WAIT_S = 10, STORE_CHECK_S = 2 };

struct WpJobQueue {
    WpJobQueueSettings settings;
    WpJournal *journal;
    WpThreadPool *pool;
    WpDeadline deadline;
    pthread_mutex_t submitting; /* keeps the journal and `unfinished` in one order; taken before `mutex` */
    pthread_mutex_t mutex;      /* for what follows, and each job's state and error */
    pthread_cond_t changed;
    GQueue unfinished; /* of WpJob, the oldest first */
    WpJobCounts ended;
    uint64_t last_number;
};

typedef struct {
    WpJobQueue *jobs;
    WpJob *job;
} Task;

static WpJob *find(WpJobQueue *jobs, const char *id)
{
    for (GList *link = jobs->unfinished.head; link; link = link->next)
        if (g_str_equal(((WpJob *)link->data)->id, id)) return link->data;
    return NULL;
}

/* The mutex is held. */
static void add_unfinished(WpJobQueue *jobs, WpJob *job)
{
    job->number = ++jobs->last_number;
    g_queue_push_tail(&jobs->unfinished, job);
}

static bool write_one_table(const WpJob *a, const WpJob *b)
{
    return a->spec.export.to == b->spec.export.to && g_strcmp0(a->spec.export.table, b->spec.export.table) == 0;
}

/* Whether an earlier job still needs the dataset as it is or will be, or writes the same table. */
static bool is_behind(const WpJobQueue *jobs, const WpJob *job)
{
    for (GList *link = jobs->unfinished.head; link && link->data != job; link = link->next) {
        const WpJob *earlier = link->data;
        if (wp_job_is_export(earlier) && wp_job_is_export(job)
                ? write_one_table(earlier, job)
                : g_str_equal(earlier->dataset, job->dataset) && !earlier->pinned)
            return true;
    }
    return false;
}

static WpJobCounts count_jobs(const WpJobQueue *jobs)
{
    WpJobCounts counts = jobs->ended;
    for (GList *link = jobs->unfinished.head; link; link = link->next)
        counts.of[((WpJob *)link->data)->state]++;
    return counts;
}

static bool is_checkpoint(const WpJob *job)
{
    return job->spec.kind == WP_JOB_CHECKPOINT;
}

/* Checkpoints have slots of their own, so that a long one holds up no update. */
static bool has_free_slot(const WpJobQueue *jobs, const WpJob *job)
{
    unsigned taken = 0;
    for (const GList *link = jobs->unfinished.head; link; link = link->next) {
        const WpJob *other = link->data;
        taken += other->state == WP_JOB_RUNNING && is_checkpoint(other) == is_checkpoint(job);
    }
    return taken < WP_JOBS_RUNNING_MAX;
}

/* Waits behind earlier jobs. To `start`, it also waits for a free slot, and takes it. */
static bool await_turn(WpJobQueue *jobs, WpJob *job, bool start, GError **error)
{
    WP_LOCKED(&jobs->mutex);
    while (is_behind(jobs, job) || (start && !has_free_slot(jobs, job))) {
        if (!wp_deadline_check(&job->deadline, error)) return false;
        wp_cond_wait_ms(&jobs->changed, &jobs->mutex, WAIT_MS);
    }
    if (start) job->state = WP_JOB_RUNNING;
    return true;
}

/* The last unfinished import of the job's dataset, or NULL. The mutex is held. */
static const WpJob *last_import(const WpJobQueue *jobs, const WpJob *job)
{
    for (const GList *link = jobs->unfinished.tail; link; link = link->prev) {
        const WpJob *other = link->data;
        if (!wp_job_is_export(other) && !wp_job_spec_is_update(&other->spec) &&
            g_str_equal(other->dataset, job->dataset))
            return other;
    }
    return NULL;
}

/* The job checks again when it runs, so a store that is away need not refuse it now. */
static bool check_name(WpJobQueue *jobs, WpJob *job, GError **error)
{
    {
        WP_LOCKED(&jobs->mutex);
        const WpJob *earlier = last_import(jobs, job);
        if (earlier) return wp_import_check_name_after(job, earlier, error);
    }
    g_autoptr(GError) cause = NULL;
    const WpDeadline brief = {.parent = &job->deadline, .at_us = wp_seconds_from_now(STORE_CHECK_S)};
    return wp_import_check_name(job, jobs->settings.importer->storage->store, &brief, &cause) ||
           !wp_error_is(cause, WP_ERROR_CONFLICT) || wp_fail_with(error, &cause);
}

/* The versions that are stored, being written or queued. After a restart, any other is from a later import. NULL if the
 * store is away. */
static GStrv list_earlier_versions(WpJobQueue *jobs, const WpJob *job)
{
    g_autoptr(GStrvBuilder) earlier = g_strv_builder_new();
    pthread_mutex_lock(&jobs->mutex);
    for (const GList *link = jobs->unfinished.head; link && link->data != job; link = link->next)
        g_strv_builder_add(earlier, ((WpJob *)link->data)->version);
    pthread_mutex_unlock(&jobs->mutex);
    g_auto(WpHistory) history = {0};
    const WpDeadline brief = {.parent = &job->deadline, .at_us = wp_seconds_from_now(STORE_CHECK_S)};
    if (!wp_history_read(jobs->settings.importer->storage->store, job->dataset, &history, &brief, NULL)) return NULL;
    for (size_t i = 0; i < history.count; i++)
        g_strv_builder_add(earlier, history.entries[i].version);
    return g_strv_builder_end(earlier);
}

/* Without a limit, a job that brings the process down would do so at every start. */
static bool check_deaths(const WpJob *job, GError **error)
{
    return job->deaths < DEATHS_MAX ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the service died %d times while it ran this job, which is the limit. If it ran out of memory, "
                   "lower --memory and send the job again",
                   DEATHS_MAX);
}

static bool start_import(void *context, WpJob *job, GError **error)
{
    WpJobQueue *jobs = context;
    if (!check_deaths(job, error) || !await_turn(jobs, job, true, error)) return false;
    if (job->is_synchronous) return true;
    /* Another process may have published while the job waited for the lease, and that import came first. */
    g_strfreev(job->earlier);
    job->earlier = list_earlier_versions(jobs, job);
    return wp_journal_write(jobs->journal, job, error);
}

static bool serve_version(void *context, WpJob *job, GError **error)
{
    WpJobQueue *jobs = context;
    return wp_catalog_refresh(jobs->settings.catalog, job->dataset, &jobs->deadline, error);
}

static bool run_import(WpJobQueue *jobs, WpJob *job, GError **error)
{
    if (job->load_error) return wp_fail_with(error, &job->load_error);
    return await_turn(jobs, job, false, error) &&
           wp_import_run(jobs->settings.importer, job,
                         &(WpImportCallbacks){.starting = start_import, .published = serve_version, .context = jobs},
                         error);
}

static void pin(WpJobQueue *jobs, WpJob *job, const char *version)
{
    WP_LOCKED(&jobs->mutex);
    g_strlcpy(job->result, version, sizeof job->result);
    job->pinned = true;
    pthread_cond_broadcast(&jobs->changed);
}

static bool run_export(WpJobQueue *jobs, WpJob *job, GError **error)
{
    const WpExportJob task = {.job = job,
                              .targets = jobs->settings.export_targets,
                              .regions = jobs->settings.regions,
                              .journal = jobs->journal};
    bool committed = false;
    if (job->resumed && !wp_export_recover(&task, &committed, error)) return false;
    if (committed) return true;
    if (!check_deaths(job, error) || !await_turn(jobs, job, true, error) ||
        !wp_journal_write(jobs->journal, job, error))
        return false;
    g_autoptr(WpVersion) version = wp_catalog_pin_fresh(jobs->settings.catalog, job->dataset, &job->deadline, error);
    if (!version) return false;
    pin(jobs, job, version->manifest->label);
    return wp_export_run(&task, version, error);
}

static bool may_be_unfinished(const WpWorkFolder *folder, void *journal)
{
    g_autoptr(json_t) unfinished = wp_journal_unfinished(journal, folder->id, NULL);
    return !unfinished || json_array_size(unfinished);
}

/* Checkpoints that start by themselves, and feeds that find nothing new, would soon push every other job out of the
 * journal. */
static bool is_worth_listing(const WpJob *job, const GError *error)
{
    if (is_checkpoint(job) && job->is_synchronous)
        return error && !wp_error_is(error, WP_ERROR_GONE) && !wp_error_is(error, WP_ERROR_CANCELLED);
    return !job->spec.feed || (error ? !wp_error_is(error, WP_ERROR_GONE) : !job->unchanged);
}

static void end(WpJobQueue *jobs, WpJob *job, const GError *error)
{
    /* Others see the job as it was until the journal has the outcome and its files are gone. */
    WpJob ended = {.spec = job->spec,
                   .progress = job->progress,
                   .bad_values = job->bad_values,
                   .preview = job->preview,
                   .unchanged = job->unchanged};
    memcpy(ended.id, job->id, sizeof ended.id);
    memcpy(ended.dataset, job->dataset, sizeof ended.dataset);
    memcpy(ended.version, job->version, sizeof ended.version);
    memcpy(ended.result, job->result, sizeof ended.result);
    wp_job_end(&ended, error);
    const bool is_listed = is_worth_listing(job, error);
    const bool recorded = !is_listed || wp_journal_write(jobs->journal, &ended, NULL);
    /* On a full disk, there may be room for the record only once the upload is gone. */
    wp_source_clear(&job->source);
    g_clear_pointer(&job->folder, wp_work_folder_remove);
    if (!recorded) wp_journal_end(jobs->journal, &ended);
    wp_work_folders_tidy(jobs->settings.work_root, may_be_unfinished, jobs->journal);
    if (is_listed) g_message("job %s for %s: %s", job->id, job->dataset, error ? error->message : "done");
    g_free(ended.error);
    malloc_trim(0);
    WP_LOCKED(&jobs->mutex);
    jobs->ended.of[ended.state] += is_listed;
    g_queue_remove(&jobs->unfinished, job);
    pthread_cond_broadcast(&jobs->changed);
}

static void run_task(void *data)
{
    g_autofree Task *task = data;
    WpJobQueue *jobs = task->jobs;
    g_autoptr(WpJob) job = task->job;
    g_autoptr(GError) error = NULL;
    if ((wp_job_is_export(job) ? run_export : run_import)(jobs, job, &error) || !jobs->deadline.cancelled ||
        job->deadline.cancelled || job->spec.from_command_line) {
        end(jobs, job, error);
        return;
    }
    wp_journal_requeue(jobs->journal, job->id, false);
    g_clear_pointer(&job->folder, wp_work_folder_release);
    WP_LOCKED(&jobs->mutex);
    g_queue_remove(&jobs->unfinished, job);
}

static void enqueue(WpJobQueue *jobs, WpJob *job)
{
    WP_LOCKED(&jobs->mutex);
    add_unfinished(jobs, job);
    if (!wp_thread_pool_push(jobs->pool, g_memdup2(&(Task){.jobs = jobs, .job = job}, sizeof(Task))))
        g_assert_not_reached();
}

/* Takes up a job or removes its leftovers, unless its process is alive. */
static bool adopt(WpJobQueue *jobs, const char *id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WpWorkFolder *folder = wp_work_folder_take(jobs->settings.work_root, id, &cause);
    if (!folder) return wp_error_is(cause, WP_ERROR_BUSY) || wp_fail_with(error, &cause);
    wp_journal_requeue(jobs->journal, id, true);
    g_autoptr(json_t) unfinished = wp_journal_unfinished(jobs->journal, id, error);
    json_t *record = json_object_get(json_array_get(unfinished, 0), "record");
    if (!record) {
        (unfinished ? wp_work_folder_remove : wp_work_folder_release)(folder);
        return unfinished != NULL;
    }
    WpJob *job = wp_job_from_record(folder, record, jobs->settings.export_targets, &jobs->deadline);
    job->deadline.cancelled = job->spec.from_command_line;
    enqueue(jobs, job);
    return true;
}

static bool recover(WpJobQueue *jobs, GError **error)
{
    g_autoptr(json_t) unfinished = wp_journal_unfinished(jobs->journal, NULL, error);
    if (!unfinished) return false;
    wp_work_folders_tidy(jobs->settings.work_root, may_be_unfinished, jobs->journal);
    for (size_t i = 0; i < json_array_size(unfinished); i++)
        if (!adopt(jobs, wp_json_text(json_array_get(unfinished, i), "id"), error)) return false;
    return true;
}

WpJobQueue *wp_job_queue_new(const WpJobQueueSettings *settings, const char *journal_path, GError **error)
{
    WpJournal *journal = wp_journal_open(journal_path, error);
    if (!journal) return NULL;
    g_autoptr(WpJobQueue) jobs = g_new(WpJobQueue, 1);
    *jobs = (WpJobQueue){.settings = *settings,
                         .journal = journal,
                         .pool = wp_thread_pool_new(run_task, WP_JOBS_UNFINISHED_MAX, UINT_MAX),
                         .submitting = PTHREAD_MUTEX_INITIALIZER,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    return recover(jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

void wp_job_queue_free(WpJobQueue *jobs)
{
    jobs->deadline.cancelled = true;
    wp_thread_pool_free(jobs->pool);
    wp_journal_close(jobs->journal);
    g_free(jobs);
}

bool wp_job_queue_check_room(WpJobQueue *jobs, GError **error)
{
    WP_LOCKED(&jobs->mutex);
    return jobs->unfinished.length < WP_JOBS_UNFINISHED_MAX ||
           wp_fail(error, WP_ERROR_BUSY, "%d jobs are queued or running, which is the limit: send this one later",
                   WP_JOBS_UNFINISHED_MAX);
}

json_t *wp_job_queue_submit(WpJobQueue *jobs, WpWorkFolder *folder, WpJobSpec *spec, GError **error)
{
    g_autoptr(WpJob) job = wp_job_new(folder, spec, &jobs->deadline);
    WP_LOCKED(&jobs->submitting);
    if (!wp_job_queue_check_room(jobs, error) || !wp_job_open_source(job, error) || !check_name(jobs, job, error))
        return NULL;
    if (!wp_job_is_export(job)) job->earlier = list_earlier_versions(jobs, job);
    if (!wp_journal_write(jobs->journal, job, error)) {
        /* A write that failed only in its last sync is there all the same. */
        wp_job_end(job, *error);
        wp_journal_end(jobs->journal, job);
        return NULL;
    }
    json_t *json = wp_job_json(job);
    enqueue(jobs, g_steal_pointer(&job));
    return json;
}

char *wp_job_queue_run(WpJobQueue *jobs, WpWorkFolder *folder, WpJobSpec *spec, const WpDeadline *deadline,
                       GError **error)
{
    g_autoptr(WpJob) job = wp_job_new(folder, spec, deadline);
    job->is_synchronous = true;
    pthread_mutex_lock(&jobs->mutex);
    add_unfinished(jobs, job);
    pthread_mutex_unlock(&jobs->mutex);
    g_autoptr(GError) cause = NULL;
    const bool done = run_import(jobs, job, &cause);
    end(jobs, job, cause);
    return done || wp_fail_with(error, &cause) ? g_strdup(wp_job_result(job)) : NULL;
}

bool wp_job_queue_await_dataset(WpJobQueue *jobs, const char *dataset, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&jobs->mutex);
    const uint64_t last = jobs->last_number;
    for (const GList *link = jobs->unfinished.head; link;) {
        const WpJob *job = link->data;
        link = link->next;
        if (job->number > last || job->pinned || !g_str_equal(job->dataset, dataset)) continue;
        if (!wp_deadline_check(deadline, error)) return false;
        wp_cond_wait_ms(&jobs->changed, &jobs->mutex, WAIT_MS);
        link = jobs->unfinished.head;
    }
    return true;
}

void wp_job_queue_cancel_checkpoints(WpJobQueue *jobs, const char *dataset)
{
    WP_LOCKED(&jobs->mutex);
    for (const GList *link = jobs->unfinished.head; link; link = link->next) {
        WpJob *job = link->data;
        if (is_checkpoint(job) && g_str_equal(job->dataset, dataset)) job->deadline.cancelled = true;
    }
}

/* The job while it is unfinished here, after waiting a moment for that to change if `wait` is set. */
static json_t *show_unfinished(WpJobQueue *jobs, const char *id, bool wait)
{
    WP_LOCKED(&jobs->mutex);
    if (wait) wp_cond_wait_ms(&jobs->changed, &jobs->mutex, WAIT_MS);
    const WpJob *job = find(jobs, id);
    return job ? wp_job_json(job) : NULL;
}

json_t *wp_job_queue_get(WpJobQueue *jobs, const char *id, double wait_s, const WpDeadline *deadline, GError **error)
{
    const WpDeadline time_limit = {.parent = deadline, .at_us = wp_seconds_from_now(wait_s)};
    for (bool wait = false;; wait = true) {
        g_autoptr(json_t) job = show_unfinished(jobs, id, wait);
        if (!job) {
            g_autoptr(json_t) found = wp_journal_jobs(jobs->journal, id, error);
            if (!found) return NULL;
            job = json_incref(json_array_get(found, 0));
        }
        if (!job) wp_error_set(error, WP_ERROR_NOT_FOUND, "there is no job %.40s: GET /jobs lists them", id);
        if (!job || wp_job_json_ended(job) || wait_s == 0 || !wp_deadline_check(&time_limit, NULL))
            return g_steal_pointer(&job);
    }
}

json_t *wp_job_queue_list(WpJobQueue *jobs, GError **error)
{
    json_t *list = wp_journal_jobs(jobs->journal, NULL, error);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *fresher = show_unfinished(jobs, wp_json_text(json_array_get(list, i), "id"), false);
        if (fresher) json_array_set_new(list, i, fresher);
    }
    return list;
}

static bool signal_cancel(WpJobQueue *jobs, const char *id)
{
    WP_LOCKED(&jobs->mutex);
    WpJob *job = find(jobs, id);
    if (job) job->deadline.cancelled = true;
    pthread_cond_broadcast(&jobs->changed);
    return job != NULL;
}

json_t *wp_job_queue_cancel(WpJobQueue *jobs, const char *id, const WpDeadline *deadline, GError **error)
{
    const bool signalled = signal_cancel(jobs, id);
    g_autoptr(json_t) job = wp_job_queue_get(jobs, id, signalled ? CANCEL_WAIT_S : 0, deadline, error);
    if (!job) return NULL;
    const char *state = wp_json_text(job, "state");
    if (wp_job_json_ended(job) && !g_str_equal(state, "cancelled"))
        wp_error_set(error, WP_ERROR_CONFLICT, "job %s had already ended as %s", id, state);
    else if (!wp_job_json_ended(job) && !signalled)
        wp_error_set(error, WP_ERROR_CONFLICT, "job %s belongs to another process: cancel it there", id);
    else
        return g_steal_pointer(&job);
    return NULL;
}

WpJobCounts wp_job_queue_counts(WpJobQueue *jobs)
{
    WP_LOCKED(&jobs->mutex);
    return count_jobs(jobs);
}
