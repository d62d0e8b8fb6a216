/* Delimited text into rows of cells, through libcsv, knowing the line that each row began on. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_ROW_MAX = 1 << 20, WP_COLUMNS_MAX = 4096 };

/* How the cells of a file are separated and quoted. */
typedef struct {
    char delimiter;
    bool quoted; /* a cell may be in double quotes */
} WpCsvDialect;

/* There is at least one cell. They are trimmed, lie in order in one block of text, and last for the call. */
typedef bool WpCsvRowCallback(void *context, uint64_t line, const WpSpan *cells, size_t count, GError **error);

typedef struct WpCsvReader WpCsvReader;

WpCsvReader *wp_csv_reader_new(WpCsvDialect dialect, uint64_t first_line, WpCsvRowCallback *take, void *context);
void wp_csv_reader_free(WpCsvReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpCsvReader, wp_csv_reader_free)

/* Takes text in pieces of any size, and an empty one at the end. Rows with nothing in them are left out. */
WP_MUST_USE bool wp_csv_reader_feed(WpCsvReader *reader, WpSpan text, GError **error);

/* The length of the first line, with its CR, LF or both. */
size_t wp_line_size(WpSpan text);

/* The number of the line that is being read. */
uint64_t wp_csv_reader_line(const WpCsvReader *reader);
