/* POST /jobs. The body goes to disk as it comes, and only then is it told apart: a file, a form, or JSON. */
#include "base/text.h"
#include "cluster/postgres/source.h"
#include "codec/multipart.h"
#include "http/guard.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "ingest/options.h"
#include "jobs/export.h"
#include "model/where.h"

enum { JSON_MAX = 64 << 10, OPTION_MAX = 4096 };

static bool read_query_options(const WpRequest *request, json_t *options, GError **error)
{
    for (size_t i = 0; i < request->parameter_count; i++)
        if (!wp_options_set(options, request->parameters[i].name, request->parameters[i].value, error)) return false;
    return true;
}

bool wp_begin_job_submit(WpRequest *request, GError **error)
{
    g_autoptr(json_t) options = json_object();
    if (!read_query_options(request, options, error) || !wp_jobs_have_room(request->api->jobs, error)) return false;
    return wp_request_spool(request, error);
}

/* Names the dataset after the file, unless the options name it. */
static void name_dataset(json_t *order, const char *file_name)
{
    json_t *options = json_object_get(order, "options");
    if (json_object_get(options, "dataset")) return;
    g_autofree char *name = file_name ? wp_name_from_file(file_name) : NULL;
    json_object_set_new(options, "dataset", json_string(name ? name : "places"));
    json_object_set_new(order, file_name ? "named_after_file" : "keep_existing", json_true());
}

static void order_upload(json_t *order, const char *file_name, size_t offset, size_t size)
{
    g_autofree char *base = file_name && *file_name ? g_path_get_basename(file_name) : NULL;
    json_object_set_new(order, "upload",
                        json_pack("{s:s, s:I, s:I}", "name", base ? base : "upload", "offset", (json_int_t)offset,
                                  "size", (json_int_t)size));
    name_dataset(order, base);
}

static bool order_from_form(const char *content_type, WpSpan body, json_t *order, GError **error)
{
    g_autoptr(GArray) fields = wp_multipart_parse(content_type, body, error);
    if (!fields) return false;
    const WpFormField *file = NULL;
    for (unsigned i = 0; i < fields->len; i++) {
        const WpFormField *field = &g_array_index(fields, WpFormField, i);
        if (field->file_name || g_str_equal(field->name, "file")) {
            if (file) return wp_fail(error, WP_ERROR_INVALID, "the form has several files: send a job for each");
            file = field;
            continue;
        }
        if (field->content.size > OPTION_MAX || !wp_text_is_clean(field->content))
            return wp_fail(error, WP_ERROR_INVALID, "%.60s: give a short text, or name the field file", field->name);
        g_autofree char *value = g_strndup(field->content.data, field->content.size);
        if (!wp_options_set(json_object_get(order, "options"), field->name, value, error)) return false;
    }
    if (!file) return wp_fail(error, WP_ERROR_INVALID, "the form has no file: with curl, use -F file=@FILE");
    order_upload(order, file->file_name, file->content.data - body.data, file->content.size);
    return true;
}

static bool order_from_postgresql(const WpApi *api, const json_t *json, json_t *order, GError **error)
{
    const char *table = wp_json_text(json, "table"), *where = wp_json_text(json, "where");
    json_t *options = json_object_get(order, "options");
    g_autoptr(WpFilter) filter = wp_filter_new(WP_FILTER_AND);
    unsigned position;
    if (!g_str_equal(wp_json_text(json, "from"), "postgresql"))
        return wp_fail(error, WP_ERROR_INVALID, "from: the only value is postgresql");
    if (!api->site->postgresql)
        return wp_fail(error, WP_ERROR_INVALID, "from: this service was started without --postgresql");
    if (!table || !wp_postgres_is_table_name(table))
        return wp_fail(error, WP_ERROR_INVALID, "table: give NAME or SCHEMA.NAME, in letters, digits and underscores");
    if (where && !wp_parse_where(where, filter, &position, error)) return false;
    const char *name;
    json_t *value;
    json_object_foreach (options, name, value)
        if (!wp_words_contain("dataset lat lon force", name))
            return wp_fail(error, WP_ERROR_INVALID, "%s: it is for files, not for PostgreSQL", name);
    json_t *source = json_pack("{s:s, s:s*, s:O*, s:O*}", "table", table, "where", where, "lat",
                               json_object_get(options, "lat"), "lon", json_object_get(options, "lon"));
    json_object_update_new(
        options, json_pack("{s:s, s:s, s:s}", "delimiter", ",", "lat", WP_POSTGRES_LAT, "lon", WP_POSTGRES_LON));
    name_dataset(order, strchr(table, '.') ? strchr(table, '.') + 1 : table);
    return json_object_set_new(order, "postgresql", source) == 0;
}

static bool order_from_json(const WpApi *api, WpSpan body, json_t *order, GError **error)
{
    g_autoptr(json_t) json = wp_json_parse(body, error);
    if (!json) return false;
    const char *name, *path = wp_json_text(json, "path"), *from = wp_json_text(json, "from");
    json_t *value;
    if (!path && !from)
        return wp_fail(error, WP_ERROR_INVALID, "path: a JSON job names its file, as in {\"path\": \"rome.osm.pbf\"}");
    json_object_foreach (json, name, value) {
        const bool is_switch = g_str_equal(name, "force") && json_is_boolean(value);
        const char *text = !is_switch ? json_string_value(value) : json_is_true(value) ? "true" : "false";
        if (!text) return wp_fail(error, WP_ERROR_INVALID, "%.60s: give a string", name);
        if (!wp_words_contain(from ? "from table where" : "path", name) &&
            !wp_options_set(json_object_get(order, "options"), name, text, error))
            return false;
    }
    if (from) return order_from_postgresql(api, json, order, error);
    g_autofree char *real = wp_guard_import_path(api, path, error), *base = g_path_get_basename(path);
    if (!real) return false;
    name_dataset(order, base);
    json_object_set_new(order, "name", json_string(base));
    return json_object_set_new(order, "path", json_string(real)) == 0 ||
           wp_fail(error, WP_ERROR_INVALID, "path: the file's real name is not UTF-8");
}

static bool make_order(const WpRequest *request, const char *path, json_t *order, GError **error)
{
    g_autoptr(GBytes) mapped = wp_file_map(path, error);
    if (!mapped || !read_query_options(request, json_object_get(order, "options"), error)) return false;
    const WpSpan body = wp_span_of_gbytes(mapped);
    const char *type = wp_request_header(request, "Content-Type");
    if (type && g_ascii_strncasecmp(type, "multipart/", strlen("multipart/")) == 0)
        return order_from_form(type, body, order, error);
    /* By content, since plain `curl -d` calls JSON a form, just as --data-binary does a PBF. */
    if (body.size <= JSON_MAX &&
        (wp_span_starts_with(wp_text_trim(body), "{") || (type && g_str_has_prefix(type, WP_TYPE_JSON))))
        return order_from_json(request->api, body, order, error);
    order_upload(order, request->captures[0], 0, body.size);
    return true;
}

static bool accept_job(WpRequest *request, WpWorkFolder *folder, json_t *order, GError **error)
{
    json_t *job = folder ? wp_jobs_submit(request->api->jobs, folder, order, error) : NULL;
    if (!job) return false;
    g_autofree char *location =
        g_strconcat(request->api->public_url ? request->api->public_url : "", "/jobs/", wp_json_text(job, "id"), NULL);
    wp_reply_header(request, "Location", location);
    request->status = MHD_HTTP_ACCEPTED;
    return wp_reply_json(request, job);
}

bool wp_handle_job_submit(WpRequest *request, GError **error)
{
    if (!wp_watch_may_block(&request->watch, error)) return false;
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    g_autoptr(json_t) order = json_pack("{s:{}}", "options");
    return make_order(request, path, order, error) && wp_path_sync(path, error) &&
           wp_path_sync(request->spool->path, error) &&
           accept_job(request, g_steal_pointer(&request->spool), order, error);
}

bool wp_handle_export(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    if (!wp_watch_may_block(&request->watch, error)) return false;
    g_autoptr(WpVersion) version = wp_catalog_pin(api->catalog, request->captures[0], NULL, error);
    g_autoptr(json_t) body = version ? wp_json_parse(wp_bytes_span(&request->body), error) : NULL;
    if (!body || !wp_export_check(body, version, api->site, api->catalog, api->region_sets, &request->watch, error))
        return false;
    g_autoptr(json_t) order =
        json_pack("{s:{s:s}, s:O}", "options", "dataset", version->manifest->dataset, "export", body);
    return accept_job(request, wp_work_folder_new(api->site->work_root, error), order, error);
}
