#include "ingest/bad_rows.h"
#include "base/files.h"
#include "base/json.h"
#include "codec/csv/locator.h"
#include "codec/result_writer.h"
#include "ingest/format.h"

/* The file is made in memory. Reasons take their share of the limit too. */
typedef struct {
    const WpBadRows *rows;
    const WpCsvLayout *layout;
    WpBytes text;
    WpResultWriter csv;
    size_t next; /* of the rows */
    bool past_header;
    bool has_old_reasons; /* in the last column, which gives way to the new ones */
} Writer;

void wp_bad_rows_add(WpBadRows *rows, uint64_t line, const char *reason, WpSpan tags)
{
    rows->count++;
    const size_t count = rows->kept.count;
    /* A row that is judged last may be among the first, which the job shows. */
    if ((count >= WP_BAD_ROWS_SAVED_MAX || rows->size > WP_BAD_ROWS_BYTES_MAX) && count >= WP_BAD_ROWS_SHOWN &&
        (line > rows->kept.items[WP_BAD_ROWS_SHOWN - 1].line || count > WP_BAD_ROWS_SAVED_MAX + WP_BAD_ROWS_SHOWN))
        return;
    WpBadRow row = {.line = line, .reason = g_utf8_make_valid(reason, -1)};
    if (tags.size) wp_bytes_add(&row.tags, tags.data, tags.size);
    rows->size += tags.size + strlen(reason);
    wp_vector_push(&rows->kept, row);
}

void wp_bad_rows_clear(WpBadRows *rows)
{
    WP_FOR_EACH (row, &rows->kept) {
        g_free(row->reason);
        wp_bytes_clear(&row->tags);
    }
    wp_vector_clear(&rows->kept);
}

bool wp_is_bad_row_reason(WpSpan cell)
{
    if (!wp_span_starts_with(cell, "line ")) return false;
    size_t at = strlen("line ");
    while (at < cell.size && g_ascii_isdigit(cell.data[at]))
        at++;
    return at > strlen("line ") && at < cell.size && cell.data[at] == ':';
}

static bool has_more(const Writer *self)
{
    return self->next < MIN(self->rows->kept.count, WP_BAD_ROWS_SAVED_MAX) && self->text.size < WP_BAD_ROWS_BYTES_MAX;
}

static void end_row(Writer *self)
{
    const WpBadRow *row = &self->rows->kept.items[self->next++];
    g_autofree char *reason = g_strdup_printf("line %" G_GUINT64_FORMAT ": %s", row->line, row->reason);
    wp_result_text(&self->csv, wp_span_of_text(reason));
    wp_result_end_row(&self->csv);
}

static void end_header(Writer *self, bool has_such_a_column)
{
    wp_result_text(&self->csv, wp_span_of_text(has_such_a_column ? WP_BAD_ROW_COLUMN "_left_out" : WP_BAD_ROW_COLUMN));
    wp_result_end_row(&self->csv);
    self->past_header = true;
}

static bool copy_row(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error G_GNUC_UNUSED)
{
    Writer *self = context;
    const WpCsvLayout *layout = self->layout;
    const size_t columns = g_strv_length(layout->keys) - self->has_old_reasons;
    if (self->has_old_reasons && count == columns + 1) count--;
    if (self->past_header && !(has_more(self) && line == self->rows->kept.items[self->next].line)) return true;
    for (size_t i = 0; i + 1 < columns; i++)
        wp_result_text(&self->csv, wp_csv_cell(cells, count, i));
    /* The cells beyond the header's stay with the last. */
    g_auto(WpBytes) last = {0};
    for (size_t i = columns - 1; i < count; i++) {
        if (i >= columns && cells[i].size) wp_bytes_add_byte(&last, layout->dialect.delimiter);
        wp_bytes_add(&last, cells[i].data, cells[i].size);
    }
    wp_result_text(&self->csv, wp_bytes_span(&last));
    if (self->past_header)
        end_row(self);
    else
        end_header(self, g_strv_contains((const char *const *)layout->keys, WP_BAD_ROW_COLUMN) &&
                             !(self->has_old_reasons && g_str_equal(layout->keys[columns], WP_BAD_ROW_COLUMN)));
    return true;
}

/* Reading the table again costs nothing where no row is bad, and gives each cell as it was written. */
static bool copy_table(Writer *self, const WpReadContext *input, GError **error)
{
    const WpCsvLayout *layout = self->layout;
    g_auto(WpOpenFile) file = {.format = WP_FORMAT_CSV};
    if (!(input->is_converted ? wp_open_converted(input->source, &file, error)
                              : wp_open_file(&file, input->source, input->encoding, error)))
        return false;
    for (char **key = layout->keys; layout->is_geonames && *key; key++)
        wp_result_text(&self->csv, wp_span_of_text(*key));
    if (layout->is_geonames) end_header(self, false);
    g_autoptr(WpCsvReader) reader = wp_csv_reader_new(layout->dialect, layout->line, copy_row, self);
    for (WpSpan piece = wp_span_after(wp_bytes_span(&file.head), layout->offset);; piece = wp_bytes_span(&file.head)) {
        if (!wp_csv_reader_feed(reader, piece, error)) return false;
        if (!piece.size || !has_more(self)) return true;
        file.head.size = 0;
        if (!wp_deadline_check(input->deadline, error) || !wp_source_text_read(file.text, &file.head, error))
            return false;
    }
}

static void copy_features(Writer *self)
{
    g_autoptr(json_t) columns = json_object();
    WP_FOR_EACH (row, &self->rows->kept)
        for (WpSpan rest = wp_bytes_span(&row->tags), pair;
             json_object_size(columns) < WP_COLUMNS_MAX - 1 && wp_tags_next(&rest, &pair);)
            json_object_set_new(columns, pair.data, json_null());
    const char *key;
    json_t *unused;
    json_object_foreach (columns, key, unused)
        wp_result_text(&self->csv, wp_span_of_text(key));
    end_header(self, json_object_get(columns, WP_BAD_ROW_COLUMN));
    for (; has_more(self); end_row(self))
        json_object_foreach (columns, key, unused) {
            const char *value = wp_tags_find(wp_bytes_span(&self->rows->kept.items[self->next].tags), key);
            wp_result_text(&self->csv, value ? wp_span_of_text(value) : (WpSpan){0});
        }
}

static int by_line(const void *left, const void *right)
{
    const WpBadRow *a = left, *b = right;
    return (a->line > b->line) - (a->line < b->line);
}

bool wp_bad_rows_save(WpBadRows *rows, const WpReadContext *input, const WpCsvLayout *layout, GError **error)
{
    const size_t shown = MIN(rows->kept.count, WP_BAD_ROWS_SHOWN);
    wp_vector_sort(&rows->kept, by_line);
    for (size_t i = 0; i < shown; i++)
        wp_progress_bad_row(input->progress, rows->kept.items[i].line, rows->kept.items[i].reason);
    input->progress->counts[WP_COUNT_BAD_ROWS] += rows->count - shown;
    if (!shown || !input->update.bad_rows_path) return true;
    Writer self = {.rows = rows,
                   .layout = layout,
                   .has_old_reasons = layout && input->has_old_reasons && g_strv_length(layout->keys) > 1,
                   .csv = {.out = &self.text, .csv = true}};
    if (!layout) copy_features(&self);
    const bool is_saved =
        (!layout || copy_table(&self, input, error)) &&
        wp_file_replace(input->update.bad_rows_path, (WpSpan[]){wp_bytes_span(&self.text)}, 1, true, error);
    wp_bytes_clear(&self.text);
    return is_saved;
}
