#include "jobs/record.h"

static json_t *true_or_absent(bool value)
{
    return value ? json_true() : NULL;
}

static json_t *describe_work(const WpJobSpec *spec)
{
    const WpTableSource *table = &spec->table;
    if (spec->kind == WP_JOB_PATH) return json_pack("{s:s, s:s}", "path", spec->path, "name", spec->source_name);
    if (spec->kind == WP_JOB_HDFS) return json_pack("{s:s, s:s}", "hdfs", spec->path, "name", spec->source_name);
    if (spec->kind == WP_JOB_S3) return json_pack("{s:s, s:s}", "s3", spec->path, "name", spec->source_name);
    if (spec->kind == WP_JOB_URL) return json_pack("{s:s, s:s}", "url", spec->url, "name", spec->source_name);
    if (spec->kind == WP_JOB_UPLOAD || spec->kind == WP_JOB_EDITS)
        return json_pack("{s:{s:s, s:I, s:I}}", "upload", "name", spec->source_name, "offset",
                         (json_int_t)spec->upload_offset, "size", (json_int_t)spec->upload_size);
    if (spec->kind == WP_JOB_POSTGRESQL || spec->kind == WP_JOB_HIVE)
        return json_pack("{s:{s:s, s:s*, s:s*, s:s*, s:s*, s:s*}}", spec->kind == WP_JOB_HIVE ? "hive" : "postgresql",
                         "table", table->table, "where", table->where, "lat", table->lat, "lon", table->lon, "since",
                         table->since, "overlap", table->overlap);
    if (spec->kind == WP_JOB_CHECKPOINT) return json_pack("{s:b, s:s}", "checkpoint", true, "name", spec->source_name);
    return json_pack("{s:O}", "export", spec->export.request);
}

/* The counts are kept with the commit token, since a committed export is not run again. */
static json_t *describe_commit(const WpJob *job)
{
    if (!job->commit_token) return NULL;
    g_autoptr(json_t) shown = wp_job_json(job);
    return json_pack("{s:s, s:s, s:O, s:O}", "receipt", job->commit_token, "version", job->result, "counts",
                     json_object_get(shown, "counts"), "bad_values", json_object_get(shown, "bad_values"));
}

json_t *wp_job_record(const WpJob *job)
{
    const WpJobSpec *spec = &job->spec;
    json_t *earlier = job->earlier ? json_array() : NULL;
    for (char **version = job->earlier; version && *version; version++)
        json_array_append_new(earlier, json_string(*version));
    json_t *record = json_pack("{s:o, s:s, s:i, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "options",
                               wp_import_options_json(&spec->options, 0), "version", job->version, "deaths",
                               (int)job->deaths, "earlier", earlier, "commit", describe_commit(job), "once",
                               true_or_absent(spec->from_command_line), "if_changed", true_or_absent(spec->if_changed),
                               "named_after_file", true_or_absent(spec->name_origin == WP_NAME_FROM_SOURCE),
                               "keep_existing", true_or_absent(spec->name_origin == WP_NAME_DEFAULT));
    if (spec->wants_diff) json_object_set_new(record, "diff", json_true());
    json_object_update_new(record, describe_work(spec));
    return record;
}

static char *copy_text(const json_t *object, const char *key)
{
    return g_strdup(wp_json_text(object, key));
}

static bool read_work(WpJobSpec *spec, const json_t *record, const WpExportTargets *targets, GError **error)
{
    const json_t *upload = json_object_get(record, "upload"), *hive = json_object_get(record, "hive"),
                 *table = hive ? hive : json_object_get(record, "postgresql");
    const char *in_hdfs = wp_json_text(record, "hdfs"), *in_s3 = wp_json_text(record, "s3"),
               *path = in_hdfs ? in_hdfs
                       : in_s3 ? in_s3
                               : wp_json_text(record, "path");
    spec->url = copy_text(record, "url");
    spec->wants_diff = json_is_true(json_object_get(record, "diff"));
    spec->kind = spec->url                               ? WP_JOB_URL
                 : upload                                ? WP_JOB_UPLOAD
                 : hive                                  ? WP_JOB_HIVE
                 : in_hdfs                               ? WP_JOB_HDFS
                 : in_s3                                 ? WP_JOB_S3
                 : table                                 ? WP_JOB_POSTGRESQL
                 : path                                  ? WP_JOB_PATH
                 : json_object_get(record, "checkpoint") ? WP_JOB_CHECKPOINT
                                                         : WP_JOB_EXPORT;
    spec->upload_offset = wp_json_integer(upload, "offset");
    spec->upload_size = wp_json_integer(upload, "size");
    spec->path = g_strdup(path);
    spec->table = (WpTableSource){.table = copy_text(table, "table"),
                                  .lat = copy_text(table, "lat"),
                                  .lon = copy_text(table, "lon"),
                                  .where = copy_text(table, "where"),
                                  .since = copy_text(table, "since"),
                                  .overlap = copy_text(table, "overlap")};
    spec->source_name = table ? copy_text(table, "table") : copy_text(upload ? upload : record, "name");
    if (path && !spec->source_name) spec->source_name = g_path_get_basename(path);
    return spec->kind != WP_JOB_EXPORT ||
           wp_export_plan_read(&spec->export, json_object_get(record, "export"), targets, error);
}

static bool read_spec(WpJobSpec *spec, json_t *record, const WpExportTargets *targets, GError **error)
{
    spec->from_command_line = json_is_true(json_object_get(record, "once"));
    spec->if_changed = json_is_true(json_object_get(record, "if_changed"));
    spec->name_origin = json_is_true(json_object_get(record, "keep_existing"))      ? WP_NAME_DEFAULT
                        : json_is_true(json_object_get(record, "named_after_file")) ? WP_NAME_FROM_SOURCE
                                                                                    : WP_NAME_GIVEN;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(record, "options"), name, value)
        if (!json_is_null(value) && !wp_import_options_set_json(&spec->options, name, value, error)) return false;
    return read_work(spec, record, targets, error);
}

WpJob *wp_job_from_record(WpWorkFolder *folder, json_t *record, const WpExportTargets *targets,
                          const WpDeadline *parent)
{
    WpJobSpec spec = {0};
    GError *error = NULL;
    read_spec(&spec, record, targets, &error);
    WpJob *job = wp_job_new(folder, &spec, parent);
    const json_t *commit = json_object_get(record, "commit"), *counts = json_object_get(commit, "counts");
    /* An import that runs again keeps its version, and so the parts that it has stored. */
    const char *version = wp_json_text(record, "version");
    job->resumed = wp_id_is_valid(version);
    if (job->resumed) g_strlcpy(job->version, version, sizeof job->version);
    job->load_error = error;
    job->deaths = wp_json_integer(record, "deaths");
    job->earlier = json_object_get(record, "earlier") ? wp_json_strings(json_object_get(record, "earlier")) : NULL;
    job->commit_token = copy_text(commit, "receipt");
    if (!commit) return job;
    if (wp_json_text(commit, "version")) g_strlcpy(job->result, wp_json_text(commit, "version"), sizeof job->result);
    wp_progress_restore_counts(&job->progress, counts);
    wp_bad_values_restore(&job->bad_values, json_object_get(commit, "bad_values"),
                          wp_json_integer(counts, "bad_values"));
    return job;
}
