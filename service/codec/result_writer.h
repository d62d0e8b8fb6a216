/* Rows of cells, written as CSV (RFC 4180) or as the JSON members "columns" and "rows". */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_GRID_ROWS_MAX = 100000, WP_GRID_BYTES_MAX = 256 << 20 };

/* Starts as {out, csv}. The first row is the column names. */
typedef struct {
    WpBytes *out;
    bool csv;
    /* If set, wp_grid_check calls it, and it may empty `out`. */
    bool (*flush)(void *context, GError **error);
    void *context;
    size_t rows, cells, flushed;
} WpGrid;

void wp_grid_null(WpGrid *grid);
void wp_grid_boolean(WpGrid *grid, bool value);
void wp_grid_fixed(WpGrid *grid, int64_t value, unsigned decimals);

/* Null unless it is finite. */
void wp_grid_real(WpGrid *grid, double value);

/* Null if `data` is. Text that is not clean is repaired. In CSV, what a spreadsheet would run as a formula gets an
 * apostrophe first. */
void wp_grid_text(WpGrid *grid, WpSpan text);

/* As hexadecimal. */
void wp_grid_binary(WpGrid *grid, WpSpan bytes);

void wp_grid_end_row(WpGrid *grid);

/* A first row, from names separated by spaces. */
void wp_grid_header(WpGrid *grid, const char *names);

/* For a result whose size the user chose: fails once it is over the limits. */
WP_MUST_USE bool wp_grid_check(WpGrid *grid, GError **error);

void wp_grid_end(WpGrid *grid);
