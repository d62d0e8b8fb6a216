#include "http/request.h"
#include "base/text.h"
#include "model/filter_parameters.h"
#include <fcntl.h>

static bool refuse_parameter(WpRouteParameters known, const char *name, GError **error)
{
    g_auto(WpBytes) names = {0};
    if (known.others == WP_AND_FILTERS) wp_filter_parameters_add_names(&names);
    if (known.others == WP_AND_IMPORT_OPTIONS) wp_import_options_add_names(&names);
    wp_bytes_add_text(&names, known.names);
    return wp_fail(error, WP_ERROR_INVALID, "%.60s: there is no such parameter here; this route takes %s", name,
                   names.size ? g_strchomp(wp_bytes_text(&names)) : "none");
}

static bool add_parameter(WpRequest *request, WpSpan name, WpSpan value, GError **error)
{
    const WpRouteParameters known = request->route->parameters;
    if (!name.size && !value.size) return true;                                /* a stray & */
    if (wp_span_equal(name, wp_span_of_text(WP_TOKEN_PARAMETER))) return true; /* the guard has read it */
    const WpFilterParameter *filter = known.others == WP_AND_FILTERS ? wp_filter_parameter_find(name.data) : NULL;
    const WpImportOption *option = known.others == WP_AND_IMPORT_OPTIONS ? wp_import_option_find(name.data) : NULL;
    if (!wp_text_is_clean(name) || !(filter || option || wp_words_contain(known.names, name.data)))
        return known.others == WP_OTHERS_IGNORED || refuse_parameter(known, name.data, error);
    /* A form sends the fields that were left empty too. */
    if (known.others == WP_OTHERS_IGNORED && !value.size) return true;
    if (!wp_text_is_clean(value))
        return wp_fail(error, WP_ERROR_INVALID, "%s: give percent-encoded UTF-8, with no NUL", name.data);
    if (!(filter && filter->repeatable) && !(option && option->repeatable) && known.others != WP_OTHERS_IGNORED &&
        wp_request_parameter(request, name.data))
        return wp_fail(error, WP_ERROR_INVALID, "%s: give it only once", name.data);
    if (request->parameter_count == WP_PARAMETERS_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "%s: give at most %d parameters", name.data, WP_PARAMETERS_MAX);
    if (g_str_equal(name.data, "f") && !known.has_own_formats) {
        request->wants_csv = g_str_equal(value.data, "csv");
        if (!request->wants_csv && !g_str_equal(value.data, "json"))
            return wp_fail(error, WP_ERROR_INVALID, "f: give json or csv, not \"%.20s\"", value.data);
    }
    request->parameters[request->parameter_count++] = (WpParameter){name.data, value.data};
    return true;
}

typedef struct {
    WpRequest *request;
    GError *error;
} ParameterVisit;

static enum MHD_Result visit_parameter(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name,
                                       size_t name_size, const char *value, size_t value_size)
{
    ParameterVisit *visit = data;
    return add_parameter(visit->request, (WpSpan){name, name_size}, (WpSpan){value ? value : "", value_size},
                         &visit->error)
               ? MHD_YES
               : MHD_NO;
}

bool wp_request_read_parameters(WpRequest *request, GError **error)
{
    if (!request->route->parameters.names) return true; /* the page keeps its own state there */
    ParameterVisit visit = {.request = request};
    MHD_get_connection_values_n(request->connection, MHD_GET_ARGUMENT_KIND, visit_parameter, &visit);
    return !visit.error || wp_fail_with(error, &visit.error);
}

const char *wp_request_parameter(const WpRequest *request, const char *name)
{
    for (size_t i = 0; i < request->parameter_count; i++)
        if (g_str_equal(request->parameters[i].name, name)) return request->parameters[i].value;
    return NULL;
}

const char *wp_request_header(const WpRequest *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

void wp_request_add_base_url(const WpRequest *request, WpBytes *out)
{
    const char *host = wp_request_header(request, "Host");
    if (request->api->public_url) {
        wp_bytes_add_text(out, request->api->public_url);
    } else if (host && g_str_is_ascii(host)) {
        wp_bytes_add_text(out, "http://");
        wp_bytes_add_text(out, host);
    }
}

int wp_request_socket(const WpRequest *request)
{
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

typedef struct {
    const char *first;
    bool differs;
} Lengths;

static enum MHD_Result visit_header(void *data, enum MHD_ValueKind kind G_GNUC_UNUSED, const char *name,
                                    const char *value)
{
    Lengths *lengths = data;
    lengths->differs |= g_ascii_strcasecmp(name, "Content-Length") == 0 && g_strcmp0(value, lengths->first) != 0;
    return MHD_YES;
}

int64_t wp_request_header_room(const WpRequest *request)
{
    /* Beside the text, the library keeps a record of each value, and a copy of the cookies. */
    enum { KINDS = MHD_HEADER_KIND | MHD_COOKIE_KIND | MHD_GET_ARGUMENT_KIND };
    struct MHD_Connection *connection = request->connection;
    const char *cookies = wp_request_header(request, "Cookie");
    const size_t text = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size +
                        (cookies ? strlen(cookies) : 0);
    const int64_t values = MHD_get_connection_values(connection, (enum MHD_ValueKind)KINDS, NULL, NULL);
    return WP_HEADERS_MAX - (int64_t)text - WP_HEADER_RECORD_SIZE * values;
}

bool wp_request_check_headers(const WpRequest *request, uint64_t *declared_size, GError **error)
{
    if (wp_request_header_room(request) < 0)
        return wp_fail(error, WP_ERROR_HEADERS_TOO_LARGE,
                       "the request's line and headers are over the limit of 30 KiB");
    Lengths lengths = {.first = wp_request_header(request, "Content-Length")};
    if (!lengths.first) return true;
    /* A proxy could take the body to end elsewhere, and pass its rest on as another request (RFC 9112, 6.3). */
    MHD_get_connection_values(request->connection, MHD_HEADER_KIND, visit_header, &lengths);
    if (lengths.differs || wp_request_header(request, "Transfer-Encoding"))
        return wp_fail(error, WP_ERROR_INVALID, "Content-Length: give one length, and no Transfer-Encoding beside it");
    *declared_size = g_ascii_strtoull(lengths.first, NULL, 10);
    return true;
}

bool wp_request_hold_file(WpRequest *request, GError **error)
{
    return wp_quota_hold(&request->quotas->files, &request->files_held, 1) ||
           wp_fail(error, WP_ERROR_BUSY,
                   "%" G_GUINT64_FORMAT " uploads and large replies are under way, which is the limit: try again",
                   request->quotas->files.limit);
}

bool wp_request_spool(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error) || !wp_request_hold_file(request, error)) return false;
    request->spool = wp_work_folder_new(request->api->work_root, error);
    if (!request->spool) return false;
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    request->spool_file = wp_file_open(path, O_WRONLY | O_CREAT, error);
    return request->spool_file >= 0;
}

bool wp_request_open_body(const WpRequest *request, WpSource *body, GError **error)
{
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    return wp_source_open(body, path, error);
}

bool wp_request_require_point(const WpRequest *request, const char *example, GError **error)
{
    if (wp_request_parameter(request, "lat") || wp_request_parameter(request, "lon")) return true;
    return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in %s", example);
}

bool wp_request_read_import_options(const WpRequest *request, const char *except, WpImportOptions *options,
                                    GError **error)
{
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++)
        if (g_strcmp0(each->name, except) != 0 && !wp_import_options_set(options, each->name, each->value, error))
            return false;
    return true;
}

void wp_request_add_url_token(const WpRequest *request, WpBytes *url)
{
    if (!request->url_token) return;
    g_autofree char *escaped = g_uri_escape_string(request->url_token, NULL, false);
    wp_bytes_printf(url, "%c" WP_TOKEN_PARAMETER "=%s", strchr(wp_bytes_text(url), '?') ? '&' : '?', escaped);
}

void wp_request_add_url(const WpRequest *request, const WpParameter *added, const char *left_out, WpBytes *out)
{
    g_autoptr(GString) query = g_string_sized_new(200);
    for (size_t i = !added; i <= request->parameter_count; i++) {
        const WpParameter parameter = i ? request->parameters[i - 1] : *added;
        if (g_str_equal(parameter.name, left_out)) continue;
        g_string_append_c(query, query->len ? '&' : '?');
        g_string_append(query, parameter.name);
        g_string_append_c(query, '=');
        g_string_append_uri_escaped(query, parameter.value, ",:", FALSE);
    }
    wp_request_add_base_url(request, out);
    wp_bytes_add_text(out, request->path);
    wp_bytes_add(out, query->str, query->len);
    wp_request_add_url_token(request, out);
}
