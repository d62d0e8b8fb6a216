/* POST /jobs. The body goes to disk as it comes, and only then is it told apart: a file, a form, or JSON. */
#include "base/text.h"
#include "codec/multipart.h"
#include "http/guard.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "jobs/export.h"

#define DEFAULT_DATASET "places"
enum { JSON_MAX = 64 << 10, OPTION_MAX = 4096 };

static bool read_query_options(const WpRequest *request, WpImportOptions *options, GError **error)
{
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!wp_import_options_set(options, request->parameters[i].name, request->parameters[i].value, error))
            return false;
    return true;
}

bool wp_begin_job_submit(WpRequest *request, GError **error)
{
    g_auto(WpImportOptions) options = {0};
    if (!read_query_options(request, &options, error) || !wp_job_queue_have_room(request->api->jobs, error))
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
    wp_job_spec_name_dataset(spec, base, DEFAULT_DATASET);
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

static bool read_postgresql(const WpApi *api, const json_t *json, WpJobSpec *spec, GError **error)
{
    const char *table = wp_json_text(json, "table");
    if (!g_str_equal(wp_json_text(json, "from"), "postgresql"))
        return wp_fail(error, WP_ERROR_INVALID, "from: the only value is postgresql");
    if (!api->export_targets->postgresql)
        return wp_fail(error, WP_ERROR_INVALID, "from: this service was started without --postgresql");
    return wp_job_spec_set_postgresql(spec, table, wp_json_text(json, "where"), error) &&
           wp_job_spec_name_dataset(spec, strchr(table, '.') ? strchr(table, '.') + 1 : table, DEFAULT_DATASET);
}

static bool read_path(const WpApi *api, const char *path, WpJobSpec *spec, GError **error)
{
    spec->kind = WP_JOB_PATH;
    spec->source_name = g_path_get_basename(path);
    spec->path = wp_guard_import_path(api, path, error);
    return spec->path && wp_job_spec_name_dataset(spec, spec->source_name, DEFAULT_DATASET) &&
           (g_utf8_validate(spec->path, -1, NULL) ||
            wp_fail(error, WP_ERROR_INVALID, "path: the file's real name is not UTF-8"));
}

static bool read_json(const WpApi *api, WpSpan body, WpJobSpec *spec, GError **error)
{
    g_autoptr(json_t) json = wp_json_parse(body, error);
    if (!json) return false;
    const char *name, *path = wp_json_text(json, "path"), *from = wp_json_text(json, "from");
    json_t *value;
    if (!path && !from)
        return wp_fail(error, WP_ERROR_INVALID, "path: a JSON job names its file, as in {\"path\": \"rome.osm.pbf\"}");
    json_object_foreach (json, name, value) {
        const bool is_option = !wp_words_contain(from ? "from table where" : "path", name);
        if (is_option && !wp_import_options_set_json(&spec->options, name, value, error)) return false;
        if (!is_option && !json_is_string(value)) return wp_fail(error, WP_ERROR_INVALID, "%s: give a string", name);
    }
    return from ? read_postgresql(api, json, spec, error) : read_path(api, path, spec, error);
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
    if (!mapped || !read_query_options(request, &spec->options, error)) return false;
    const WpSpan body = wp_span_of_gbytes(mapped);
    const char *type = wp_request_header(request, "Content-Type");
    if (type && g_ascii_strncasecmp(type, "multipart/", strlen("multipart/")) == 0)
        return read_form(type, body, spec, error);
    /* By content, since plain `curl -d` calls JSON a form, just as --data-binary does a PBF. */
    if (body.size <= JSON_MAX && !is_geojson(body) &&
        (wp_span_starts_with(wp_text_trim(body), "{") || (type && g_str_has_prefix(type, WP_TYPE_JSON))))
        return read_json(request->api, body, spec, error);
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

bool wp_handle_export(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(api->catalog, request->captures[0], NULL, error);
    g_autoptr(json_t) body = version ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    g_auto(WpJobSpec) spec = {.kind = WP_JOB_EXPORT};
    if (!body || !wp_export_plan_read(&spec.export, body, api->export_targets, error) ||
        !wp_export_check(&spec.export, version, api->catalog, wp_region_sets_source(api->region_sets),
                         &request->deadline, error) ||
        !wp_import_options_set(&spec.options, "dataset", version->manifest->dataset, error))
        return false;
    return accept_job(request, wp_work_folder_new(api->work_root, error), &spec, error);
}
