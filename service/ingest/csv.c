#include "ingest/csv.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "codec/csv/layout.h"
#include "codec/csv/locator.h"
#include "codec/result_writer.h"
#include "ingest/rows.h"
#include <math.h>

enum { LINES_PER_BYTE_MAX = 20, ANY_LINES_UP_TO = 1000000 };

/* The state of reading one table. */
typedef struct {
    WpReadContext *input;
    const WpCsvLayout *layout;
    WpRows *rows;
    size_t columns;
    size_t name, key; /* columns, or WP_NO_COLUMN */
    bool past_header;
    WpBytes tags, repaired;
    WpCsvLocator locator;
} CsvImport;

static void table_clear(CsvImport *table)
{
    g_clear_pointer(&table->rows, wp_rows_free);
    wp_bytes_clear(&table->tags);
    wp_bytes_clear(&table->repaired);
    wp_geometry_clear(&table->locator.geometry);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CsvImport, table_clear)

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

/* What a column is taken for. */
static const char *use_of(const CsvImport *table, size_t column)
{
    const WpCsvLayout *layout = table->layout;
    if (column == layout->coordinates[WP_AXIS_LAT] || column == layout->coordinates[WP_AXIS_LON])
        return column == layout->coordinates[WP_AXIS_LAT] ? "lat" : "lon";
    if (column == layout->hemispheres[WP_AXIS_LAT] || column == layout->hemispheres[WP_AXIS_LON]) return "hemisphere";
    if (column == layout->position) return "position";
    if (column == layout->tags) return "tags";
    return layout->tags != WP_NO_COLUMN && !strchr(layout->keys[column], ' ') &&
                   wp_words_contain(WP_CSV_OWN_COLUMNS, layout->keys[column])
               ? "nothing"
               : NULL;
}

/* Where a tag also has a column, the JSON has its exact text. But a cell that was edited since comes first. */
static char *merge_json_tags(CsvImport *table, WpSpan cell)
{
    g_autoptr(json_t) tags = wp_json_parse(cell, NULL);
    if (!json_is_object(tags)) return g_strdup("tags is not a JSON object");
    g_autoptr(json_t) own_name = json_incref(json_object_get(tags, "name"));
    for (WpSpan rest = wp_bytes_span(&table->tags), pair; wp_tags_next(&rest, &pair);) {
        const WpSpan written = wp_span_of_text(pair.data + strlen(pair.data) + 1), value = wp_csv_unguard(written);
        const char *exact = wp_json_text(tags, pair.data);
        const WpSpan trimmed = wp_text_trim(wp_span_of_text(exact ? exact : ""));
        if (!exact || !(wp_span_equal(wp_text_trim(value), trimmed) || wp_span_equal(written, trimmed)))
            json_object_set_new(tags, pair.data, json_stringn(value.data, value.size));
    }
    table->tags.size = 0;
    const char *key;
    json_t *value;
    /* A download with `lang` has a translation in the name's cell, which is no edit. */
    bool is_translated = false;
    json_object_foreach (tags, key, value)
        is_translated |= g_str_has_prefix(key, "name:") && json_equal(value, json_object_get(tags, "name"));
    if (own_name && is_translated) json_object_set(tags, "name", own_name);
    json_object_foreach (tags, key, value)
        if (json_is_string(value))
            wp_tags_add(&table->tags, wp_span_of_text(key), wp_span_of_text(json_string_value(value)));
    return NULL;
}

/* The cell as it is in the tags, where it has been repaired. */
static WpSpan value_of(const CsvImport *table, const WpSpan *cells, size_t count, size_t column)
{
    const WpSpan written = wp_csv_cell(cells, count, column),
                 cell = table->layout->tags == WP_NO_COLUMN ? written : wp_csv_unguard(written);
    const char *repaired =
        wp_text_is_clean(cell) ? NULL : wp_tags_find(wp_bytes_span(&table->tags), table->layout->keys[column]);
    return repaired ? wp_span_of_text(repaired) : wp_text_is_clean(cell) ? cell : (WpSpan){"", 0};
}

static bool take_row(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error)
{
    CsvImport *table = context;
    const WpCsvLayout *layout = table->layout;
    if (!table->past_header) return table->past_header = true;
    table->tags.size = 0;
    for (size_t i = 0; i < MIN(count, table->columns); i++) {
        WpSpan cell = cells[i];
        if (!clean(table, &cell)) return wp_csv_refuse_encoding(line, error);
        if (cell.size && !use_of(table, i)) wp_tags_add(&table->tags, wp_span_of_text(layout->keys[i]), cell);
    }
    g_autofree char *fault = wp_csv_locate(&table->locator, cells, count);
    if (!fault && layout->tags != WP_NO_COLUMN) fault = merge_json_tags(table, wp_csv_cell(cells, count, layout->tags));
    WpRow row = {.line = line, .tags = &table->tags, .geometry = &table->locator.geometry, .fault = fault};
    if (table->name != WP_NO_COLUMN) row.name = value_of(table, cells, count, table->name);
    if (table->key != WP_NO_COLUMN) row.key = value_of(table, cells, count, table->key);
    return wp_rows_add(table->rows, &row, error);
}

/* Short lines would take minutes to reach the limit on unpacked bytes. */
static bool check_packed_lines(uint64_t lines, uint64_t packed_size, GError **error)
{
    return lines <= MAX(ANY_LINES_UP_TO, LINES_PER_BYTE_MAX * packed_size) ||
           wp_fail(error, WP_ERROR_TOO_LARGE,
                   "the file unpacks to over %d lines for each of its bytes, which is the limit: unpack it first",
                   LINES_PER_BYTE_MAX);
}

static bool choose_columns(CsvImport *table, GError **error)
{
    const WpCsvLayout *layout = table->layout;
    const WpImportOptions *options = table->input->options;
    const int usual =
        layout->tags == WP_NO_COLUMN ? wp_name_column((const char *const *)layout->keys, table->columns) : -1;
    table->name = usual < 0 ? WP_NO_COLUMN : (size_t)usual;
    table->key = WP_NO_COLUMN;
    if ((options->name && !wp_csv_find_column(layout, "name", options->name, &table->name, error)) ||
        (options->key && !wp_csv_find_column(layout, "key", options->key, &table->key, error)))
        return false;
    for (size_t i = 0; i < table->columns; i++)
        wp_preview_note_column(table->input->preview, layout->keys[i],
                               i == table->key    ? "key"
                               : i == table->name ? "name"
                               : use_of(table, i) ? use_of(table, i)
                                                  : "tag");
    if (table->name != WP_NO_COLUMN && g_str_equal(layout->keys[table->name], "name")) table->name = WP_NO_COLUMN;
    return true;
}

bool wp_csv_find_layout(WpCsvLayout *layout, WpSpan head, const WpImportOptions *options, GError **error)
{
    const WpCsvHints hints = {.lat = options->lat,
                              .lon = options->lon,
                              .position = options->position,
                              .delimiter = options->delimiter,
                              .unquoted = options->unquoted};
    return wp_csv_layout_find(layout, head, &hints, error);
}

bool wp_csv_has_places(WpSpan head, const WpImportOptions *options)
{
    g_auto(WpCsvLayout) layout = {0};
    g_autoptr(GError) error = NULL;
    return wp_csv_find_layout(&layout, head, options, &error) || !wp_error_is(error, WP_ERROR_NOT_FOUND);
}

bool wp_read_csv(WpReadContext *input, WpSourceText *text, WpBytes *head, GError **error)
{
    g_auto(WpCsvLayout) layout = {0};
    if (!wp_csv_find_layout(&layout, wp_bytes_span(head), input->options, error)) return false;
    if (layout.is_geonames) input->attribution = "GeoNames (CC BY 4.0)";
    g_auto(CsvImport) table = {
        .input = input, .layout = &layout, .columns = g_strv_length(layout.keys), .past_header = layout.is_geonames};
    table.locator =
        (WpCsvLocator){.layout = &layout, .columns = table.columns, .is_projected = input->options->crs != NULL};
    if (!choose_columns(&table, error) || !(table.rows = wp_rows_new(input, "line", table.key != WP_NO_COLUMN, error)))
        return false;
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(layout.dialect, layout.line, take_row, &table);
    int64_t since_us = wp_now_us();
    for (WpSpan piece = wp_span_after(wp_bytes_span(head), layout.offset);; piece = wp_bytes_span(head)) {
        if (!wp_csv_reader_feed(reader, piece, error) ||
            !check_packed_lines(wp_csv_reader_line(reader), wp_source_text_position(text), error))
            return false;
        input->progress->steps_done = wp_source_text_position(text);
        wp_progress_worked(input->progress, WP_STAGE_READ, &since_us);
        if (!piece.size) return wp_rows_finish(table.rows, error);
        head->size = 0;
        if (!wp_deadline_check(input->deadline, error) || !wp_source_text_read(text, head, error)) return false;
    }
}
