#include "jobs/reading.h"

#include "jobs/bad_row_files.h"
#include "model/where.h"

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

void wp_job_reading_clear(WpJobReading *reading)
{
    wp_job_addresses_clear(&reading->addresses);
    g_clear_pointer(&reading->filter, wp_filter_free);
    wp_vector_clear(&reading->ingest.update.pending);
    if (reading->bad_rows_path && g_file_test(reading->bad_rows_path, G_FILE_TEST_EXISTS))
        wp_bad_row_files_tidy(reading->work_root);
    g_free(reading->work_root);
    g_free(reading->bad_rows_path);
}

void wp_job_reading_init_from_spec(WpJobReading *reading, const WpImporter *importer, const WpJobSpec *spec,
                                   WpVersion *published, const WpDeadline *deadline)
{
    const WpStorage *storage = importer->storage;
    reading->addresses = wp_job_addresses(importer, deadline);
    reading->ingest = (WpIngest){.options = &spec->options,
                                 .update = {.store = storage->store,
                                            .published = published ? published->manifest : NULL,
                                            .indexes = published ? published->indexes : NULL,
                                            .wants_diff = spec->wants_diff,
                                            .skips_old_diffs = spec->feed != NULL,
                                            .later_files = spec->later_files,
                                            .more_diffs = spec->more_diffs,
                                            .deleted_keys = spec->deleted_keys,
                                            .addresses = &reading->addresses.source,
                                            .format = spec->kind == WP_JOB_POSTGRESQL ? "postgresql" : NULL,
                                            .position = &spec->position,
                                            .named_after_file = spec->name_origin != WP_NAME_GIVEN},
                                 .limits = importer->limits,
                                 .codec = storage->codec,
                                 .index_root = storage->index_root,
                                 .deadline = deadline,
                                 .finish_index = finish_index};
    /* Rows come from the index, so only the objects of OSM data are needed from the log. */
    if (published && published->manifest->kept)
        wp_log_trace(published->base->log, 0, published->manifest->change, &reading->ingest.update.pending);
}

bool wp_job_reading_init(WpJobReading *reading, const WpImporter *importer, WpJob *job, bool has_store,
                         WpVersion *published, GError **error)
{
    wp_job_reading_init_from_spec(reading, importer, &job->spec, published, &job->deadline);
    WpIngest *ingest = &reading->ingest;
    ingest->source = &job->source;
    ingest->work_folder = job->folder->path;
    ingest->progress = &job->progress;
    ingest->unchanged = &job->unchanged;
    ingest->update.version = job->version;
    if (job->is_published_damaged) ingest->update.indexes = NULL;
    if (has_store) {
        reading->work_root = g_path_get_dirname(job->folder->path);
        ingest->update.bad_rows_path = reading->bad_rows_path = wp_bad_rows_path(reading->work_root, job->id);
    } else {
        ingest->update.store = NULL;
        ingest->update.addresses = NULL;
        ingest->finish_index = NULL;
    }
    const char *where = job->spec.table.where;
    if (!where) return true;
    ingest->filter = reading->filter = wp_filter_new(WP_FILTER_AND);
    return wp_parse_where(where, reading->filter, &(unsigned){0}, error);
}
