/* A checkpoint holds the dataset's lease only to begin and to commit. The changes that came in between are copied to
 * the new version's log before that is published, so either version alone has them all. */
#include "jobs/checkpoint.h"

#include "catalog/tidy.h"
#include "jobs/reading.h"
#include "storage/lease.h"
#include "storage/publish.h"
#include "storage/store_sink.h"
#include "storage/versions.h"

#define CLEAN_UP_WAIT_S 1.0

/* One try at a checkpoint. A rollback or an import meanwhile makes it obsolete, and it is then repeated. */
typedef struct {
    WpNewVersion target;
    const WpImporter *importer;
    WpJob *job;
    char *version;
    WpVersion *from;
    bool is_obsolete;
} Try;

static void try_clear(Try *self)
{
    g_clear_pointer(&self->target.lease, wp_lease_release);
    g_clear_pointer(&self->from, wp_version_unref);
    g_free(self->version);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Try, try_clear)

static bool take_lease(Try *self, const WpDeadline *deadline, GError **error)
{
    if (!self->target.lease)
        self->target.lease =
            wp_lease_await(self->target.storage->store, self->job->dataset, self->job->id, deadline, error);
    return self->target.lease != NULL;
}

/* Lists the changes since the state that the try began with, or finds that it is obsolete. They live as long as that
 * state.
 */
static bool find_later_changes(Try *self, WpChanges *later, GError **error)
{
    const WpJob *job = self->job;
    const WpManifest *from = self->from->manifest;
    WpLog *log = self->from->base->log;
    g_auto(WpHistory) history = {0};
    if (!wp_history_read(self->target.storage->store, job->dataset, &history, &job->deadline, error)) return false;
    /* If its own lease has lapsed, the version was taken for abandoned. */
    const WpHistoryEntry *own = wp_history_find(&history, self->version);
    self->is_obsolete = !own || own->state != WP_VERSION_STARTED || !g_str_equal(history.current, from->version);
    g_autoptr(GError) cause = NULL;
    if (!self->is_obsolete && !wp_log_read(log, &job->deadline, &cause) && !wp_error_is(cause, WP_ERROR_GONE))
        return wp_fail_with(error, &cause);
    self->is_obsolete = self->is_obsolete || cause || !wp_log_trace(log, from->change, wp_log_end(log).head, later);
    return true;
}

static bool begin_commit(const WpNewVersion *target, GError **error)
{
    Try *self = (Try *)target;
    const WpDeadline *deadline = &self->job->deadline;
    WP_AUTO_VECTOR WpChanges later = {0};
    if (!take_lease(self, deadline, error) || !find_later_changes(self, &later, error)) return false;
    if (self->is_obsolete) return wp_fail(error, WP_ERROR_GONE, "%s was replaced or rolled back", target->dataset);
    g_autoptr(WpLog) log = wp_log_new(target->storage->store, target->dataset, target->version);
    return !later.count || wp_log_append(log, target->lease, &later, deadline, error);
}

static bool write_version(Try *self, GError **error)
{
    WpJob *job = self->job;
    /* An import that ends with a checkpoint keeps its own counts. */
    WpProgress unseen = {0}, *progress = job->spec.kind == WP_JOB_CHECKPOINT ? &job->progress : &unseen;
    wp_progress_forget_counts(progress);
    g_auto(WpJobSpec) spec = {0};
    g_auto(WpSource) nothing = {.fd = -1};
    if (!wp_job_spec_set_internal(&spec, WP_JOB_CHECKPOINT, job->dataset, error) ||
        !wp_source_open_bytes(&nothing, spec.source_name, (WpSpan){0}, error))
        return false;
    g_auto(WpJobReading) reading = {0};
    wp_job_reading_init_from_spec(&reading, self->importer, &spec, self->from, &job->deadline);
    WpIngest *ingest = &reading.ingest;
    ingest->source = &nothing;
    ingest->work_folder = job->folder->path;
    ingest->progress = progress;
    ingest->update.version = self->version;
    ingest->update.is_checkpoint = true;
    g_autoptr(WpPartSink) sink =
        wp_store_sink_new(&self->target, wp_budget_of(ingest->limits).waiting_parts, progress, &job->deadline);
    return wp_ingest(ingest, sink, error);
}

/* Returns whether the failure does not count, since the version was published or the try is obsolete. Without the
 * lease, the version is left to the next tidying. */
static bool clean_up(Try *self, const GError *cause)
{
    /* The files that it was reading go with a version that an import has replaced. */
    WP_AUTO_VECTOR WpChanges later = {0};
    if (!self->target.lease && wp_error_is_lost(cause)) find_later_changes(self, &later, NULL);
    const bool is_published =
        take_lease(self, &(WpDeadline){.at_us = wp_seconds_from_now(CLEAN_UP_WAIT_S)}, NULL) &&
        !wp_tidy_after_failure(self->target.storage, self->target.lease, self->target.dataset, self->version);
    return is_published ? wp_error_is(cause, WP_ERROR_CANCELLED) : self->is_obsolete;
}

static bool run_try(Try *self, GError **error)
{
    WpJob *job = self->job;
    if (!take_lease(self, &job->deadline, error) ||
        !wp_importer_read_state(self->importer, job->dataset, &self->from, &job->deadline, error))
        return false;
    if (!self->from) return wp_fail(error, WP_ERROR_GONE, "the dataset %s was removed", job->dataset);
    const bool is_needed = self->from->manifest->pending_changes;
    g_strlcpy(job->result, is_needed ? self->version : self->from->manifest->label, sizeof job->result);
    if (job->spec.kind == WP_JOB_CHECKPOINT) job->unchanged = !is_needed;
    if (!is_needed) return true;
    if (!wp_tidy_before_job(self->target.storage, self->target.lease, job->dataset, self->version, &job->deadline,
                            error))
        return false;
    g_clear_pointer(&self->target.lease, wp_lease_release);
    g_autoptr(GError) cause = NULL;
    return write_version(self, &cause) || clean_up(self, cause) || wp_fail_with(error, &cause);
}

static WpLease *await_other_checkpoint(WpStore *store, const WpJob *job, GError **error)
{
    g_autofree char *name = wp_checkpoint_lease_name(job->dataset);
    if (job->spec.kind != WP_JOB_CHECKPOINT || !job->is_synchronous)
        return wp_lease_await(store, name, job->id, &job->deadline, error);
    WpLease *lease = store->lease(store, name, job->id, &job->deadline, error);
    if (error && wp_error_is(*error, WP_ERROR_BUSY)) (*error)->code = WP_ERROR_GONE;
    return lease;
}

bool wp_checkpoint_run(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks, GError **error)
{
    g_autoptr(WpLease) only_one = await_other_checkpoint(importer->storage->store, job, error);
    if (!only_one || (job->spec.kind == WP_JOB_CHECKPOINT && !callbacks->starting(callbacks->context, job, error)))
        return false;
    for (;;) {
        g_auto(Try) try = {.importer = importer, .job = job, .version = wp_id_new()};
        try.target = (WpNewVersion){.storage = importer->storage,
                                    .dataset = job->dataset,
                                    .version = try.version,
                                    .begin_commit = begin_commit};
        if (!run_try(&try, error)) return false;
        if (!try.is_obsolete) return callbacks->published(callbacks->context, job, error);
    }
}
