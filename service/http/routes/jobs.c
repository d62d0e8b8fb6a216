#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"
#include "ingest/bad_rows.h"
#include "jobs/bad_row_files.h"
#include "model/parse.h"

enum { WAIT_MAX_S = 3600 };

bool wp_handle_job_list(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(json_t) jobs = wp_job_queue_list(request->api->jobs, error);
    return jobs && wp_reply_list(request, "jobs", jobs, "id dataset state progress version error counts export");
}

bool wp_handle_job(WpRequest *request, GError **error)
{
    const char *wait = wp_request_parameter(request, "wait");
    double wait_s = 0;
    if (wait && !wp_parse_number("wait", wait, 0, WAIT_MAX_S, &wait_s, error)) return false;
    if (wait_s > 0) request->pool_kind = WP_POOL_LONG_WAIT;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    /* The wait is the client's to choose, so a query's deadline does not apply. */
    const WpDeadline *stopping = request->deadline.parent;
    const int64_t until_us = wp_seconds_from_now(wait_s);
    for (;;) {
        const double left_s = MAX((double)(until_us - wp_now_us()) / 1e6, 0);
        g_autoptr(json_t) job =
            wp_job_queue_get(request->api->jobs, request->captures[0], MIN(left_s, 1), stopping, error);
        if (!job || wp_job_json_ended(job) || left_s <= 1 || stopping->cancelled || request->deadline.cancelled)
            return wp_reply_json(request, g_steal_pointer(&job));
    }
}

bool wp_handle_job_cancel(WpRequest *request, GError **error)
{
    return wp_deadline_may_block(&request->deadline, error) &&
           wp_reply_json(
               request, wp_job_queue_cancel(request->api->jobs, request->captures[0], request->deadline.parent, error));
}

bool wp_handle_bad_rows(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(json_t) job = wp_job_queue_get(request->api->jobs, request->captures[0], 0, &request->deadline, error);
    if (!job) return false;
    if (!wp_job_json_ended(job))
        return wp_fail(error, WP_ERROR_CONFLICT, "the job has not ended: ask again once it has");
    request->content_type = WP_TYPE_CSV;
    if (!json_array_size(json_object_get(job, "bad_rows"))) {
        wp_bytes_add_text(&request->reply, WP_BAD_ROW_COLUMN "\r\n");
        return true;
    }
    g_autofree char *path = wp_bad_rows_path(request->api->work_root, wp_json_text(job, "id"));
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return wp_fail(error, WP_ERROR_GONE, "only the latest %d jobs with bad rows keep them: send the file again",
                       WP_BAD_ROW_FILES_MAX);
    g_autoptr(GBytes) rows = wp_file_map(path, error);
    return rows && wp_reply_add(request, wp_span_of_gbytes(rows), error);
}
