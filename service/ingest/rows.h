/* Makes places of the rows of a table or the features of a GIS file. It names them, gives them ids, and judges their
 * positions, some of which only the whole file can explain. */
#pragma once
#include "codec/csv/layout.h"
#include "ingest/read_context.h"
#include "ingest/row.h"

typedef struct WpRows WpRows;

/* `unit` is what a row's `line` counts, such as "line". It borrows the context, and reads `crs` from its options. */
WP_MUST_USE WpRows *wp_rows_new(WpReadContext *input, const char *unit, bool keyed, GError **error);
void wp_rows_free(WpRows *rows);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRows, wp_rows_free)

/* For a file that names its own reference system. The job's own `crs` comes first, and an inherited one last. */
WP_MUST_USE bool wp_rows_set_crs(WpRows *rows, const char *crs, GError **error);

WP_MUST_USE bool wp_rows_add(WpRows *rows, const WpRow *row, GError **error);

/* In place of wp_rows_add, for a reader whose rows come in any order, and whose lines are their numbers. One thread
 * calls it at a time. */
WP_MUST_USE bool wp_rows_add_numbered(WpRows *rows, unsigned thread, const WpRow *row, GError **error);

/* Rows may be taken on another thread, and this waits for that. Call it whether or not the file was read to its end,
 * since the error of an earlier row replaces the reader's. */
WP_MUST_USE bool wp_rows_end_reading(WpRows *rows, bool is_read, GError **error);

/* Decides the rows that may be outliers, and fails if the file as a whole cannot be right. Saves the bad rows, for
 * which a table gives its layout and any other file NULL. */
WP_MUST_USE bool wp_rows_finish(WpRows *rows, const WpCsvLayout *layout, GError **error);
