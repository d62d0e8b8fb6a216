#include "codec/csv/reader.h"
#include "base/text.h"
#include <csv.h>

/* Strict, or a stray quote would swallow the following rows in silence. */
enum { OPTIONS = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL, NOT_UTF8 = 0xff, CELL_STEP = 64 << 10 };

struct WpCsvReader {
    struct csv_parser parser;
    WpCsvRowCallback *take;
    void *context;
    uint64_t line, row_line;
    size_t row_size;
    bool after_cr, row_ended;
    WpBytes text;     /* the row so far */
    WpU32Vector ends; /* where each cell ends in it */
    WpSpans cells;
};

static void end_cell(void *cell, size_t size, void *data)
{
    WpCsvReader *reader = data;
    wp_bytes_add(&reader->text, cell, size);
    wp_vector_push(&reader->ends, (uint32_t)reader->text.size);
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    ((WpCsvReader *)data)->row_ended = true;
}

WpCsvReader *wp_csv_reader_new(WpCsvDialect dialect, uint64_t first_line, WpCsvRowCallback *take, void *context)
{
    WpCsvReader *reader = g_new(WpCsvReader, 1);
    *reader = (WpCsvReader){.take = take, .context = context, .line = first_line, .row_line = first_line};
    csv_init(&reader->parser, OPTIONS);
    csv_set_delim(&reader->parser, dialect.delimiter);
    csv_set_quote(&reader->parser, dialect.quoted ? '"' : NOT_UTF8);
    csv_set_blk_size(&reader->parser, CELL_STEP);
    return reader;
}

void wp_csv_reader_free(WpCsvReader *reader)
{
    csv_free(&reader->parser);
    wp_bytes_clear(&reader->text);
    wp_vector_clear(&reader->ends);
    wp_vector_clear(&reader->cells);
    g_free(reader);
}

uint64_t wp_csv_reader_line(const WpCsvReader *reader)
{
    return reader->line;
}

size_t wp_line_size(WpSpan text)
{
    /* In short stretches, or a file with only one kind of line end would be searched to its end for the other. */
    enum { STRETCH = 256 };
    for (size_t at = 0; at < text.size; at += STRETCH) {
        const char *start = text.data + at, *lf = memchr(start, '\n', MIN(STRETCH, text.size - at)),
                   *cr = memchr(start, '\r', lf ? (size_t)(lf - start) : MIN(STRETCH, text.size - at));
        if (cr) return cr + 1 - text.data + wp_span_starts_with(wp_span_after(text, cr - text.data), "\r\n");
        if (lf) return lf + 1 - text.data;
    }
    return text.size;
}

static bool fail_quote(const WpCsvReader *reader, const char *fault, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID,
                   "line %" G_GUINT64_FORMAT
                   ": a quoted cell %s. Mend it, or if quotes are plain text in this file, add "
                   "quote=none",
                   reader->row_line, fault);
}

/* Two ditto marks, each alone in its cell, look like the quotes around one cell, which then has the rows between them.
 */
static bool is_between_ditto_marks(const WpCsvReader *reader, WpSpan cell)
{
    const char edges[] = {(char)reader->parser.delim_char, '\n', '\r'};
    return cell.size > 2 && memchr(edges, cell.data[0], sizeof edges) &&
           memchr(edges, cell.data[cell.size - 1], sizeof edges) && memchr(cell.data, edges[0], cell.size) &&
           wp_line_size(cell) < cell.size;
}

static bool emit_row(WpCsvReader *reader, GError **error)
{
    const uint32_t *ends = reader->ends.items;
    const char *text = wp_bytes_span(&reader->text).data;
    const size_t count = reader->ends.count;
    size_t filled = reader->cells.count = 0;
    for (size_t i = 0, start = 0; i < count; start = ends[i++]) {
        const WpSpan raw = {text + start, ends[i] - start}, cell = wp_text_trim(raw);
        if (reader->line > reader->row_line + 1 && is_between_ditto_marks(reader, raw))
            return fail_quote(reader, "looks like a ditto mark, and would swallow the next rows", error);
        wp_vector_push(&reader->cells, cell);
        filled += cell.size;
    }
    const uint64_t line = reader->row_line;
    reader->row_line = reader->line;
    reader->row_size = reader->text.size = reader->ends.count = 0;
    reader->row_ended = false;
    return !filled || reader->take(reader->context, line, reader->cells.items, count, error);
}

static bool parse(WpCsvReader *reader, WpSpan text, GError **error)
{
    struct csv_parser *parser = &reader->parser;
    for (;;) {
        text = wp_span_after(text, csv_parse(parser, text.data, text.size, end_cell, end_row, reader));
        if (!text.size) return true;
        if (parser->quoted) return fail_quote(reader, "is never closed, or has text after its closing quote", error);
        /* A quote within a plain cell, as in 12" pizza, can only be text. */
        csv_set_opts(parser, OPTIONS & ~CSV_STRICT);
        csv_parse(parser, text.data, 1, end_cell, end_row, reader);
        csv_set_opts(parser, OPTIONS);
        text = wp_span_after(text, 1);
    }
}

/* A whole row with no quote needs no parser, and no copy. */
static bool is_plain_row(const WpCsvReader *reader, WpSpan line)
{
    const char last = line.data[line.size - 1];
    return reader->row_size == line.size && line.size > 2 && (last == '\n' || last == '\r') &&
           reader->parser.delim_char != ' ' && !memchr(line.data, reader->parser.quote_char, line.size);
}

static bool split_plain_row(WpCsvReader *reader, WpSpan line, GError **error)
{
    size_t filled = reader->cells.count = reader->row_size = 0;
    for (WpSpan cell; wp_text_next_item(&line, (char)reader->parser.delim_char, &cell); filled += cell.size)
        wp_vector_push(&reader->cells, cell);
    const uint64_t number = reader->row_line;
    reader->row_line = reader->line;
    return !filled || reader->take(reader->context, number, reader->cells.items, reader->cells.count, error);
}

bool wp_csv_reader_feed(WpCsvReader *reader, WpSpan text, GError **error)
{
    if (!text.size)
        return csv_fini(&reader->parser, end_cell, end_row, reader) == 0 ? emit_row(reader, error)
                                                                         : fail_quote(reader, "is never closed", error);
    while (text.size) {
        const WpSpan line = {text.data, wp_line_size(text)};
        const char last = line.data[line.size - 1];
        text = wp_span_after(text, line.size);
        if ((reader->row_size += line.size) > WP_ROW_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE,
                           "line %" G_GUINT64_FORMAT ": the row is over the limit of 1 MiB%s", reader->row_line,
                           reader->parser.quoted ? "; a quote in it may never be closed" : "");
        const bool is_plain = is_plain_row(reader, line);
        if (!is_plain && !parse(reader, line, error)) return false;
        /* A CR and its LF can arrive in different pieces. */
        reader->line += last == '\r' || (last == '\n' && !(reader->after_cr && line.size == 1));
        reader->after_cr = last == '\r';
        if (is_plain && !split_plain_row(reader, line, error)) return false;
        if (reader->row_ended && !emit_row(reader, error)) return false;
    }
    return true;
}
