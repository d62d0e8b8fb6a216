#include "codec/result_writer.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include <csv.h>
#include <math.h>

static WpBytes *begin_cell(WpGrid *grid)
{
    if (grid->cells++)
        wp_bytes_add_byte(grid->out, ',');
    else if (!grid->csv)
        wp_bytes_add_text(grid->out, grid->rows == 0 ? "\"columns\":[" : grid->rows == 1 ? "\n[" : ",\n[");
    return grid->out;
}

void wp_grid_null(WpGrid *grid)
{
    wp_bytes_add_text(begin_cell(grid), grid->csv ? "" : "null");
}

void wp_grid_boolean(WpGrid *grid, bool value)
{
    wp_bytes_add_text(begin_cell(grid), value ? "true" : "false");
}

void wp_grid_fixed(WpGrid *grid, int64_t value, unsigned decimals)
{
    wp_number_add_fixed(begin_cell(grid), value, decimals);
}

void wp_grid_real(WpGrid *grid, double value)
{
    if (!isfinite(value)) {
        wp_grid_null(grid);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wp_bytes_add_text(begin_cell(grid), wp_number_format(text, value));
    if (!strpbrk(text, ".e")) wp_bytes_add_text(grid->out, ".0");
}

static void add_csv_text(WpBytes *out, WpSpan text)
{
    g_auto(WpBytes) guarded = {0};
    if (text.size && strchr("=+-@\t\r", text.data[0]) && !wp_number_is_plain(text)) {
        wp_bytes_add_byte(&guarded, '\'');
        wp_bytes_add(&guarded, text.data, text.size);
        text = wp_bytes_span(&guarded);
    }
    /* Empty text is quoted to tell it from NULL. Some spreadsheets split at ; or a tab, which could bare a formula. */
    bool quoted = !text.size || text.data[0] == ' ' || text.data[text.size - 1] == ' ';
    for (size_t i = 0; i < text.size && !quoted; i++)
        quoted = strchr(",;\t\"\r\n", text.data[i]) != NULL;
    const size_t room = 2 * text.size + 2;
    if (quoted)
        out->size += csv_write(wp_bytes_reserve(out, room), room, text.data, text.size);
    else
        wp_bytes_add(out, text.data, text.size);
}

void wp_grid_text(WpGrid *grid, WpSpan text)
{
    if (!text.data) {
        wp_grid_null(grid);
        return;
    }
    g_auto(WpBytes) repaired = {0};
    if (!wp_text_is_clean(text)) {
        wp_text_add_repaired(&repaired, text);
        text = wp_bytes_span(&repaired);
    }
    (grid->csv ? add_csv_text : wp_json_add_string)(begin_cell(grid), text);
}

void wp_grid_binary(WpGrid *grid, WpSpan bytes)
{
    g_auto(WpBytes) hex = {0};
    for (size_t i = 0; i < 2 * bytes.size; i++)
        wp_bytes_add_byte(&hex, "0123456789abcdef"[(uint8_t)bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15]);
    wp_grid_text(grid, wp_bytes_span(&hex));
}

void wp_grid_end_row(WpGrid *grid)
{
    if (!grid->cells) begin_cell(grid);
    wp_bytes_add_text(grid->out, grid->csv ? "\r\n" : grid->rows ? "]" : "],\"rows\":[");
    grid->rows++;
    grid->cells = 0;
}

void wp_grid_header(WpGrid *grid, const char *names)
{
    for (WpSpan list = wp_span_of_text(names), name; wp_text_next_item(&list, ' ', &name);)
        wp_grid_text(grid, name);
    wp_grid_end_row(grid);
}

bool wp_grid_check(WpGrid *grid, GError **error)
{
    const size_t total = grid->flushed + grid->out->size;
    if (grid->rows > WP_GRID_ROWS_MAX + 1 || total > WP_GRID_BYTES_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the result is over the limit of %d rows or 256 MiB: add a LIMIT, or aggregate",
                       WP_GRID_ROWS_MAX);
    if (grid->flush && !grid->flush(grid->context, error)) return false;
    grid->flushed = total - grid->out->size;
    return true;
}

void wp_grid_end(WpGrid *grid)
{
    if (!grid->rows) wp_grid_end_row(grid);
    if (!grid->csv) wp_bytes_add_byte(grid->out, ']');
}
