/* The rows that an import leaves out. They are saved as CSV with their own columns and the reason, so that they can be
 * mended and added. */
#pragma once

#include "codec/csv/layout.h"
#include "ingest/read_context.h"

#define WP_BAD_ROW_COLUMN "reason"

enum { WP_BAD_ROWS_SAVED_MAX = 100000, WP_BAD_ROWS_BYTES_MAX = 16 << 20 };

/* One of them. */
typedef struct {
    uint64_t line;
    char *reason;
    WpBytes tags; /* a feature's, packed; a table is read again for its cells */
} WpBadRow;

/* It starts as {0}. */
typedef struct {
    uint64_t count, size;
    WP_VECTOR(WpBadRow) kept;
} WpBadRows;

/* Rows may come in any order. `tags` are copied. */
void wp_bad_rows_add(WpBadRows *rows, uint64_t line, const char *reason, WpSpan tags);
void wp_bad_rows_clear(WpBadRows *rows);

/* Gives the job the count and the first few, and writes the file. `layout` is NULL unless the source is a table. */
WP_MUST_USE bool wp_bad_rows_save(WpBadRows *rows, const WpReadContext *input, const WpCsvLayout *layout,
                                  GError **error);

/* Whether the cell is a reason from such a file, and so no part of its row. */
bool wp_is_bad_row_reason(WpSpan cell);
