/* Delimited text into rows of cells, through libcsv, knowing the line that each row began on. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_ROW_MAX = 1 << 20, WP_COLUMNS_MAX = 4096 };

typedef struct {
    char delimiter;
    bool quoted; /* a cell may be in double quotes */
} WpDialect;

/* The cells are trimmed, and last for the call. */
typedef bool WpRowTaker(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error);

typedef struct WpRowReader WpRowReader;

WpRowReader *wp_row_reader_new(WpDialect dialect, uint64_t first_line, WpRowTaker *take, void *context);
void wp_row_reader_free(WpRowReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRowReader, wp_row_reader_free)

/* Takes text in pieces of any size, and an empty one at the end. Rows with nothing in them are left out. */
WP_MUST_USE bool wp_row_reader_feed(WpRowReader *reader, WpSpan text, GError **error);

/* The length of the first line, with its CR, LF or both. */
size_t wp_line_size(WpSpan text);

/* The number of the line that is being read. */
uint64_t wp_row_reader_line(const WpRowReader *reader);
