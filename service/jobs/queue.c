#include "jobs/queue.h"
#include "base/threads.h"
#include "jobs/export.h"
#include "jobs/import.h"
#include "jobs/journal.h"
#include "storage/versions.h"
#include <malloc.h>

enum { DEATHS_MAX = 10, WAIT_MS = 100, CANCEL_WAIT_S = 10, LOOK_S = 2 };

struct WpJobs {
    const WpSite *site;
    WpCatalog *catalog;
    WpRegionSets *region_sets;
    WpJournal *journal;
    WpPool *pool;
    WpWatch watch;
    pthread_mutex_t submitting; /* keeps the journal and `unfinished` in one order; taken before `mutex` */
    pthread_mutex_t mutex;      /* for what follows, and each job's state and error */
    pthread_cond_t changed;
    GQueue unfinished; /* of WpJob, the oldest first */
    WpJobTally ended;
};

typedef struct {
    WpJobs *jobs;
    WpJob *job;
} Task;

static WpJob *find(WpJobs *jobs, const char *id)
{
    for (GList *link = jobs->unfinished.head; link; link = link->next)
        if (g_str_equal(((WpJob *)link->data)->ticket.job, id)) return link->data;
    return NULL;
}

static bool write_one_table(const json_t *a, const json_t *b)
{
    return a && b && json_equal(json_object_get(a, "to"), json_object_get(b, "to")) &&
           json_equal(json_object_get(a, "table"), json_object_get(b, "table"));
}

/* Whether an earlier job still needs the dataset as it is or will be, or writes the same table. */
static bool is_behind(const WpJobs *jobs, const WpJob *job)
{
    for (GList *link = jobs->unfinished.head; link && link->data != job; link = link->next) {
        const WpJob *earlier = link->data;
        if (write_one_table(wp_job_export(earlier), wp_job_export(job))) return true;
        if (g_str_equal(earlier->ticket.dataset, job->ticket.dataset) && !earlier->pinned &&
            !(wp_job_export(earlier) && wp_job_export(job)))
            return true;
    }
    return false;
}

static WpJobTally tally(const WpJobs *jobs)
{
    WpJobTally counts = jobs->ended;
    for (GList *link = jobs->unfinished.head; link; link = link->next)
        counts.of[((WpJob *)link->data)->state]++;
    return counts;
}

/* Waits behind earlier jobs. To `start`, it also waits for a free slot, and takes it. */
static bool await_turn(WpJobs *jobs, WpJob *job, bool start, GError **error)
{
    WP_LOCKED(&jobs->mutex);
    while (is_behind(jobs, job) || (start && tally(jobs).of[WP_JOB_RUNNING] >= WP_JOBS_RUNNING_MAX)) {
        if (!wp_watch_check(&job->watch, error)) return false;
        wp_cond_wait_ms(&jobs->changed, &jobs->mutex, WAIT_MS);
    }
    if (start) job->state = WP_JOB_RUNNING;
    return true;
}

static bool record(WpJobs *jobs, const WpJob *job, GError **error)
{
    g_autoptr(json_t) json = wp_job_json(job);
    return wp_journal_write(jobs->journal, job->order, json, error);
}

/* The last unfinished import of the job's dataset, or NULL. The mutex is held. */
static const WpJob *last_import(const WpJobs *jobs, const WpJob *job)
{
    for (const GList *link = jobs->unfinished.tail; link; link = link->prev) {
        const WpJob *other = link->data;
        if (!wp_job_export(other) && g_str_equal(other->ticket.dataset, job->ticket.dataset)) return other;
    }
    return NULL;
}

/* The job checks again when it runs, so a store that is away need not refuse it now. */
static bool check_name(WpJobs *jobs, WpJob *job, GError **error)
{
    {
        WP_LOCKED(&jobs->mutex);
        const WpJob *earlier = last_import(jobs, job);
        if (earlier) return wp_job_check_name_after(job, earlier, error);
    }
    g_autoptr(GError) cause = NULL;
    const WpWatch brief = {&job->watch, .deadline_us = wp_seconds_from_now(LOOK_S)};
    return wp_job_check_name(job, jobs->site->store, &brief, &cause) || !wp_error_is(cause, WP_ERROR_CONFLICT) ||
           wp_fail_with(error, &cause);
}

/* The versions that are stored, being written or queued. After a restart, any other is from a later import. NULL if the
 * store is away. */
static json_t *list_earlier_versions(WpJobs *jobs, const WpJob *job)
{
    g_autoptr(json_t) earlier = json_array();
    pthread_mutex_lock(&jobs->mutex);
    for (const GList *link = jobs->unfinished.head; link && link->data != job; link = link->next)
        json_array_append_new(earlier, json_string(((WpJob *)link->data)->ticket.version));
    pthread_mutex_unlock(&jobs->mutex);
    g_auto(WpHistory) history = {0};
    const WpWatch brief = {&job->watch, .deadline_us = wp_seconds_from_now(LOOK_S)};
    if (!wp_history_read(jobs->site->store, job->ticket.dataset, &history, &brief, NULL)) return NULL;
    for (size_t i = 0; i < history.count; i++)
        json_array_append_new(earlier, json_string(history.entries[i].version));
    return g_steal_pointer(&earlier);
}

/* Another process may have published while the job waited for the lease, and that import came first. */
static bool record_start(WpJobs *jobs, const WpJob *job, GError **error)
{
    /* A copy, since other threads read the order. */
    g_autoptr(json_t) order = json_deep_copy(job->order), json = wp_job_json(job);
    json_object_del(order, "earlier");
    json_object_set_new(order, "earlier", list_earlier_versions(jobs, job));
    return wp_journal_write(jobs->journal, order, json, error);
}

/* Or a job that brings the process down would do so at every start. */
static bool check_deaths(const WpJob *job, GError **error)
{
    return wp_json_integer(job->order, "deaths") < DEATHS_MAX ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the service died %d times while it ran this job, which is the limit. If it ran out of memory, "
                   "lower --memory and send the job again",
                   DEATHS_MAX);
}

static bool run_import(WpJobs *jobs, WpJob *job, GError **error)
{
    const WpTicket *ticket = &job->ticket;
    if (!await_turn(jobs, job, false, error)) return false;
    g_autoptr(WpLease) lease = wp_lease_await(jobs->site->store, ticket->dataset, ticket->job, &job->watch, error);
    const WpImport import = wp_job_import(job, jobs->site);
    bool committed = false;
    if (!lease || (job->resumed && !wp_import_catch_up(&import, lease, json_object_get(job->order, "earlier"),
                                                       &committed, &job->watch, error)))
        return false;
    if (!committed &&
        !(check_deaths(job, error) && wp_job_open_source(job, error) && await_turn(jobs, job, true, error) &&
          record_start(jobs, job, error) && wp_job_run_import(job, jobs->site, lease, error)))
        return false;
    return wp_catalog_refresh(jobs->catalog, ticket->dataset, &jobs->watch, error);
}

static void pin(WpJobs *jobs, WpJob *job, const char *version)
{
    WP_LOCKED(&jobs->mutex);
    g_strlcpy(job->ticket.version, version, sizeof job->ticket.version);
    job->pinned = true;
    pthread_cond_broadcast(&jobs->changed);
}

static bool run_export(WpJobs *jobs, WpJob *job, GError **error)
{
    const WpExportJob task = {job, jobs->site, jobs->region_sets, jobs->journal};
    const char *written = NULL;
    if (job->resumed && !wp_export_catch_up(&task, &written, error)) return false;
    if (written) {
        pin(jobs, job, written);
        return true;
    }
    if (!check_deaths(job, error) || !await_turn(jobs, job, true, error) || !record(jobs, job, error) ||
        !wp_catalog_refresh(jobs->catalog, job->ticket.dataset, &job->watch, error))
        return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(jobs->catalog, job->ticket.dataset, NULL, error);
    if (!version) return false;
    pin(jobs, job, version->manifest->version);
    return wp_export_run(&task, version, error);
}

static void record_end(WpJobs *jobs, const WpJob *job)
{
    g_autoptr(json_t) json = wp_job_json(job);
    wp_journal_end(jobs->journal, job->order, json);
}

static bool may_be_unfinished(const WpWorkFolder *folder, void *journal)
{
    g_autoptr(json_t) unfinished = wp_journal_unfinished(journal, folder->id, NULL);
    return !unfinished || json_array_size(unfinished);
}

static void end(WpJobs *jobs, WpJob *job, const GError *error)
{
    /* Others see the job as it was until the journal has the outcome and its files are gone. */
    WpJob ended = {
        .ticket = job->ticket, .order = job->order, .progress = job->progress, .bad_values = job->bad_values};
    wp_job_end(&ended, error);
    const bool recorded = record(jobs, &ended, NULL);
    /* On a full disk, there may be room for the record only once the upload is gone. */
    wp_source_clear(&job->source);
    g_clear_pointer(&job->folder, wp_work_folder_remove);
    if (!recorded) record_end(jobs, &ended);
    wp_work_folders_tidy(jobs->site->work_root, may_be_unfinished, jobs->journal);
    g_message("job %s for %s: %s", job->ticket.job, job->ticket.dataset, error ? error->message : "done");
    g_free(ended.error);
    malloc_trim(0);
    WP_LOCKED(&jobs->mutex);
    jobs->ended.of[ended.state]++;
    g_queue_remove(&jobs->unfinished, job);
    pthread_cond_broadcast(&jobs->changed);
}

static void run_task(void *data)
{
    g_autofree Task *task = data;
    WpJobs *jobs = task->jobs;
    g_autoptr(WpJob) job = task->job;
    g_autoptr(GError) error = NULL;
    if ((wp_job_export(job) ? run_export : run_import)(jobs, job, &error) || !jobs->watch.cancelled ||
        job->watch.cancelled || json_object_get(job->order, "once")) {
        end(jobs, job, error);
        return;
    }
    wp_journal_requeue(jobs->journal, job->ticket.job, false);
    g_clear_pointer(&job->folder, wp_work_folder_leave);
    WP_LOCKED(&jobs->mutex);
    g_queue_remove(&jobs->unfinished, job);
}

static void enqueue(WpJobs *jobs, WpJob *job)
{
    WP_LOCKED(&jobs->mutex);
    g_queue_push_tail(&jobs->unfinished, job);
    if (!wp_pool_push(jobs->pool, g_memdup2(&(Task){jobs, job}, sizeof(Task)))) g_assert_not_reached();
}

/* Takes up a job or removes its leftovers, unless its process is alive. */
static bool adopt(WpJobs *jobs, const char *id, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WpWorkFolder *folder = wp_work_folder_take(jobs->site->work_root, id, &cause);
    if (!folder) return wp_error_is(cause, WP_ERROR_BUSY) || wp_fail_with(error, &cause);
    wp_journal_requeue(jobs->journal, id, true);
    g_autoptr(json_t) unfinished = wp_journal_unfinished(jobs->journal, id, error);
    json_t *order = json_object_get(json_array_get(unfinished, 0), "order");
    if (!order) {
        (unfinished ? wp_work_folder_remove : wp_work_folder_leave)(folder);
        return unfinished != NULL;
    }
    WpJob *job = wp_job_new(folder, order, &jobs->watch);
    job->watch.cancelled = json_object_get(order, "once") != NULL;
    enqueue(jobs, job);
    return true;
}

static bool recover(WpJobs *jobs, GError **error)
{
    g_autoptr(json_t) unfinished = wp_journal_unfinished(jobs->journal, NULL, error);
    if (!unfinished) return false;
    wp_work_folders_tidy(jobs->site->work_root, may_be_unfinished, jobs->journal);
    for (size_t i = 0; i < json_array_size(unfinished); i++)
        if (!adopt(jobs, wp_json_text(json_array_get(unfinished, i), "id"), error)) return false;
    return true;
}

WpJobs *wp_jobs_new(const WpSite *site, WpCatalog *catalog, WpRegionSets *region_sets, const char *journal_path,
                    GError **error)
{
    WpJournal *journal = wp_journal_open(journal_path, error);
    if (!journal) return NULL;
    g_autoptr(WpJobs) jobs = g_new(WpJobs, 1);
    *jobs = (WpJobs){site,
                     catalog,
                     region_sets,
                     journal,
                     wp_pool_new(run_task, WP_JOBS_UNFINISHED_MAX, UINT_MAX),
                     .submitting = PTHREAD_MUTEX_INITIALIZER,
                     .mutex = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    return recover(jobs, error) ? g_steal_pointer(&jobs) : NULL;
}

void wp_jobs_free(WpJobs *jobs)
{
    jobs->watch.cancelled = true;
    wp_pool_free(jobs->pool);
    wp_journal_close(jobs->journal);
    g_free(jobs);
}

bool wp_jobs_have_room(WpJobs *jobs, GError **error)
{
    WP_LOCKED(&jobs->mutex);
    return jobs->unfinished.length < WP_JOBS_UNFINISHED_MAX ||
           wp_fail(error, WP_ERROR_BUSY, "%d jobs are queued or running, which is the limit: send this one later",
                   WP_JOBS_UNFINISHED_MAX);
}

json_t *wp_jobs_submit(WpJobs *jobs, WpWorkFolder *folder, json_t *order, GError **error)
{
    g_autoptr(WpJob) job = wp_job_new(folder, order, &jobs->watch);
    WP_LOCKED(&jobs->submitting);
    if (!wp_jobs_have_room(jobs, error) || !wp_job_open_source(job, error) || !check_name(jobs, job, error))
        return NULL;
    if (!wp_job_export(job)) json_object_set_new(job->order, "earlier", list_earlier_versions(jobs, job));
    if (!record(jobs, job, error)) {
        /* A write that failed only in its last sync is there all the same. */
        wp_job_end(job, *error);
        record_end(jobs, job);
        return NULL;
    }
    json_t *json = wp_job_json(job);
    enqueue(jobs, g_steal_pointer(&job));
    return json;
}

/* The job while it is unfinished here, after waiting a moment for that to change if `wait` is set. */
static json_t *show_unfinished(WpJobs *jobs, const char *id, bool wait)
{
    WP_LOCKED(&jobs->mutex);
    if (wait) wp_cond_wait_ms(&jobs->changed, &jobs->mutex, WAIT_MS);
    const WpJob *job = find(jobs, id);
    return job ? wp_job_json(job) : NULL;
}

json_t *wp_jobs_get(WpJobs *jobs, const char *id, double wait_s, const WpWatch *watch, GError **error)
{
    const WpWatch patience = {watch, .deadline_us = wp_seconds_from_now(wait_s)};
    for (bool wait = false;; wait = true) {
        g_autoptr(json_t) job = show_unfinished(jobs, id, wait);
        if (!job) {
            g_autoptr(json_t) found = wp_journal_jobs(jobs->journal, id, error);
            if (!found) return NULL;
            job = json_incref(json_array_get(found, 0));
        }
        if (!job) wp_error_set(error, WP_ERROR_NOT_FOUND, "there is no job %.40s: GET /jobs lists them", id);
        if (!job || wp_job_json_ended(job) || wait_s == 0 || !wp_watch_check(&patience, NULL))
            return g_steal_pointer(&job);
    }
}

json_t *wp_jobs_list(WpJobs *jobs, GError **error)
{
    json_t *list = wp_journal_jobs(jobs->journal, NULL, error);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *fresher = show_unfinished(jobs, wp_json_text(json_array_get(list, i), "id"), false);
        if (fresher) json_array_set_new(list, i, fresher);
    }
    return list;
}

static bool signal_cancel(WpJobs *jobs, const char *id)
{
    WP_LOCKED(&jobs->mutex);
    WpJob *job = find(jobs, id);
    if (job) job->watch.cancelled = true;
    pthread_cond_broadcast(&jobs->changed);
    return job != NULL;
}

json_t *wp_jobs_cancel(WpJobs *jobs, const char *id, const WpWatch *watch, GError **error)
{
    const bool signalled = signal_cancel(jobs, id);
    g_autoptr(json_t) job = wp_jobs_get(jobs, id, signalled ? CANCEL_WAIT_S : 0, watch, error);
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

WpJobTally wp_jobs_tally(WpJobs *jobs)
{
    WP_LOCKED(&jobs->mutex);
    return tally(jobs);
}
