#include "jobs/fetch.h"

#include "cluster/hive/source.h"
#include "jobs/joined_parts.h"
#include "jobs/remote_source.h"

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

bool wp_job_fetch_source(const WpImporter *importer, WpJob *job, const WpManifest *published, GError **error)
{
    const WpJobKind kind = job->spec.kind;
    g_autofree char *path = wp_work_folder_upload_path(job->folder);
    if ((kind == WP_JOB_HDFS || kind == WP_JOB_S3) && !wp_job_open_remote(importer, job, error)) return false;
    if (job->source.parts) return wp_job_join_parts(job, path, error);
    if (kind == WP_JOB_UPLOAD || kind == WP_JOB_PATH) return true;
    if (job->spec.kind == WP_JOB_EDITS) {
        g_auto(WpBytes) features = {0};
        return job->spec.write_edits(job->spec.edits, &features, job->spec.deleted_keys, error) &&
               wp_source_open_bytes(&job->source, job->spec.source_name, wp_bytes_span(&features), error);
    }
    return (job->spec.kind == WP_JOB_URL ? download(importer, job, path, error)

                                         : fetch_table(importer, job, published, path, error)) &&
           wp_job_open_file(job, path, error);
}
