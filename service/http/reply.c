#include "http/reply.h"
#include "base/text.h"
#include "http/reply_body.h"
#include <sys/socket.h>

#define TYPE_PROBLEM "application/problem+json"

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

static bool spill_grid(void *request, GError **error)
{
    return wp_reply_spill(request, error);
}

WpResultWriter wp_reply_result(WpRequest *request)
{
    if (request->wants_csv) request->content_type = WP_TYPE_CSV;
    return (WpResultWriter){.out = &request->reply, .csv = request->wants_csv, .flush = spill_grid, .context = request};
}

WpResultWriter wp_reply_csv(WpRequest *request, const char *columns)
{
    WpResultWriter result = wp_reply_result(request);
    wp_result_header(&result, columns);
    return result;
}

bool wp_reply_list(WpRequest *request, const char *name, json_t *list, const char *columns)
{
    if (!request->wants_csv) return wp_reply_json(request, json_pack("{s:O}", name, list));
    WpResultWriter result = wp_reply_csv(request, columns);
    for (size_t i = 0; i < json_array_size(list); i++, wp_result_end_row(&result)) {
        const json_t *item = json_array_get(list, i);
        for (WpSpan rest = wp_span_of_text(columns), column; wp_text_next_item(&rest, ' ', &column);) {
            const json_t *cell = json_is_string(item) ? item : json_object_getn(item, column.data, column.size);
            g_auto(WpBytes) text = {0};
            if (!json_is_string(cell)) wp_json_add(&text, cell);
            if (json_is_null(cell))
                wp_result_null(&result);
            else
                wp_result_text(&result,
                               json_is_string(cell) ? wp_span_of_text(json_string_value(cell)) : wp_bytes_span(&text));
        }
    }
    return true;
}

static unsigned status_of(const GError *error)
{
    static const unsigned statuses[WP_ERROR_SLOW + 1] = {
        [WP_ERROR_INVALID] = 400,
        [WP_ERROR_UNAUTHORIZED] = 401,
        [WP_ERROR_FORBIDDEN] = 403,
        [WP_ERROR_NOT_FOUND] = 404,
        [WP_ERROR_METHOD] = 405,
        [WP_ERROR_CONFLICT] = 409,
        [WP_ERROR_GONE] = 410,
        [WP_ERROR_PRECONDITION] = 412,
        [WP_ERROR_TOO_LARGE] = 413,
        [WP_ERROR_BACKEND] = 502,
        [WP_ERROR_UNAVAILABLE] = 503,
        [WP_ERROR_BUSY] = 503,
        [WP_ERROR_CANCELLED] = 503,
        [WP_ERROR_TIMEOUT] = 504,
        [WP_ERROR_STALLED] = 408,
        [WP_ERROR_URL_TOO_LONG] = 414,
        [WP_ERROR_HEADERS_TOO_LARGE] = 431,
    };
    return error->domain == WP_ERROR && statuses[error->code] ? statuses[error->code] : 500;
}

static void add_problem(WpBytes *out, const GError *error, unsigned position)
{
    const unsigned status = status_of(error);
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    g_autoptr(json_t) problem =
        json_pack("{s:s, s:s, s:i, s:s, s:o*}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                  "status", status, "detail", detail, "position", position ? json_integer(position) : NULL);
    wp_json_add(out, problem);
    wp_bytes_add_byte(out, '\n');
}

void wp_reply_problem(WpRequest *request, const GError *error)
{
    const unsigned status = request->status = status_of(error);
    if (status == 401) wp_reply_header(request, "WWW-Authenticate", "Bearer");
    if (status == 503) wp_reply_header(request, "Retry-After", "1");
    if (status >= 500 && status != 503) g_warning("%s: %s", request->route->path, error->message);
    request->content_type = TYPE_PROBLEM;
    wp_reply_body_clear(request);
    add_problem(&request->reply, error, request->error_position);
}

enum MHD_Result wp_reply_queue(WpRequest *request)
{
    /* The request, and so its bytes, outlive the sending. */
    struct MHD_Response *response = wp_reply_body_response(request);
    if (!response) return MHD_NO;
    if (request->reply.size || request->large_reply)
        MHD_add_response_header(response, "Content-Type", request->content_type);
    if (request->gzipped) MHD_add_response_header(response, "Content-Encoding", "gzip");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    MHD_add_response_header(response, "Vary", "Accept-Encoding, Origin");
    const GPtrArray *headers = request->reply_headers;
    for (unsigned i = 0; headers && i < headers->len; i += 2)
        MHD_add_response_header(response, headers->pdata[i], headers->pdata[i + 1]);
    const enum MHD_Result queued = MHD_queue_response(request->connection, request->status, response);
    MHD_destroy_response(response);
    return queued;
}

/* `headers` has names and values in turn, and may be NULL. */
static void send_last_problem(int socket, unsigned status, const GPtrArray *headers, WpSpan problem)
{
    g_auto(WpBytes) message = {0};
    wp_bytes_printf(&message,
                    "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: " TYPE_PROBLEM "\r\nContent-Length: %zu\r\n",
                    status, MHD_get_reason_phrase_for(status), problem.size);
    for (unsigned i = 0; headers && i < headers->len; i += 2)
        wp_bytes_printf(&message, "%s: %s\r\n", (char *)headers->pdata[i], (char *)headers->pdata[i + 1]);
    wp_bytes_add_text(&message, "\r\n");
    wp_bytes_add(&message, problem.data, problem.size);
    send(socket, message.data, message.size, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void wp_reply_interrupt(WpRequest *request)
{
    send_last_problem(wp_request_socket(request), request->status, request->reply_headers,
                      wp_bytes_span(&request->reply));
    shutdown(wp_request_socket(request), SHUT_WR);
}

void wp_reply_hang_up(int socket, const GError *error)
{
    g_auto(WpBytes) problem = {0};
    g_autoptr(GPtrArray) headers = g_ptr_array_new();
    if (status_of(error) == 503) {
        g_ptr_array_add(headers, "Retry-After");
        g_ptr_array_add(headers, "1");
    }
    add_problem(&problem, error, 0);
    send_last_problem(socket, status_of(error), headers, wp_bytes_span(&problem));
    shutdown(socket, SHUT_RDWR);
}
