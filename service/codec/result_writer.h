/* Rows of cells, written as CSV (RFC 4180) or as the JSON members "columns" and "rows". */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_RESULT_ROWS_MAX = 100000, WP_RESULT_BYTES_MAX = 256 << 20 };

/* Writes the rows of a tabular reply. It starts as {out, csv}. The first row is the column names. */
typedef struct {
    WpBytes *out;
    bool csv;
    /* If set, wp_result_check calls it, and it may empty `out`. */
    bool (*flush)(void *context, GError **error);
    void *context;
    size_t rows, cells, flushed;
} WpResultWriter;

void wp_result_null(WpResultWriter *result);
void wp_result_boolean(WpResultWriter *result, bool value);
void wp_result_fixed(WpResultWriter *result, int64_t value, unsigned decimals);

/* Null unless it is finite. */
void wp_result_real(WpResultWriter *result, double value);

/* Null if `data` is. Text that is not clean is repaired. In CSV, what a spreadsheet would run as a formula gets an
 * apostrophe first. */
void wp_result_text(WpResultWriter *result, WpSpan text);

/* As hexadecimal. */
void wp_result_binary(WpResultWriter *result, WpSpan bytes);

void wp_result_end_row(WpResultWriter *result);

/* A first row, from names separated by spaces. */
void wp_result_header(WpResultWriter *result, const char *names);

/* The same from a list. */
void wp_result_header_list(WpResultWriter *result, char *const *names);

/* A cell of CSV without the apostrophe that wp_result_text may have put first. */
WpSpan wp_csv_unguard(WpSpan cell);

/* For a result whose size the user chose: fails once it is over the limits. */
WP_MUST_USE bool wp_result_check(WpResultWriter *result, GError **error);

void wp_result_end(WpResultWriter *result);
