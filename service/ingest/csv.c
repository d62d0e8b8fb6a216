#include "ingest/csv.h"
#include "base/number.h"
#include "base/text.h"
#include "codec/csv/layout.h"
#include "ingest/csv_text.h"

enum { HEAD_SIZE = 2 << 20, SNIFFED_BYTES = 1024, COORDINATE_MAX = 64 };
enum { LINES_PER_BYTE_MAX = 20, ANY_LINES_UP_TO = 1000000 };

typedef struct {
    const WpReadContext *input;
    const WpCsvLayout *layout;
    size_t columns, first_row_cells;
    bool past_header;
    int64_t rows;
    WpBytes tags, repaired;
    WpBatchBuilder *one_row; /* for the filter */
} CsvImport;

static void table_clear(CsvImport *table)
{
    wp_bytes_clear(&table->tags);
    wp_bytes_clear(&table->repaired);
    g_clear_pointer(&table->one_row, wp_batch_builder_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvImport, table_clear)

/* What people send by mistake, and the cure. NULL for what may be a table. */
static const char *describe_mistake(WpSpan head)
{
    g_autofree char *lower = g_strchug(g_ascii_strdown(head.data, (gssize)MIN(head.size, SNIFFED_BYTES)));
    const char *text = lower + (g_str_has_prefix(lower, "\xef\xbb\xbf") ? 3 : 0);
    if (*text == '<' && (strstr(text, "<html") || strstr(text, "<!doctype html")))
        return "this is an HTML page, not a PBF or a table: the download probably failed, so fetch the file again";
    if (*text == '<' && strstr(text, "<osm"))
        return "this is OSM XML: convert it with `osmium cat FILE -o places.osm.pbf`";
    if (g_str_has_prefix(text, "<?xml") || *text == '{')
        return "this is XML or JSON, not a PBF or a table: `ogr2ogr places.csv FILE -lco GEOMETRY=AS_XY` makes one of "
               "points";
    if (g_str_has_prefix(text, "version https://git-lfs"))
        return "this is a Git LFS pointer, not the file: run `git lfs pull`";
    if (wp_span_starts_with(head, "\xd0\xcf\x11\xe0")) return "this is an Excel (xls) workbook: save the sheet as CSV";
    if (wp_span_starts_with(head, "PAR1\x15")) return "this is Parquet, not a PBF or a table: export it as CSV";
    if (memmem(head.data, MIN(head.size, 32), "OSMHeader", strlen("OSMHeader")))
        return "this is a PBF that was packed again, or damaged at offset 0: unpack it, and with curl use "
               "--data-binary";
    return NULL;
}

/* With a decimal point or a decimal comma. */
static bool parse_coordinate(WpSpan cell, double *degrees)
{
    char copy[COORDINATE_MAX];
    if (cell.size > sizeof copy) return false;
    for (size_t i = 0; i < cell.size; i++)
        copy[i] = cell.data[i] == ',' ? '.' : cell.data[i];
    return wp_number_parse((WpSpan){copy, cell.size}, degrees);
}

/* The reason why the row is no place, or NULL. */
static char *locate(const CsvImport *table, const WpSpan *cells, size_t count, WpPoint *point)
{
    const size_t columns[] = {table->layout->lat, table->layout->lon};
    double degrees[2];
    bool whole = true;
    for (int axis = 0; axis < 2; axis++) {
        const char *key = table->layout->keys[columns[axis]];
        const WpSpan cell = columns[axis] < count ? cells[columns[axis]] : (WpSpan){"", 0};
        if (!cell.size) return g_strdup_printf("%.40s is empty", key);
        if (!parse_coordinate(cell, &degrees[axis]))
            return g_strdup_printf("%.40s \"%.*s\" is not a number of degrees", key, (int)MIN(cell.size, 40),
                                   cell.data);
        whole &= !memchr(cell.data, '.', cell.size) && !memchr(cell.data, ',', cell.size);
    }
    /* Some writers end every row with a delimiter. In one row alone, or beside whole degrees, it is a sign of a shift.
     */
    for (size_t i = table->columns; i < count; i++)
        if (cells[i].size || count != table->first_row_cells || (whole && table->layout->dialect.delimiter == ','))
            return g_strdup_printf(
                "it has %zu cells and the header %zu: a cell with the delimiter in it, such as a decimal "
                "comma, needs quotes",
                count, table->columns);
    if (wp_point_from_degrees(degrees[1], degrees[0], point)) return NULL;
    return g_strdup_printf("latitude %g and longitude %g are outside the globe: they may be swapped, or projected",
                           degrees[0], degrees[1]);
}

/* False for text that is not UTF-8. A NUL is UTF-8, and is repaired. */
static bool clean(CsvImport *table, WpSpan *cell)
{
    if (wp_text_is_clean(*cell)) return true;
    for (WpSpan rest = *cell, stretch; wp_text_next_item(&rest, '\0', &stretch);)
        if (!wp_text_is_clean(stretch)) return false;
    table->repaired.size = 0;
    wp_text_add_repaired(&table->repaired, *cell);
    table->input->progress->counts[WP_COUNT_REPAIRED_TEXT]++;
    *cell = wp_bytes_span(&table->repaired);
    return true;
}

static bool take_place(CsvImport *table, WpPoint point, GError **error)
{
    const WpReadContext *input = table->input;
    const WpPlaceView place = {
        .kind = WP_KIND_ROW, .id = table->rows, .point = point, .tags = wp_bytes_span(&table->tags)};
    bool wanted = true;
    if (input->filter) {
        if (!table->one_row) table->one_row = wp_batch_builder_new();
        wp_batch_builder_reset(table->one_row);
        if (!wp_batch_builder_add(table->one_row, &place, error)) return false;
        wanted = wp_filter_matches(input->filter, wp_batch_builder_view(table->one_row), 0, &(WpWorkMeter){0});
    }
    input->progress->counts[wanted ? WP_COUNT_PLACES : WP_COUNT_NOT_PLACES]++;
    return !wanted || wp_read_add_place(input, 0, WP_LAYER_PLACES, &place, error);
}

static bool take_row(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error)
{
    CsvImport *table = context;
    const WpCsvLayout *layout = table->layout;
    WpProgress *progress = table->input->progress;
    if (!table->past_header) return table->past_header = true;
    if (!table->rows++) table->first_row_cells = count;
    table->tags.size = 0;
    for (size_t i = 0; i < MIN(count, table->columns); i++) {
        WpSpan cell = cells[i];
        if (!clean(table, &cell)) return wp_csv_refuse_encoding(line, error);
        if (cell.size && i != layout->lat && i != layout->lon)
            wp_tags_add(&table->tags, wp_span_of_text(layout->keys[i]), cell);
    }
    if (table->tags.size > WP_PLACE_TAGS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "line %" G_GUINT64_FORMAT ": the row is over the limit of 1 MiB",
                       line);
    WpPoint point = {0};
    g_autofree char *fault = locate(table, cells, count, &point);
    if (fault) {
        wp_progress_bad_row(progress, line, fault);
        return true;
    }
    return take_place(table, point, error);
}

/* Short lines would take minutes to reach the limit on unpacked bytes. */
static bool check_packed_lines(uint64_t lines, uint64_t packed_size, GError **error)
{
    return lines <= MAX(ANY_LINES_UP_TO, LINES_PER_BYTE_MAX * packed_size) ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the file unpacks to over %d lines for each of its bytes, which is the limit: unpack it first",
                   LINES_PER_BYTE_MAX);
}

static bool read_rows(const WpReadContext *input, const WpCsvLayout *layout, WpCsvText *text, WpBytes *head,
                      GError **error)
{
    g_auto(CsvImport) table = {
        .input = input, .layout = layout, .columns = g_strv_length(layout->keys), .past_header = layout->is_geonames};
    g_autoptr(WpCsvReader) rows = wp_csv_reader_new(layout->dialect, layout->line, take_row, &table);
    WpProgress *progress = input->progress;
    int64_t since_us = wp_now_us();
    for (WpSpan piece = wp_span_after(wp_bytes_span(head), layout->offset);; piece = wp_bytes_span(head)) {
        if (!wp_csv_reader_feed(rows, piece, error) ||
            !check_packed_lines(wp_csv_reader_line(rows), wp_csv_text_position(text), error))
            return false;
        progress->steps_done = wp_csv_text_position(text);
        wp_progress_worked(progress, WP_STAGE_READ, &since_us);
        if (!piece.size) break;
        head->size = 0;
        if (!wp_deadline_check(input->deadline, error) || !wp_csv_text_read(text, head, error)) return false;
    }
    return !table.rows || progress->counts[WP_COUNT_BAD_ROWS] < (uint64_t)table.rows ||
           wp_fail(error, WP_ERROR_INVALID,
                   "no row is a place. Line %" G_GUINT64_FORMAT ": %s. If these are the wrong "
                   "columns, name the right ones with lat= and lon=",
                   progress->bad_rows[0].line, progress->bad_rows[0].reason);
}

bool wp_read_csv(WpReadContext *input, GError **error)
{
    wp_progress_begin(input->progress, WP_STAGE_READ, input->source->size);
    g_autoptr(WpCsvText) text = wp_csv_text_open(input->source, input->options->encoding, error);
    if (!text) return false;
    g_auto(WpBytes) head = {0};
    for (size_t before = SIZE_MAX; head.size != before && head.size < HEAD_SIZE;) {
        before = head.size;
        if (!wp_csv_text_read(text, &head, error)) return false;
    }
    const char *mistake = describe_mistake(wp_bytes_span(&head));
    if (mistake) return wp_fail(error, WP_ERROR_INVALID, "%s", mistake);
    const WpImportOptions *options = input->options;
    const WpCsvHints hints = {
        .lat = options->lat, .lon = options->lon, .delimiter = options->delimiter, .unquoted = options->unquoted};
    g_auto(WpCsvLayout) layout = {0};
    if (!wp_csv_layout_find(&layout, wp_bytes_span(&head), &hints, error)) return false;
    input->objects = "rows";
    if (layout.is_geonames) input->attribution = "GeoNames (CC BY 4.0)";
    return read_rows(input, &layout, text, &head, error);
}
