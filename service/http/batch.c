#include "http/batch.h"
#include "base/text.h"
#include "codec/geojson.h"
#include "http/geocoding.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "model/parse.h"
#include "search/geocode.h"

enum { LIMIT_MAX = 100, HITS_AT_ONCE = 1 << 14, ROWS_AT_ONCE = 2048, ROWS_AT_A_TIME = 16 };

typedef struct {
    WpReplySource source;
    const WpBatchRoute *route;
    WpBatchQuestion question;
    char *language;
    WpPointFile *file;
    unsigned threads;
    bool csv;
    size_t columns; /* before the last, which is for the error */
    WpBatchPoints points;
    size_t first, end, next; /* the points that have their answers, and the next to be written */
    WpRowAnswer answers[ROWS_AT_ONCE];
    uint64_t features;
} Batch;

static void answer_clear(WpRowAnswer *answer)
{
    wp_hits_clear(&answer->hits);
    wp_search_answer_clear(&answer->search);
    g_clear_pointer(&answer->fault, g_free);
    answer->found.hit.batch = NULL;
}

static void batch_free(WpReplySource *source)
{
    Batch *self = (Batch *)source;
    for (size_t i = 0; i < ROWS_AT_ONCE; i++)
        answer_clear(&self->answers[i]);
    wp_trip_clear(&self->question.trip);
    wp_query_request_clear(&self->question.asked);
    g_clear_pointer(&self->file, wp_point_file_free);
    wp_vector_clear(&self->points);
    g_free(self->language);
    g_free(self);
}

static bool answer_some(void *context, size_t item, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Batch *self = context;
    for (size_t i = item * ROWS_AT_A_TIME; i < MIN((item + 1) * ROWS_AT_A_TIME, self->end - self->first); i++) {
        const WpBatchPoint *point = &self->points.items[self->first + i];
        answer_clear(&self->answers[i]);
        if (*point->fault)
            self->answers[i].fault = g_strdup(point->fault);
        else if (!self->route->ask(&self->question, point, &self->answers[i], error))
            return false;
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
    self->end = MIN(self->first + MIN(HITS_AT_ONCE / MAX(self->question.asked.query.limit, 1), ROWS_AT_ONCE),
                    self->points.count);
    return wp_parallel_for((self->end - self->first + ROWS_AT_A_TIME - 1) / ROWS_AT_A_TIME, self->threads, answer_some,
                           self, &self->source.deadline, error);
}

static void add_row(const Batch *self, const WpBatchLine *line, WpBytes *out)
{
    const WpBatchPoint *point = line->point;
    WpResultWriter row = {.out = out, .csv = true, .cells = g_strv_length((char **)wp_point_file_headers(self->file))};
    wp_bytes_add_text(out, point->cells);
    if (*point->key)
        wp_result_text(&row, wp_span_of_text(point->key));
    else
        wp_result_fixed(&row, (int64_t)point->number, 0);
    self->route->add_cells(line, &row);
    while (row.cells < self->columns)
        wp_result_null(&row);
    wp_result_text(&row, line->answer->fault ? wp_span_of_text(line->answer->fault) : (WpSpan){0});
    wp_result_end_row(&row);
}

static void add_feature(Batch *self, const WpBatchLine *line, WpBytes *out)
{
    const WpBatchPoint *point = line->point;
    wp_bytes_add_text(out, self->features++ ? ",\n" : "\n");
    self->route->add_feature(line, out);
    wp_feature_add_property(out, "from",
                            *point->key ? json_string(point->key) : json_integer((json_int_t)point->number));
    if (line->answer->fault) wp_feature_add_property(out, "error", json_string(line->answer->fault));
    out->size -= strlen("}}");
    wp_bytes_add_text(out, point->cells);
    wp_bytes_add_text(out, "}}");
}

static bool write_answers(WpReplySource *source, WpBytes *out, size_t size)
{
    Batch *self = (Batch *)source;
    for (; out->size < size; self->next++) {
        if (self->next == self->end && !answer_more(self, &source->error)) return false;
        if (!self->points.count) {
            wp_bytes_add_text(out, self->csv ? "" : "]}\n");
            return false;
        }
        WpBatchLine line = {&self->question, &self->points.items[self->next], &self->answers[self->next - self->first]};
        for (; !line.rank || line.rank < wp_hits_count(&line.answer->hits); line.rank++)
            if (self->csv)
                add_row(self, &line, out);
            else
                add_feature(self, &line, out);
    }
    return true;
}

/* The file's own columns keep their headers, so an answer's column of the same name gets a prefix. */
static void add_header_cell(const Batch *self, WpResultWriter *header, const char *name)
{
    g_autofree char *renamed = g_strconcat(self->route->prefix, name, NULL);
    char *const *same = wp_point_file_headers(self->file);
    while (*same && g_ascii_strcasecmp(*same, name) != 0)
        same++;
    if (*same)
        add_header_cell(self, header, renamed);
    else
        wp_result_text(header, wp_span_of_text(name));
}

static void begin_csv(WpRequest *request, Batch *self)
{
    g_auto(GStrv) answer = self->route->list_columns(&self->question);
    WpResultWriter header = wp_reply_result(request);
    for (char *const *name = wp_point_file_headers(self->file); *name; name++)
        wp_result_text(&header, wp_span_of_text(*name));
    add_header_cell(self, &header, "from");
    for (char **name = answer; *name; name++)
        add_header_cell(self, &header, *name);
    self->columns = header.cells;
    add_header_cell(self, &header, "error");
    wp_result_end_row(&header);
}

/* Addresses are all travelled to from one point, so one search serves them all. */
static bool begin_trip(WpRequest *request, WpBatchQuestion *question, GError **error)
{
    const char *lat = wp_request_parameter(request, "lat"), *lon = wp_request_parameter(request, "lon");
    if (!question->asked.network && !lat && !lon) return true;
    if (!question->asked.network || (!lat && !lon))
        return wp_fail(error, WP_ERROR_INVALID,
                       "%s: for the time from one point to each address, give travel, lat and lon together",
                       question->asked.network ? "travel" : "lat");
    WpOrigin origin;
    if (!wp_parse_origin(lat, lon, &origin, error) ||
        !wp_travel_begin(&question->asked, &origin, NULL, &question->trip, &request->deadline, error))
        return false;
    wp_travel_note(request, &question->asked, &question->trip);
    return wp_trip_finish(&question->trip, error);
}

static bool read_question(WpRequest *request, Batch *self, GError **error)
{
    WpBatchQuestion *question = &self->question;
    WpQuery *query = &question->asked.query;
    const char *given = wp_request_parameter(request, "min_confidence");
    double least = WP_CONFIDENCE_SURE / 100.0;
    if (!wp_query_request_read(request, &question->asked, error) || !wp_travel_read(request, &question->asked, error) ||
        (self->route->needs_addresses && !begin_trip(request, question, error)) ||
        (given && !wp_parse_number("min_confidence", given, 0, 1, &least, error)))
        return false;
    if (!wp_request_parameter(request, "limit")) query->limit = 1;
    question->min_confidence = (unsigned)ceil(100 * least - 1e-6);
    question->search = wp_query_request_search(request, &question->asked, &self->source.deadline);
    question->search.language = self->language = g_strdup(question->search.language);
    return query->limit <= LIMIT_MAX ||
           wp_fail(error, WP_ERROR_INVALID, "limit: each point of a file gets at most %d places", LIMIT_MAX);
}

static bool read_file(WpRequest *request, Batch *self, GError **error)
{
    g_auto(WpImportOptions) options = {.needs_address = self->route->needs_addresses};
    for (const WpParameter *each = request->parameters; each < request->parameters + request->parameter_count; each++)
        if ((wp_words_contain("position address key encoding delimiter quote source_layer", each->name) ||
             (!options.needs_address && wp_words_contain("lat lon", each->name))) &&
            !wp_import_options_set(&options, each->name, each->value, error))
            return false;
    g_auto(WpSource) body = {.fd = -1};
    const WpConversion conversion = {.source = &body,
                                     .options = &options,
                                     .work_folder = request->spool->path,
                                     .memory = request->api->memory,
                                     .deadline = &request->deadline};
    const WpCellForm form = {.is_csv = self->csv, .reserved = self->route->members};
    return wp_request_open_body(request, &body, error) && (self->file = wp_point_file_read(&conversion, form, error));
}

bool wp_reply_batch(WpRequest *request, const WpBatchRoute *route, GError **error)
{
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    Batch *self = g_new0(Batch, 1);
    self->source =
        (WpReplySource){.write = write_answers, .free = batch_free, .blocks = true, .memory = 2 * sizeof *self};
    self->route = route;
    self->threads = request->api->threads;
    self->csv = request->wants_csv;
    if (!read_question(request, self, error) || !read_file(request, self, error)) {
        batch_free(&self->source);
        return false;
    }
    if (self->csv)
        begin_csv(request, self);
    else
        wp_query_request_begin_features(request, &self->question.asked, "limit",
                                        json_integer(self->question.asked.query.limit));
    return wp_reply_stream(request, &self->source, error);
}
