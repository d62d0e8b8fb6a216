#include "jobs/import.h"
#include "catalog/migrate.h"
#include "catalog/tidy.h"
#include "catalog/version.h"
#include "cluster/hive/source.h"
#include "cluster/redis/sink.h"
#include "cluster/redis/tsv.h"
#include "jobs/addresses.h"
#include "jobs/bad_row_files.h"
#include "jobs/hdfs_source.h"
#include "jobs/unchanged.h"
#include "model/where.h"
#include "storage/feed_files.h"
#include "storage/publish.h"
#include "storage/replace.h"
#include "storage/store_sink.h"
#include "storage/visibility.h"

#define CLEAN_UP_S 5.0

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

/* Copies a job's table into its folder, or with `since` the rows after the dataset's mark. */
static bool fetch_table(const WpImporter *importer, WpJob *job, const WpManifest *published, const char *path,
                        GError **error)
{
    const bool is_hive = job->spec.kind == WP_JOB_HIVE;
    if (is_hive ? !importer->hive : !importer->postgresql)
        return wp_fail(error, WP_ERROR_INVALID, "this service was started without --%s",
                       is_hive ? "hive" : "postgresql");
    WpJobSpec *spec = &job->spec;
    const WpManifest *base = spec->options.adds ? published : NULL;
    const WpTableSource *table = &spec->table;
    const WpTableMark *old = base ? &base->position.mark : NULL;
    const bool continues = old && old->is_of_hive == is_hive && g_strcmp0(old->table, table->table) == 0 &&
                           g_strcmp0(old->since, table->since) == 0 && g_strcmp0(old->where, table->where) == 0;
    g_auto(WpTableCopy) copy = {.path = path, .old_mark = continues ? old->value : NULL};
    if (is_hive ? !wp_hive_spool(importer->hive, importer->hive_database, &spec->table, &copy, &job->deadline, error)
                : !wp_postgres_spool(importer->postgresql, &spec->table, &copy, &job->deadline, error))
        return false;
    const WpTableMark mark = {
        .table = table->table, .since = table->since, .where = table->where, .is_of_hive = is_hive, .value = copy.mark};
    wp_feed_position_update(&spec->position, &(WpFeedPosition){.mark = mark});
    const bool inherits_key = published && published->keyed && !spec->options.reset;
    return !copy.key || spec->options.key || base || inherits_key ||
           wp_import_options_set(&spec->options, "key", copy.key, error);
}

static bool download(const WpImporter *importer, WpJob *job, const char *path, GError **error)
{
    int64_t since_us = wp_now_us();
    g_auto(WpDownload)
        download = {.url = job->spec.url, .path = path, .size_max = WP_DOWNLOAD_MAX, .progress = &job->progress};
    wp_progress_begin(&job->progress, WP_STAGE_DOWNLOAD, 0);
    const bool done = wp_download(&importer->fetch, &download, &job->deadline, error);
    wp_progress_worked(&job->progress, WP_STAGE_DOWNLOAD, &since_us);
    return done;
}

/* Opens the source of a job that has to fetch it first. */
static bool fetch_source(const WpImporter *importer, WpJob *job, const WpManifest *published, GError **error)
{
    if (job->spec.kind == WP_JOB_UPLOAD || job->spec.kind == WP_JOB_PATH) return true;
    g_autofree char *path = wp_work_folder_upload_path(job->folder);
    if (job->spec.kind == WP_JOB_EDITS)
        return job->spec.write_edits(job->spec.edits, path, job->spec.deleted_keys, error) &&
               wp_job_open_file(job, path, error);
    return (job->spec.kind == WP_JOB_URL    ? download(importer, job, path, error)
            : job->spec.kind == WP_JOB_HDFS ? wp_hdfs_spool(importer, job, path, error)
                                            : fetch_table(importer, job, published, path, error)) &&
           wp_job_open_file(job, path, error);
}

/* Damage is no obstacle to replacing a dataset, since that is its cure. */
static bool read_published(WpStore *store, WpJob *job, WpManifest **published, GError **error)
{
    g_autoptr(GError) cause = NULL;
    return wp_published_read(store, job->dataset, published, &job->deadline, &cause) ||
           (wp_error_is_lost(cause) && !wp_job_spec_is_update(&job->spec)) || wp_fail_with(error, &cause);
}

/* With this done first, a full disk fails the job before it changes the dataset. */
static bool finish_index(const WpIngest *ingest, WpSpan text, const WpVersionTerms *terms, GError **error)
{
    int64_t since_us = wp_now_us();
    WpManifest *manifest = wp_manifest_parse(text, error);
    if (!manifest) return false;
    g_autoptr(WpVersion) version = wp_version_new(ingest->update.store, ingest->index_root, manifest);
    g_autoptr(GError) cause = NULL;
    const WpBudget budget = wp_budget_of(ingest->limits);
    wp_version_mark_fresh(version, terms, budget.lexicon);
    const bool is_complete = wp_version_complete_index(version, budget.threads, ingest->deadline, &cause);
    wp_progress_worked(ingest->progress, WP_STAGE_INDEX, &since_us);
    /* If a file of the index was removed meanwhile, it can be rebuilt only once its part is stored. */
    return is_complete || wp_error_is_lost(cause) || wp_fail_with(error, &cause);
}

/* What an import of rows may need beside its source. */
typedef struct {
    WpJobAddresses addresses;
    char *work_root, *bad_rows_path;
} RowHelp;

static void row_help_clear(RowHelp *help)
{
    wp_job_addresses_clear(&help->addresses);
    if (help->bad_rows_path && g_file_test(help->bad_rows_path, G_FILE_TEST_EXISTS))
        wp_bad_row_files_tidy(help->work_root);
    g_free(help->work_root);
    g_free(help->bad_rows_path);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RowHelp, row_help_clear)

static void add_row_help(const WpImporter *importer, const WpJob *job, RowHelp *help, WpIngest *ingest)
{
    if (!ingest->update.store || !ingest->index_root) return;
    help->addresses = wp_job_addresses(importer->storage, &job->deadline);
    help->work_root = g_path_get_dirname(job->folder->path);
    ingest->update.addresses = &help->addresses.source;
    ingest->update.bad_rows_path = help->bad_rows_path = wp_bad_rows_path(help->work_root, job->id);
}

/* `store` is NULL in a process that has none. */
static WpIngest ingest_of(const WpImporter *importer, WpJob *job, WpStore *store, const WpManifest *published)
{
    const WpJobSpec *spec = &job->spec;
    return (WpIngest){.source = &job->source,
                      .options = &spec->options,
                      .update = {.store = store,
                                 .version = job->version,
                                 .published = published,
                                 .index_root = importer->storage->index_root,
                                 .wants_diff = spec->wants_diff,
                                 .skips_old_diffs = spec->feed != NULL,
                                 .later_files = spec->later_files,
                                 .more_diffs = spec->more_diffs,
                                 .deleted_keys = spec->deleted_keys,
                                 .format = spec->kind == WP_JOB_POSTGRESQL ? "postgresql" : NULL},
                      .position = &spec->position,
                      .unchanged = &job->unchanged,
                      .named_after_file = spec->name_origin != WP_NAME_GIVEN,
                      .limits = importer->limits,
                      .codec = importer->storage->codec,
                      .work_folder = job->folder->path,
                      .index_root = importer->storage->index_root,
                      .progress = &job->progress,
                      .deadline = &job->deadline,
                      .finish_index = store && importer->storage->index_root ? finish_index : NULL};
}

static bool ingest_into(const WpImporter *importer, WpJob *job, const WpManifest *published, const WpNewVersion *target,
                        GError **error)
{
    WpIngest ingest = ingest_of(importer, job, target->storage ? target->storage->store : NULL, published);
    g_auto(RowHelp) help = {0};
    add_row_help(importer, job, &help, &ingest);
    const char *where = job->spec.table.where;
    g_autoptr(WpFilter) filter = where ? wp_filter_new(WP_FILTER_AND) : NULL;
    if (where && !wp_parse_where(where, filter, &(unsigned){0}, error)) return false;
    ingest.filter = filter;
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
    return wp_ingest(&ingest, sink, error);
}

/* The index that a killed run left may have drafts, and segments of parts that will not be made again. */
static bool remove_index(const WpStorage *storage, const WpJob *job, GError **error)
{
    g_autofree char *folder = g_build_filename(storage->index_root, job->dataset, job->version, NULL);
    return wp_path_remove(folder, error);
}

static bool write_version(const WpImporter *importer, WpJob *job, const WpManifest *published, WpLease *lease,
                          GError **error)
{
    const WpStorage *storage = importer->storage;
    if (!wp_tidy_before_job(storage, lease, job->dataset, job->version, &job->deadline, error) ||
        (job->resumed && !remove_index(storage, job, error)))
        return false;
    g_autoptr(GError) cause = NULL, leftover = NULL;
    if (ingest_into(importer, job, published,
                    &(WpNewVersion){.storage = storage,
                                    .lease = lease,
                                    .dataset = job->dataset,
                                    .version = job->version,
                                    .resumed = job->resumed},
                    &cause))
        return !job->unchanged || wp_tidy_after_job(storage, lease, job->dataset, job->version, &job->deadline, error);

    /* A cancellation can cross the commit, so the store decides whether it took place. */
    const WpDeadline clean_up = {.at_us = wp_seconds_from_now(CLEAN_UP_S)};
    g_auto(WpHistory) history = {0};
    if (wp_history_read(storage->store, job->dataset, &history, &clean_up, &leftover) &&
        wp_history_was_published(&history, job->version))
        return wp_error_is(cause, WP_ERROR_CANCELLED) || wp_fail_with(error, &cause);
    if (leftover || !wp_tidy_after_job(storage, lease, job->dataset, job->version, &clean_up, &leftover))
        g_warning("version %s of %s is left for now: %s", job->version, job->dataset, leftover->message);
    return wp_fail_with(error, &cause);
}

/* Whether the version is from before the job, or is what such a version was migrated to. */
static bool is_earlier(const WpJob *job, const char *version)
{
    for (char **earlier = job->earlier; *earlier; earlier++) {
        g_autofree char *migrated = wp_migration_target(*earlier);
        if (g_str_equal(version, *earlier) || g_str_equal(version, migrated)) return true;
    }
    return false;
}

/* A resumed job may have committed before it was killed, and then this finishes it. It fails if a later import has
 * overtaken the job. */
static bool recover(const WpStorage *storage, WpJob *job, WpLease *lease, bool *committed, GError **error)
{
    WpStore *store = storage->store;
    g_autofree char *path = wp_version_path(job->dataset, job->version);
    g_auto(WpHistory) history = {0};
    if ((store->sync && !store->sync(store, path, error)) ||
        !wp_history_read(store, job->dataset, &history, &job->deadline, error))
        return false;
    *committed = wp_history_was_published(&history, job->version);
    if (!*committed)
        return !job->earlier || wp_job_spec_is_update(&job->spec) || !*history.current ||
               is_earlier(job, history.current) ||
               wp_fail(error, WP_ERROR_CONFLICT, "a later import made version %s while this job's service was stopped",
                       history.current);
    g_autoptr(WpManifest) manifest = wp_manifest_read(store, job->dataset, job->version, &job->deadline, error);
    if (!manifest) return false;
    wp_progress_restore_counts(&job->progress, json_object_get(manifest->json, "counts"));
    if (!g_str_equal(history.current, job->version)) return true;
    wp_history_note_updates(store, manifest, &history, &job->deadline);
    wp_history_retire(&history, storage->keep_versions, wp_uptime_now());
    return wp_visibility_after_commit(store, manifest, &job->deadline, error) &&
           wp_store_remove_drafts(store, path, &job->deadline, error) &&
           wp_history_write(store, lease, job->dataset, &history, &job->deadline, error) &&
           wp_storage_announce(storage, manifest, &job->deadline, error);
}

static bool run_dry(const WpImporter *importer, WpJob *job, WpStore *store, GError **error)
{
    g_autoptr(WpManifest) published = NULL;
    if (!wp_job_open_source(job, error) || (store && !read_published(store, job, &published, error)) ||
        !fetch_source(importer, job, published, error))
        return false;
    WpIngest ingest = ingest_of(importer, job, store, published);
    g_auto(RowHelp) help = {0};
    add_row_help(importer, job, &help, &ingest);
    job->preview = wp_ingest_preview(&ingest, error);
    return job->preview != NULL;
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

static bool read_and_write(const WpImporter *importer, WpJob *job, WpLease *lease, GError **error)
{
    WpStore *store = importer->storage->store;
    const WpJobSpec *spec = &job->spec;
    g_autoptr(WpManifest) published = NULL;
    if (!wp_import_check_name(job, store, &job->deadline, error) || !read_published(store, job, &published, error) ||
        (spec->feed && !check_feed(store, job, published, error)) || !fetch_source(importer, job, published, error))
        return false;
    job->unchanged =
        spec->feed && published && !published->update_name && !wp_job_spec_is_update(spec) &&
        wp_source_is_published(&job->source, &spec->options, published, importer->limits.threads, &job->deadline);
    if (!job->unchanged && !write_version(importer, job, published, lease, error)) return false;
    if (job->unchanged && published) g_strlcpy(job->version, published->version, sizeof job->version);
    g_autofree char *setting = wp_dataset_visibility_path(job->dataset);
    if (job->unchanged && spec->options.visibility &&
        !wp_visibility_write(store, setting, spec->options.visibility, &job->deadline, error))
        return false;
    if (spec->if_changed) wp_last_file_note(store, lease, job->dataset, job->version, NULL);
    return true;
}

bool wp_import_run(const WpImporter *importer, WpJob *job, const WpImportCallbacks *callbacks, GError **error)
{
    if (job->spec.options.dry_run)
        return callbacks->starting(callbacks->context, job, error) &&
               run_dry(importer, job, importer->storage->store, error);
    WpStore *store = importer->storage->store;
    g_autoptr(WpLease) lease = wp_lease_await(store, job->dataset, job->id, &job->deadline, error);
    bool committed = false;
    if (!lease || (job->resumed && !recover(importer->storage, job, lease, &committed, error))) return false;
    if (!committed && (!wp_job_open_source(job, error) || !callbacks->starting(callbacks->context, job, error) ||
                       !read_and_write(importer, job, lease, error)))
        return false;
    return callbacks->published(callbacks->context, job, error);
}

bool wp_import_pump(const WpImporter *importer, WpJob *job, uint64_t tsv_chunk_size, GError **error)
{
    if (job->spec.options.dry_run) return run_dry(importer, job, NULL, error);
    if (!wp_redis_done(wp_redis_call(importer->redis, &job->deadline, error, "PING"))) return false;
    const WpIngest ingest = ingest_of(importer, job, NULL, NULL);
    return tsv_chunk_size ? wp_tsv_pump(importer->redis, &ingest, tsv_chunk_size, error)
                          : ingest_into(importer, job, NULL,
                                        &(WpNewVersion){.dataset = job->dataset, .version = job->version}, error);
}
