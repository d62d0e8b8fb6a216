/* What starts a job. An import's body goes to disk as it comes, and only then is it told apart: a file, a form, or
 * JSON. */
#include "base/text.h"
#include "codec/multipart.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "jobs/export.h"
#include "jobs/request.h"

enum { JSON_MAX = 64 << 10, OPTION_MAX = 4096 };

bool wp_begin_job_submit(WpRequest *request, GError **error)
{
    g_auto(WpImportOptions) options = {0};
    if (!wp_request_read_import_options(request, NULL, &options, error) ||
        !wp_job_queue_check_room(request->api->jobs, error))
        return false;
    return wp_request_spool(request, error);
}

static void set_upload(WpJobSpec *spec, const char *file_name, size_t offset, size_t size)
{
    g_autofree char *base = file_name && *file_name ? g_path_get_basename(file_name) : NULL;
    spec->kind = WP_JOB_UPLOAD;
    spec->source_name = g_strdup(base ? base : "upload");
    spec->upload_offset = offset;
    spec->upload_size = size;
    wp_job_spec_name_dataset(spec, base, WP_DEFAULT_DATASET);
}

static bool read_form(const char *content_type, WpSpan body, WpJobSpec *spec, GError **error)
{
    g_auto(WpForm) fields = {0};
    if (!wp_multipart_parse(content_type, body, &fields, error)) return false;
    const WpFormField *file = NULL;
    for (unsigned i = 0; i < fields.count; i++) {
        const WpFormField *field = &fields.items[i];
        if (field->file_name || g_str_equal(field->name, "file")) {
            if (file) return wp_fail(error, WP_ERROR_INVALID, "the form has several files: send a job for each");
            file = field;
            continue;
        }
        if (field->content.size > OPTION_MAX || !wp_text_is_clean(field->content))
            return wp_fail(error, WP_ERROR_INVALID, "%.60s: give a short text, or name the field file", field->name);
        g_autofree char *value = g_strndup(field->content.data, field->content.size);
        if (!wp_import_options_set(&spec->options, field->name, value, error)) return false;
    }
    if (!file) return wp_fail(error, WP_ERROR_INVALID, "the form has no file: with curl, use -F file=@FILE");
    set_upload(spec, file->file_name, file->content.data - body.data, file->content.size);
    return true;
}

static bool read_json(const WpRequest *request, WpSpan body, WpJobSpec *spec, GError **error)
{
    g_autoptr(json_t) json = wp_json_parse(body, error);
    const char *upload = wp_json_text(json, "upload");
    if (!upload) return json && wp_job_request_read(spec, json, request->api->importer, error);
    if (!wp_job_request_read_options(spec, json, "upload", error)) return false;
    uint64_t size;
    g_autofree char *name = wp_uploads_lend(request->api->uploads, upload, request->spool, &size, error);
    if (name) set_upload(spec, name, 0, size);
    return name != NULL;
}

/* A job has no "type". Several values in a row, or damaged ones, are told by their words. */
static bool is_geojson(WpSpan body)
{
    g_autoptr(json_t) json = wp_json_parse(body, NULL);
    return json_is_object(json) ? json_object_get(json, "type") || json_object_get(json, "features")
                                : memmem(body.data, body.size, "\"Feature", strlen("\"Feature")) != NULL;
}

static bool read_body(const WpRequest *request, const char *path, WpJobSpec *spec, GError **error)
{
    g_autoptr(GBytes) mapped = wp_file_map(path, error);
    if (!mapped || !wp_request_read_import_options(request, NULL, &spec->options, error)) return false;
    const WpSpan body = wp_span_of_gbytes(mapped);
    const char *type = wp_request_header(request, "Content-Type");
    if (type && g_ascii_strncasecmp(type, "multipart/", strlen("multipart/")) == 0)
        return read_form(type, body, spec, error);
    /* By content, since plain `curl -d` calls JSON a form, just as --data-binary does a PBF. */
    if (body.size <= JSON_MAX && !is_geojson(body) &&
        (wp_span_starts_with(wp_text_trim(body), "{") || (type && g_str_has_prefix(type, WP_TYPE_JSON))))
        return read_json(request, body, spec, error);
    set_upload(spec, request->captures[0], 0, body.size);
    return true;
}

static bool accept_job(WpRequest *request, WpWorkFolder *folder, WpJobSpec *spec, GError **error)
{
    json_t *job = folder ? wp_job_queue_submit(request->api->jobs, folder, spec, error) : NULL;
    if (!job) return false;
    g_autofree char *location =
        g_strconcat(request->api->public_url ? request->api->public_url : "", "/jobs/", wp_json_text(job, "id"), NULL);
    wp_reply_header(request, "Location", location);
    request->status = MHD_HTTP_ACCEPTED;
    return wp_reply_json(request, job);
}

bool wp_handle_job_submit(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    g_auto(WpJobSpec) spec = {0};
    return read_body(request, path, &spec, error) && wp_path_sync(path, error) &&
           wp_path_sync(request->spool->path, error) &&
           accept_job(request, g_steal_pointer(&request->spool), &spec, error);
}

bool wp_handle_upload(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    json_t *reply = json_pack("{s:s}", "id", request->spool->id);
    wp_uploads_add(request->api->uploads, g_steal_pointer(&request->spool), request->captures[0]);
    request->status = MHD_HTTP_CREATED;
    return wp_reply_json(request, reply);
}

bool wp_handle_upload_delete(WpRequest *request, GError **error)
{
    request->status = MHD_HTTP_NO_CONTENT;
    return wp_deadline_may_block(&request->deadline, error) &&
           wp_uploads_remove(request->api->uploads, request->captures[0], error);
}

bool wp_handle_export(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(api->catalog, &request->rights, request->captures[0], error);
    g_autoptr(json_t) body = version ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_EXPORT};
    if (!body || !wp_export_plan_read(&spec.export, body, api->export_targets, error) ||
        !wp_export_check(&spec.export, version, api->catalog, wp_region_sets_source(api->region_sets),
                         &request->deadline, error) ||
        !wp_import_options_set(&spec.options, "dataset", version->manifest->dataset, error))
        return false;
    return accept_job(request, wp_work_folder_new(api->work_root, error), &spec, error);
}

bool wp_handle_checkpoint(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(api->catalog, &request->rights, request->captures[0], error);
    g_auto(WpJobSpec) spec = {0};
    return version && wp_job_spec_set_internal(&spec, WP_JOB_CHECKPOINT, version->manifest->dataset, error) &&
           accept_job(request, wp_work_folder_new(api->work_root, error), &spec, error);
}
