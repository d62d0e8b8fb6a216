#include "codec/result_writer.h"
#include "base/json.h"
#include "base/number.h"
#include "base/text.h"
#include <csv.h>
#include <math.h>

#define FORMULA_STARTS "=+-@\t\r"

static WpBytes *begin_cell(WpResultWriter *result)
{
    if (result->cells++)
        wp_bytes_add_byte(result->out, ',');
    else if (!result->csv)
        wp_bytes_add_text(result->out, result->rows == 0 ? "\"columns\":[" : result->rows == 1 ? "\n[" : ",\n[");
    return result->out;
}

void wp_result_null(WpResultWriter *result)
{
    WpBytes *out = begin_cell(result);
    if (!result->csv) wp_bytes_add_text(out, "null");
}

void wp_result_boolean(WpResultWriter *result, bool value)
{
    wp_bytes_add_text(begin_cell(result), value ? "true" : "false");
}

void wp_result_fixed(WpResultWriter *result, int64_t value, unsigned decimals)
{
    wp_number_add_fixed(begin_cell(result), value, decimals);
}

void wp_result_real(WpResultWriter *result, double value)
{
    if (!isfinite(value)) {
        wp_result_null(result);
        return;
    }
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    wp_bytes_add_text(begin_cell(result), wp_number_format(text, value));
    if (!strpbrk(text, ".e")) wp_bytes_add_text(result->out, ".0");
}

static void add_csv_text(WpBytes *out, WpSpan text)
{
    g_auto(WpBytes) guarded = {0};
    if (text.size && strchr(FORMULA_STARTS, text.data[0]) && !wp_number_is_plain(text)) {
        wp_bytes_add_byte(&guarded, '\'');
        wp_bytes_add(&guarded, text.data, text.size);
        text = wp_bytes_span(&guarded);
    }
    /* Empty text is quoted to tell it from NULL. Some spreadsheets split at ; or a tab, which could bare a formula. */
    bool quoted = !text.size || text.data[0] == ' ' || text.data[text.size - 1] == ' ';
    static const bool needs_quotes[256] = {
        [','] = true, [';'] = true, ['\t'] = true, ['"'] = true, ['\r'] = true, ['\n'] = true};
    for (size_t i = 0; i < text.size && !quoted; i++)
        quoted = needs_quotes[(uint8_t)text.data[i]];
    const size_t room = 2 * text.size + 2;
    if (quoted)
        out->size += csv_write(wp_bytes_reserve(out, room), room, text.data, text.size);
    else
        wp_bytes_add(out, text.data, text.size);
}

void wp_result_text(WpResultWriter *result, WpSpan text)
{
    if (!text.data) {
        wp_result_null(result);
        return;
    }
    g_auto(WpBytes) repaired = {0};
    if (!wp_text_is_clean(text)) {
        wp_text_add_repaired(&repaired, text);
        text = wp_bytes_span(&repaired);
    }
    (result->csv ? add_csv_text : wp_json_add_string)(begin_cell(result), text);
}

void wp_result_binary(WpResultWriter *result, WpSpan bytes)
{
    g_auto(WpBytes) hex = {0};
    for (size_t i = 0; i < 2 * bytes.size; i++)
        wp_bytes_add_byte(&hex, "0123456789abcdef"[(uint8_t)bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15]);
    wp_result_text(result, wp_bytes_span(&hex));
}

void wp_result_end_row(WpResultWriter *result)
{
    if (!result->cells) begin_cell(result);
    wp_bytes_add_text(result->out, result->csv ? "\r\n" : result->rows ? "]" : "],\"rows\":[");
    result->rows++;
    result->cells = 0;
}

void wp_result_header(WpResultWriter *result, const char *names)
{
    for (WpSpan list = wp_span_of_text(names), name; wp_text_next_item(&list, ' ', &name);)
        wp_result_text(result, name);
    wp_result_end_row(result);
}

bool wp_result_check(WpResultWriter *result, GError **error)
{
    const size_t total = result->flushed + result->out->size;
    if (result->rows > WP_RESULT_ROWS_MAX + 1 || total > WP_RESULT_BYTES_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "the result is over the limit of %d rows or 256 MiB: add a LIMIT, or aggregate",
                       WP_RESULT_ROWS_MAX);
    if (result->flush && !result->flush(result->context, error)) return false;
    result->flushed = total - result->out->size;
    return true;
}

void wp_result_end(WpResultWriter *result)
{
    if (!result->rows) wp_result_end_row(result);
    if (!result->csv) wp_bytes_add_byte(result->out, ']');
}

void wp_result_header_list(WpResultWriter *result, char *const *names)
{
    for (; *names; names++)
        wp_result_text(result, wp_span_of_text(*names));
    wp_result_end_row(result);
}

WpSpan wp_csv_unguard(WpSpan cell)
{
    return wp_span_after(cell, cell.size > 1 && cell.data[0] == '\'' && strchr(FORMULA_STARTS, cell.data[1]));
}
