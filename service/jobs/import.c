#include "jobs/import.h"

#include "catalog/tidy.h"
#include "cluster/redis/sink.h"
#include "cluster/redis/tsv.h"
#include "jobs/checkpoint.h"
#include "jobs/fetch.h"
#include "jobs/reading.h"
#include "jobs/recover.h"
#include "jobs/unchanged.h"
#include "storage/feed_files.h"
#include "storage/lease.h"
#include "storage/publish.h"
#include "storage/replace.h"
#include "storage/store_sink.h"
#include "storage/visibility.h"

/* The name that the source of the replaced dataset must have had. */
static const char *claimed_name(const WpJob *job)
{
    return job->spec.name_origin == WP_NAME_DEFAULT ? NULL : job->spec.source_name;
}

bool wp_import_check_name(const WpJob *job, WpStore *store, const WpDeadline *deadline, GError **error)
{
    return job->spec.name_origin == WP_NAME_GIVEN || job->spec.options.dry_run || wp_job_spec_is_update(&job->spec) ||
           wp_replace_check_name(store, job->dataset, claimed_name(job), deadline, error);
}

bool wp_import_check_name_after(const WpJob *job, const WpJob *earlier, GError **error)
{
    return job->spec.name_origin == WP_NAME_GIVEN || wp_job_spec_is_update(&job->spec) || !earlier->spec.source_name ||
           job->spec.options.dry_run || earlier->spec.options.dry_run ||
           wp_replace_check_source(job->dataset, earlier->spec.source_name, claimed_name(job), error);
}

/* Damage is no obstacle to replacing a dataset, since that is its cure. */
static bool read_published(const WpImporter *importer, WpJob *job, WpVersion **published, GError **error)
{
    const WpStorage *storage = importer->storage;
    g_autoptr(GError) cause = NULL;
    if (wp_importer_read_state(importer, job->dataset, published, &job->deadline, &cause)) return true;
    if (!wp_error_is_lost(cause) || wp_job_spec_is_update(&job->spec)) return wp_fail_with(error, &cause);
    /* If only the log is damaged, the manifest still has the options to inherit. */
    WpManifest *manifest = NULL;
    job->is_published_damaged =
        wp_published_read(storage->store, job->dataset, &manifest, &job->deadline, NULL) && manifest;
    if (manifest) *published = wp_version_new(storage->store, storage->index_root, manifest);
    return true;
}

static bool ingest_into(const WpImporter *importer, WpJob *job, WpVersion *published, const WpNewVersion *target,
                        GError **error)
{
    g_auto(WpJobReading) reading = {0};
    if (!wp_job_reading_init(&reading, importer, job, target->storage != NULL, published, error)) return false;
    const uint64_t buffer_size = importer->limits.buffer_size;
    g_autoptr(WpPartSink) sink =
        importer->redis
            ? wp_redis_sink_new(&(WpRedisSinkSettings){.redis = importer->redis,
                                                       .buffer_size = buffer_size,
                                                       .job = job->id,
                                                       .target = target,
                                                       .progress = &job->progress,
                                                       .deadline = &job->deadline})
            : wp_store_sink_new(target, wp_budget_of(importer->limits).waiting_parts, &job->progress, &job->deadline);
    return wp_ingest(&reading.ingest, sink, error);
}

/* The index that a killed run left may have drafts, and segments of parts that will not be made again. */
static bool remove_index(const WpStorage *storage, const WpJob *job, GError **error)
{
    g_autofree char *folder = g_build_filename(storage->index_root, job->dataset, job->version, NULL);
    return wp_path_remove(folder, error);
}

static bool write_version(const WpImporter *importer, WpJob *job, WpVersion *published, WpLease *lease, GError **error)
{
    const WpStorage *storage = importer->storage;
    if (!wp_tidy_before_job(storage, lease, job->dataset, job->version, &job->deadline, error) ||
        (job->resumed && !remove_index(storage, job, error)))
        return false;
    const WpNewVersion target = {
        .storage = storage, .lease = lease, .dataset = job->dataset, .version = job->version, .resumed = job->resumed};
    g_autoptr(GError) cause = NULL;
    if (ingest_into(importer, job, published, &target, &cause))
        return !job->unchanged || wp_tidy_after_job(storage, lease, job->dataset, job->version, &job->deadline, error);
    return (!wp_tidy_after_failure(storage, lease, job->dataset, job->version) &&
            wp_error_is(cause, WP_ERROR_CANCELLED)) ||
           wp_fail_with(error, &cause);
}

static bool may_log(const WpImporter *importer, const WpJob *job, const WpVersion *published)
{
    /* A setting of `public` is stored in step with a version's commit. */
    return job->spec.options.is_logged && !job->spec.options.visibility && published &&
           wp_importer_may_log(importer, published);
}

/* Sets *is_logged unless the job needs a whole version after all. */
static bool write_change(const WpImporter *importer, WpJob *job, WpVersion *published, WpLease *lease, bool *is_logged,
                         GError **error)
{
    g_auto(WpJobReading) reading = {0};
    g_auto(WpLogAttempt) attempt = {.job = job->id, .room = wp_importer_log_room(importer, published)};
    if (!wp_job_reading_init(&reading, importer, job, true, published, error) ||
        !wp_ingest_change(&reading.ingest, &attempt, error))
        return false;
    const WpManifest *manifest = published->manifest;
    WpChange change = wp_new_change_view(&attempt.change, manifest->places);
    *is_logged =
        !attempt.is_declined && (job->spec.options.force || wp_replace_keeps_half(change.places, manifest->places));
    if (!*is_logged) {
        wp_progress_forget_counts(&job->progress);
        return true;
    }
    job->unchanged = !wp_new_change_size(&attempt.change);
    wp_progress_begin(&job->progress, WP_STAGE_PUBLISH, 0);
    /* From here on a cancellation could cross the write, so only the service's end stops it. */
    if (!wp_deadline_check(&job->deadline, error) ||
        !wp_log_append(published->base->log, lease, &(WpChanges){.items = &change, .count = !job->unchanged},
                       job->deadline.parent, error))
        return false;
    wp_label_format(manifest->version, change.number, job->result);
    return true;
}

static bool run_dry(const WpImporter *importer, WpJob *job, bool has_store, GError **error)
{
    g_autoptr(WpVersion) published = NULL;
    g_auto(WpJobReading) reading = {0};
    return wp_job_open_source(job, error) && (!has_store || read_published(importer, job, &published, error)) &&
           wp_job_fetch_source(importer, job, published ? published->manifest : NULL, error) &&
           wp_job_reading_init(&reading, importer, job, has_store, published, error) &&
           wp_ingest_preview(&reading.ingest, &job->preview, error);
}

/* A feed chooses what to apply before its job has the lease. WP_ERROR_GONE makes it look again. */
static bool check_feed(WpStore *store, WpJob *job, const WpManifest *published, GError **error)
{
    const WpJobSpec *spec = &job->spec;
    g_auto(WpStoredFeed) feed = {0};
    if (!wp_feed_read(store, job->dataset, &feed, &job->deadline, error)) return false;
    const WpFeedPosition *position = published ? &published->position : &(WpFeedPosition){0};
    return (!feed.paused && g_strcmp0(wp_json_text(feed.definition, "id"), spec->feed) == 0 &&
            (!spec->depends_on_position || wp_feed_position_equal(&spec->from_position, position))) ||
           wp_fail(error, WP_ERROR_GONE, "the feed or its dataset changed while the job waited");
}

/* Sets *needs_checkpoint if the job is to end with a whole version, and has written none that has the pending changes.
 */
static bool read_and_write(const WpImporter *importer, WpJob *job, WpLease *lease, bool *needs_checkpoint,
                           GError **error)
{
    WpStore *store = importer->storage->store;
    const WpJobSpec *spec = &job->spec;
    g_autoptr(WpVersion) published = NULL;
    if (!wp_import_check_name(job, store, &job->deadline, error) || !read_published(importer, job, &published, error))
        return false;
    const WpManifest *manifest = published ? published->manifest : NULL;
    if ((spec->feed && !check_feed(store, job, manifest, error)) ||
        !wp_job_fetch_source(importer, job, manifest, error))
        return false;
    job->unchanged =
        spec->feed && manifest && !manifest->update_name && !wp_job_spec_is_update(spec) &&
        wp_source_is_published(&job->source, &spec->options, manifest, importer->limits.threads, &job->deadline);
    bool is_logged = false;
    if (!job->unchanged && may_log(importer, job, published) &&
        !write_change(importer, job, published, lease, &is_logged, error))
        return false;
    if (!job->unchanged && !is_logged && !write_version(importer, job, published, lease, error)) return false;
    const char *version = job->version;
    if (job->unchanged && manifest) {
        version = manifest->version;
        g_strlcpy(job->result, manifest->label, sizeof job->result);
        *needs_checkpoint = manifest->pending_changes && !spec->options.is_logged;
    }
    g_autofree char *setting = wp_dataset_visibility_path(job->dataset);
    if (job->unchanged && spec->options.visibility &&
        !wp_visibility_write(store, setting, spec->options.visibility, &job->deadline, error))
        return false;
    if (spec->if_changed) wp_last_file_note(store, lease, job->dataset, version, NULL);
    return true;
}

static bool run_with_lease(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks,
                           bool *needs_checkpoint, GError **error)
{
    g_autoptr(WpLease) lease = wp_lease_await(importer->storage->store, job->dataset, job->id, &job->deadline, error);
    bool committed = false;
    if (!lease || (job->resumed && !wp_import_recover(importer->storage, job, lease, &committed, error))) return false;
    if (!committed && (!wp_job_open_source(job, error) || !callbacks->starting(callbacks->context, job, error) ||
                       !read_and_write(importer, job, lease, needs_checkpoint, error)))
        return false;
    return callbacks->published(callbacks->context, job, error);
}

bool wp_import_run(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks, GError **error)
{
    if (job->spec.options.dry_run)
        return callbacks->starting(callbacks->context, job, error) && run_dry(importer, job, true, error);
    bool needs_checkpoint = job->spec.kind == WP_JOB_CHECKPOINT;
    return (needs_checkpoint || run_with_lease(importer, job, callbacks, &needs_checkpoint, error)) &&
           (!needs_checkpoint || wp_checkpoint_run(importer, job, callbacks, error));
}

bool wp_import_pump(const WpImporter *importer, WpJob *job, uint64_t tsv_chunk_size, GError **error)
{
    if (job->spec.options.dry_run) return run_dry(importer, job, false, error);
    if (!wp_redis_done(wp_redis_call(importer->redis, &job->deadline, error, "PING"))) return false;
    if (!tsv_chunk_size)
        return ingest_into(importer, job, NULL, &(WpNewVersion){.dataset = job->dataset, .version = job->version},
                           error);
    g_auto(WpJobReading) reading = {0};
    return wp_job_reading_init(&reading, importer, job, false, NULL, error) &&
           wp_tsv_pump(importer->redis, &reading.ingest, tsv_chunk_size, error);
}
