#include "http/reply.h"
#include "base/text.h"
#include <libdeflate.h>
#include <sys/socket.h>

enum { GZIP_FROM = 4096, GZIP_LEVEL = 1 };

void wp_reply_header(WpRequest *request, const char *name, const char *value)
{
    if (!request->reply_headers) request->reply_headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(request->reply_headers, g_strdup(name));
    g_ptr_array_add(request->reply_headers, g_strdup(value));
}

bool wp_reply_json(WpRequest *request, json_t *json)
{
    if (!json) return false;
    wp_json_add(&request->reply, json);
    wp_bytes_add_byte(&request->reply, '\n');
    json_decref(json);
    return true;
}

WpGrid wp_reply_csv(WpRequest *request, const char *columns)
{
    WpGrid grid = {&request->reply, true};
    request->content_type = WP_TYPE_CSV;
    wp_grid_header(&grid, columns);
    return grid;
}

bool wp_reply_list(WpRequest *request, const char *name, json_t *list, const char *columns)
{
    if (!request->wants_csv) return wp_reply_json(request, json_pack("{s:O}", name, list));
    WpGrid grid = wp_reply_csv(request, columns);
    for (size_t i = 0; i < json_array_size(list); i++, wp_grid_end_row(&grid)) {
        const json_t *item = json_array_get(list, i);
        for (WpSpan rest = wp_span_of_text(columns), column; wp_text_next_item(&rest, ' ', &column);) {
            const json_t *cell = json_is_string(item) ? item : json_object_getn(item, column.data, column.size);
            g_auto(WpBytes) text = {0};
            if (!json_is_string(cell)) wp_json_add(&text, cell);
            if (json_is_null(cell))
                wp_grid_null(&grid);
            else
                wp_grid_text(&grid,
                             json_is_string(cell) ? wp_span_of_text(json_string_value(cell)) : wp_bytes_span(&text));
        }
    }
    return true;
}

static unsigned status_of(const GError *error)
{
    static const unsigned statuses[WP_ERROR_SLOW + 1] = {
        [WP_ERROR_INVALID] = 400, [WP_ERROR_UNAUTHORIZED] = 401, [WP_ERROR_FORBIDDEN] = 403, [WP_ERROR_NOT_FOUND] = 404,
        [WP_ERROR_METHOD] = 405,  [WP_ERROR_CONFLICT] = 409,     [WP_ERROR_GONE] = 410,      [WP_ERROR_TOO_LARGE] = 413,
        [WP_ERROR_BACKEND] = 502, [WP_ERROR_UNAVAILABLE] = 503,  [WP_ERROR_BUSY] = 503,      [WP_ERROR_CANCELLED] = 503,
        [WP_ERROR_TIMEOUT] = 504, [WP_ERROR_STALLED] = 408,
    };
    return error->domain == WP_ERROR && statuses[error->code] ? statuses[error->code] : 500;
}

void wp_reply_problem(WpRequest *request, const GError *error)
{
    const unsigned status = request->status = status_of(error);
    if (status == 401) wp_reply_header(request, "WWW-Authenticate", "Bearer");
    if (status == 503) wp_reply_header(request, "Retry-After", "1");
    if (status >= 500 && status != 503) g_warning("%s: %s", request->route->path, error->message);
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    request->content_type = "application/problem+json";
    request->reply.size = 0;
    json_t *position = request->error_position ? json_integer(request->error_position) : NULL;
    wp_reply_json(request, json_pack("{s:s, s:s, s:i, s:s, s:o*}", "type", "about:blank", "title",
                                     MHD_get_reason_phrase_for(status), "status", status, "detail", detail, "position",
                                     position));
}

static bool accepts_gzip(const WpRequest *request)
{
    const char *header = wp_request_header(request, "Accept-Encoding");
    for (WpSpan list = wp_span_of_text(header ? header : ""), item, coding; wp_text_next_item(&list, ',', &item);) {
        wp_text_next_item(&item, ';', &coding);
        if (coding.size != 4 || g_ascii_strncasecmp(coding.data, "gzip", 4) != 0) continue;
        const char *weight = item.data ? memchr(item.data, '=', item.size) : NULL;
        return !weight || g_ascii_strtod(weight + 1, NULL) > 0;
    }
    return false;
}

void wp_reply_compress(WpRequest *request)
{
    if (request->reply.size < GZIP_FROM || g_str_equal(request->content_type, WP_TYPE_PNG) || !accepts_gzip(request))
        return;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
    const size_t room = libdeflate_gzip_compress_bound(compressor, request->reply.size);
    WpBytes packed = {0};
    char *out = wp_bytes_reserve(&packed, room);
    packed.size = libdeflate_gzip_compress(compressor, request->reply.data, request->reply.size, out, room);
    libdeflate_free_compressor(compressor);
    wp_bytes_clear(&request->reply);
    request->reply = packed;
    wp_reply_header(request, "Content-Encoding", "gzip");
}

enum MHD_Result wp_reply_queue(WpRequest *request)
{
    /* The request, and so its bytes, outlive the sending. */
    struct MHD_Response *response =
        MHD_create_response_from_buffer(request->reply.size, request->reply.data, MHD_RESPMEM_PERSISTENT);
    if (!response) return MHD_NO;
    if (request->reply.size) MHD_add_response_header(response, "Content-Type", request->content_type);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Vary", "Accept-Encoding, Origin");
    const GPtrArray *headers = request->reply_headers;
    for (unsigned i = 0; headers && i < headers->len; i += 2)
        MHD_add_response_header(response, headers->pdata[i], headers->pdata[i + 1]);
    const enum MHD_Result queued = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    return queued;
}

void wp_reply_interrupt(WpRequest *request)
{
    g_auto(WpBytes) message = {0};
    wp_bytes_printf(&message, "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: %s\r\nContent-Length: %zu\r\n",
                    request->status, MHD_get_reason_phrase_for(request->status), request->content_type,
                    request->reply.size);
    const GPtrArray *headers = request->reply_headers;
    for (unsigned i = 0; headers && i < headers->len; i += 2)
        wp_bytes_printf(&message, "%s: %s\r\n", (char *)headers->pdata[i], (char *)headers->pdata[i + 1]);
    wp_bytes_add_text(&message, "\r\n");
    wp_bytes_add(&message, request->reply.data, request->reply.size);
    send(wp_request_socket(request), message.data, message.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    shutdown(wp_request_socket(request), SHUT_WR);
}
