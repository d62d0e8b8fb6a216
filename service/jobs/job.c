#include "jobs/job.h"
#include "cluster/postgres/source.h"
#include "jobs/import.h"
#include "jobs/unchanged.h"
#include "storage/replace.h"
#include <math.h>
#include <stdlib.h>

static const char *const state_names[] = {"queued", "running", "done", "failed", "cancelled"};

const char *wp_job_state_name(WpJobState state)
{
    return state_names[state];
}

WpJob *wp_job_new(WpWorkFolder *folder, json_t *order, const WpWatch *parent)
{
    WpJob *job = g_new(WpJob, 1);
    *job = (WpJob){.order = json_deep_copy(order), .folder = folder, .source = {.fd = -1}, .watch = {parent}};
    /* A job that runs again keeps its version, and so the parts that it has stored. */
    job->resumed = wp_id_is_valid(wp_json_text(order, "version"));
    g_autofree char *version = job->resumed ? g_strdup(wp_json_text(order, "version")) : wp_id_new();
    json_object_set_new(job->order, "version", json_string(version));
    job->ticket = wp_ticket_of(folder->id, wp_json_text(json_object_get(order, "options"), "dataset"), version);
    return job;
}

void wp_job_free(WpJob *job)
{
    wp_source_clear(&job->source);
    g_clear_pointer(&job->folder, wp_work_folder_remove);
    json_decref(job->order);
    g_free(job->error);
    g_free(job);
}

static bool open_path(WpJob *job, GError **error)
{
    const char *path = wp_json_text(job->order, "path");
    if (!wp_source_open(&job->source, path, error)) return false;
    if (wp_json_text(job->order, "name")) {
        g_free(job->source.name);
        job->source.name = g_strdup(wp_json_text(job->order, "name"));
    }
    if (json_object_get(job->order, "once")) return true; /* from the command line */
    /* The path had no link in it when it was checked against the import root, but that may be long ago. */
    g_autofree char *descriptor = g_strdup_printf("/proc/self/fd/%d", job->source.fd),
                    *opened = realpath(descriptor, NULL);
    return g_strcmp0(opened, path) == 0 ||
           wp_fail(error, WP_ERROR_FORBIDDEN, "%s has become a link since it was checked against --import-root", path);
}

bool wp_job_open_source(WpJob *job, GError **error)
{
    const json_t *upload = json_object_get(job->order, "upload");
    if (job->source.fd >= 0) return true;
    if (!upload) return !json_object_get(job->order, "path") || open_path(job, error);
    g_autofree char *path = wp_work_folder_upload_path(job->folder);
    if (!wp_source_open(&job->source, path, error)) return false;
    job->source.offset = wp_json_integer(upload, "offset");
    job->source.size = wp_json_integer(upload, "size");
    g_free(job->source.name);
    job->source.name = g_strdup(wp_json_text(upload, "name"));
    return true;
}

/* Copies the PostgreSQL table to the job's folder and opens that, if the job has one. */
static bool fetch_source(WpJob *job, const WpSite *site, GError **error)
{
    const json_t *source = json_object_get(job->order, "postgresql");
    const char *table = wp_json_text(source, "table");
    if (!table) return true;
    if (!site->postgresql) return wp_fail(error, WP_ERROR_INVALID, "this service was started without --postgresql");
    g_autofree char *path = wp_work_folder_upload_path(job->folder);
    if (!wp_postgres_spool(site->postgresql, source, path, &job->watch, error) ||
        !wp_source_open(&job->source, path, error))
        return false;
    g_free(job->source.name);
    job->source.name = g_strdup(table);
    return true;
}

const char *wp_job_source_name(const WpJob *job)
{
    const char *table = wp_json_text(json_object_get(job->order, "postgresql"), "table");
    const char *upload = wp_json_text(json_object_get(job->order, "upload"), "name"),
               *name = wp_json_text(job->order, "name");
    return table ? table : upload ? upload : name;
}

static bool is_nameless(const WpJob *job)
{
    return json_is_true(json_object_get(job->order, "keep_existing"));
}

static bool is_named_after_file(const WpJob *job)
{
    return is_nameless(job) || json_is_true(json_object_get(job->order, "named_after_file"));
}

bool wp_job_check_name(const WpJob *job, WpStore *store, const WpWatch *watch, GError **error)
{
    const char *name = is_nameless(job) ? NULL : wp_job_source_name(job);
    return !is_named_after_file(job) || wp_replace_check_name(store, job->ticket.dataset, name, watch, error);
}

bool wp_job_check_name_after(const WpJob *job, const WpJob *earlier, GError **error)
{
    const char *name = is_nameless(job) ? NULL : wp_job_source_name(job), *source = wp_job_source_name(earlier);
    return !is_named_after_file(job) || !source || wp_replace_check_source(job->ticket.dataset, source, name, error);
}

bool wp_job_run_import(WpJob *job, const WpSite *site, WpLease *lease, GError **error)
{
    const WpImport import = wp_job_import(job, site);
    if (!wp_job_check_name(job, site->store, &job->watch, error) || !fetch_source(job, site, error) ||
        !wp_import_run(&import, lease, &job->watch, error))
        return false;
    if (json_object_get(job->order, "if_changed"))
        wp_last_file_note(site->store, lease, job->ticket.dataset, job->ticket.version, NULL);
    return true;
}

WpImport wp_job_import(WpJob *job, const WpSite *site)
{
    return (WpImport){site,
                      job->ticket,
                      &job->source,
                      json_object_get(job->order, "options"),
                      job->folder->path,
                      &job->progress,
                      job->resumed,
                      wp_json_text(json_object_get(job->order, "postgresql"), "where"),
                      is_named_after_file(job)};
}

void wp_job_end(WpJob *job, const GError *error)
{
    job->state = !error ? WP_JOB_DONE : wp_error_is(error, WP_ERROR_CANCELLED) ? WP_JOB_CANCELLED : WP_JOB_FAILED;
    if (job->state == WP_JOB_FAILED) job->error = g_utf8_make_valid(error->message, -1);
}

json_t *wp_job_json(const WpJob *job)
{
    const bool done = job->state == WP_JOB_DONE;
    json_t *json = json_pack(
        "{s:s, s:s, s:s, s:s?, s:f, s:s?, s:s?, s:o, s:o, s:o}", "id", job->ticket.job, "dataset", job->ticket.dataset,
        "state", state_names[job->state], "stage",
        job->state == WP_JOB_RUNNING ? wp_stage_name(job->progress.stage) : NULL, "progress",
        done ? 1.0 : floor(1000 * wp_progress_fraction(&job->progress)) / 1000, "version",
        done ? job->ticket.version : NULL, "error", job->error, "counts", wp_progress_counts_json(&job->progress),
        "bad_rows", wp_progress_bad_rows_json(&job->progress), "stages", wp_progress_stages_json(&job->progress));
    const json_t *export = wp_job_export(job);
    if (!export) return json;
    json_object_set_new(
        json, "export",
        json_pack("{s:s, s:s}", "to", wp_json_text(export, "to"), "table", wp_json_text(export, "table")));
    json_object_set_new(json_object_get(json, "counts"), "bad_values", json_integer((json_int_t)job->bad_values.count));
    json_object_set_new(json, "bad_values", wp_bad_values_json(&job->bad_values));
    return json;
}

bool wp_job_json_ended(const json_t *job)
{
    const char *state = wp_json_text(job, "state");
    return g_strcmp0(state, state_names[WP_JOB_QUEUED]) != 0 && g_strcmp0(state, state_names[WP_JOB_RUNNING]) != 0;
}
