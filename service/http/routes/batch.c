/* POST /near: the nearest places for each point of a file. */
#include "base/text.h"
#include "codec/csv/places.h"
#include "codec/geojson.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"
#include "ingest/points.h"

enum { LIMIT_MAX = 100, HITS_AT_ONCE = 1 << 14, POINTS_AT_A_TIME = 16 };

/* The answers for a block of points are found on all cores, and then written in order. */
typedef struct {
    WpReplySource source;
    WpQueryRequest asked;
    WpPointFile *file;
    unsigned threads;
    bool csv;
    size_t answer_columns;
    WpBatchPoints points;
    size_t first, end, next; /* the points that have their answers, and the next to be written */
    WpHit *hits;             /* `limit` for each of those, of which the unused have no batch */
    uint64_t features;
} Batch;

static void batch_free(WpReplySource *source)
{
    Batch *self = (Batch *)source;
    wp_query_request_clear(&self->asked);
    g_clear_pointer(&self->file, wp_point_file_free);
    wp_vector_clear(&self->points);
    g_free(self->hits);
    g_free(self);
}

static bool answer_some(void *context, size_t item, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Batch *self = context;
    WpQuery query = self->asked.query;
    g_auto(WpHits) hits = {0};
    for (size_t i = item * POINTS_AT_A_TIME; i < MIN((item + 1) * POINTS_AT_A_TIME, self->end - self->first); i++) {
        const WpBatchPoint *point = &self->points.items[self->first + i];
        query.origin = point->origin;
        hits.heap.count = 0;
        if (!*point->fault &&
            !wp_index_nearest(wp_query_request_index(&self->asked), &query, &hits, &self->source.deadline, error))
            return false;
        for (size_t rank = 0; rank < query.limit; rank++)
            self->hits[i * query.limit + rank] = rank < hits.heap.count ? hits.heap.items[rank] : (WpHit){0};
    }
    return true;
}

/* At the end of the file it leaves no points. */
static bool answer_more(Batch *self, GError **error)
{
    if (self->end == self->points.count) {
        self->end = 0;
        if (!wp_point_file_next(self->file, &self->points, error)) return false;
    }
    self->next = self->first = self->end;
    self->end = MIN(self->first + HITS_AT_ONCE / MAX(self->asked.query.limit, 1), self->points.count);
    return wp_parallel_for((self->end - self->first + POINTS_AT_A_TIME - 1) / POINTS_AT_A_TIME, self->threads,
                           answer_some, self, &self->source.deadline, error);
}

static void add_row(const Batch *self, const WpBatchPoint *point, const WpHit *hit, WpBytes *out)
{
    WpResultWriter row = {.out = out, .csv = true, .cells = *wp_point_file_headers(self->file) != NULL};
    wp_bytes_add_text(out, point->cells);
    if (*point->key)
        wp_result_text(&row, wp_span_of_text(point->key));
    else
        wp_result_fixed(&row, (int64_t)point->number, 0);
    if (hit->batch) wp_csv_add_place(&row, hit, &self->asked.format, WP_CSV_ANSWER);
    for (size_t i = 0; !hit->batch && i < self->answer_columns; i++)
        wp_result_null(&row);
    wp_result_text(&row, *point->fault ? wp_span_of_text(point->fault) : (WpSpan){0});
    wp_result_end_row(&row);
}

static void add_feature(Batch *self, const WpBatchPoint *point, const WpHit *hit, WpBytes *out)
{
    wp_bytes_add_text(out, self->features++ ? ",\n" : "\n");
    if (hit->batch)
        wp_feature_add(out, hit, &self->asked.format);
    else
        wp_bytes_add_text(
            out, "{\"type\":\"Feature\",\"geometry\":null,\"properties\":{\"name\":null,\"distance_m\":null}}");
    wp_feature_add_property(out, "from",
                            *point->key ? json_string(point->key) : json_integer((json_int_t)point->number));
    if (*point->fault) wp_feature_add_property(out, "error", json_string(point->fault));
}

static bool write_answers(WpReplySource *source, WpBytes *out, size_t size)
{
    Batch *self = (Batch *)source;
    const size_t limit = self->asked.query.limit;
    for (; out->size < size; self->next++) {
        if (self->next == self->end && !answer_more(self, &source->error)) return false;
        if (!self->points.count) {
            wp_bytes_add_text(out, self->csv ? "" : "]}\n");
            return false;
        }
        const WpHit *hits = self->hits + (self->next - self->first) * limit;
        for (size_t rank = 0; rank < limit && (!rank || hits[rank].batch); rank++)
            if (self->csv)
                add_row(self, &self->points.items[self->next], &hits[rank], out);
            else
                add_feature(self, &self->points.items[self->next], &hits[rank], out);
    }
    return true;
}

/* The file's own columns keep their headers, so one of the answer's that has the same gives way. */
static void add_header_cell(WpResultWriter *header, char *const *own, const char *name)
{
    g_autofree char *renamed = g_strconcat("near_", name, NULL);
    char *const *same = own;
    while (*same && g_ascii_strcasecmp(*same, name) != 0)
        same++;
    if (*same) add_header_cell(header, own, renamed);
    if (!*same) wp_result_text(header, wp_span_of_text(name));
}

static void begin_csv(WpRequest *request, Batch *self)
{
    char *const *own = wp_point_file_headers(self->file);
    g_auto(GStrv) answer = wp_csv_place_header(&self->asked.format, WP_CSV_ANSWER);
    WpResultWriter header = wp_reply_result(request);
    self->answer_columns = g_strv_length(answer);
    for (char *const *name = own; *name; name++)
        wp_result_text(&header, wp_span_of_text(*name));
    add_header_cell(&header, own, "from");
    for (char **name = answer; *name; name++)
        add_header_cell(&header, own, *name);
    add_header_cell(&header, own, "error");
    wp_result_end_row(&header);
}

static bool read_batch(WpRequest *request, Batch *self, GError **error)
{
    g_auto(WpImportOptions) options = {0};
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++)
        if (wp_words_contain("lat lon position key encoding delimiter quote", each->name) &&
            !wp_import_options_set(&options, each->name, each->value, error))
            return false;
    if (!wp_query_request_read(request, &self->asked, error)) return false;
    if (!wp_request_parameter(request, "limit")) self->asked.query.limit = 1;
    if (self->asked.query.limit > LIMIT_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "limit: each point of a file gets at most %d places", LIMIT_MAX);
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    g_auto(WpSource) body = {.fd = -1};
    return wp_source_open(&body, path, error) &&
           (self->file = wp_point_file_read(&body, &options, request->spool->path, &request->deadline, error));
}

bool wp_handle_batch(WpRequest *request, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    Batch *self = g_new(Batch, 1);
    *self = (Batch){.source = {.write = write_answers,
                               .free = batch_free,
                               .blocks = true,
                               .memory = 2 * HITS_AT_ONCE * sizeof(WpHit)},
                    .threads = request->api->threads,
                    .csv = request->wants_csv,
                    .hits = g_new(WpHit, HITS_AT_ONCE)};
    if (!read_batch(request, self, error)) {
        batch_free(&self->source);
        return false;
    }
    if (self->csv)
        begin_csv(request, self);
    else
        wp_query_request_begin_features(request, &self->asked, "limit", json_integer(self->asked.query.limit));
    return wp_reply_stream(request, &self->source, error);
}
