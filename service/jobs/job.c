#include "jobs/job.h"
#include "base/source_folder.h"
#include <math.h>
#include <stdlib.h>

static const char *const state_names[] = {"queued", "running", "done", "failed", "cancelled"};

const char *wp_job_state_name(WpJobState state)
{
    return state_names[state];
}

WpJob *wp_job_new(WpWorkFolder *folder, WpJobSpec *spec, const WpDeadline *parent)
{
    WpJob *job = g_new(WpJob, 1);
    *job = (WpJob){.spec = *spec, .folder = folder, .source = {.fd = -1}, .deadline = {.parent = parent}};
    job->pinned = spec->kind == WP_JOB_CHECKPOINT;
    *spec = (WpJobSpec){0};
    g_autofree char *version = wp_id_new();
    g_strlcpy(job->id, folder->id, sizeof job->id);
    g_strlcpy(job->version, version, sizeof job->version);
    if (job->spec.options.dataset) g_strlcpy(job->dataset, job->spec.options.dataset, sizeof job->dataset);
    return job;
}

void wp_job_free(WpJob *job)
{
    wp_source_clear(&job->source);
    g_clear_pointer(&job->folder, wp_work_folder_remove);
    wp_job_spec_clear(&job->spec);
    g_free(job->error);
    json_decref(job->preview);
    g_strfreev(job->earlier);
    g_free(job->commit_token);
    g_clear_error(&job->load_error);
    g_free(job);
}

static void name_source(WpJob *job)
{
    g_free(job->source.name);
    job->source.name = g_strdup(job->spec.source_name);
}

bool wp_job_open_file(WpJob *job, const char *path, GError **error)
{
    if (!wp_source_open(&job->source, path, error)) return false;
    name_source(job);
    return true;
}

static bool open_path(WpJob *job, GError **error)
{
    const char *path = job->spec.path;
    if (!wp_source_open_file_or_folder(&job->source, path, !job->spec.from_command_line, error)) return false;
    name_source(job);
    if (job->spec.from_command_line || job->source.parts) return true;
    /* The path had no link in it when it was checked against the import root, but that may be long ago. */
    g_autofree char *descriptor = g_strdup_printf("/proc/self/fd/%d", job->source.fd),
                    *opened = realpath(descriptor, NULL);
    return g_strcmp0(opened, path) == 0 ||
           wp_fail(error, WP_ERROR_FORBIDDEN, "%s has become a link since it was checked against --import-root", path);
}

static bool open_upload(WpJob *job, GError **error)
{
    g_autofree char *path = wp_work_folder_upload_path(job->folder);
    if (!wp_job_open_file(job, path, error)) return false;
    job->source.offset = job->spec.upload_offset;
    job->source.size = job->spec.upload_size;
    return true;
}

bool wp_job_open_source(WpJob *job, GError **error)
{
    if (job->source.fd >= 0 || job->source.parts) return true;
    if (job->spec.kind == WP_JOB_UPLOAD) return open_upload(job, error);
    return job->spec.kind != WP_JOB_PATH || open_path(job, error);
}

void wp_job_end(WpJob *job, const GError *error)
{
    job->state = !error ? WP_JOB_DONE : wp_error_is(error, WP_ERROR_CANCELLED) ? WP_JOB_CANCELLED : WP_JOB_FAILED;
    if (job->state == WP_JOB_FAILED) job->error = g_utf8_make_valid(error->message, -1);
}

static json_t *list_inherited(const WpJob *job)
{
    json_t *names = json_array();
    for (const WpImportOption *option = wp_import_options; option->name; option++)
        if (job->progress.inherited >> (option - wp_import_options) & 1)
            json_array_append_new(names, json_string(option->name));
    return names;
}

json_t *wp_job_json(const WpJob *job)
{
    const bool done = job->state == WP_JOB_DONE;
    json_t *json = json_pack(
        "{s:s, s:s, s:s, s:s?, s:f, s:s?, s:s?, s:o, s:o, s:o}", "id", job->id, "dataset", job->dataset, "state",
        state_names[job->state], "stage", job->state == WP_JOB_RUNNING ? wp_stage_name(job->progress.stage) : NULL,
        "progress", done ? 1.0 : floor(1000 * wp_progress_fraction(&job->progress)) / 1000, "version",
        done && !job->preview ? wp_job_result(job) : NULL, "error", job->error, "counts",
        wp_progress_counts_json(&job->progress), "bad_rows", wp_progress_bad_rows_json(&job->progress), "stages",
        wp_progress_stages_json(&job->progress));
    if ((done || job->state == WP_JOB_FAILED) && job->preview)
        json_object_set_new(json, "preview", json_deep_copy(job->preview));
    if (done && job->unchanged) json_object_set_new(json, "unchanged", json_true());
    if (!wp_job_is_export(job)) {
        json_object_set_new(json, "inherited", list_inherited(job));
        return json;
    }
    const WpExportPlan *plan = &job->spec.export;
    json_object_set_new(json, "export",
                        json_pack("{s:s, s:s}", "to", wp_json_text(plan->request, "to"), "table",
                                  wp_json_text(plan->request, "table")));
    json_object_set_new(json_object_get(json, "counts"), "bad_values", json_integer((json_int_t)job->bad_values.count));
    json_object_set_new(json, "bad_values", wp_bad_values_json(&job->bad_values));
    return json;
}

bool wp_job_json_ended(const json_t *job)
{
    const char *state = wp_json_text(job, "state");
    return g_strcmp0(state, state_names[WP_JOB_QUEUED]) != 0 && g_strcmp0(state, state_names[WP_JOB_RUNNING]) != 0;
}
