/* A feed applies a folder's files in the order of their names, but a file may arrive late. This records which rows and
 * columns the files with later names have set, so that the late file does not overwrite them. */
#pragma once
#include "ingest/read_context.h"
#include "ingest/row.h"

WpLaterRows *wp_later_rows_new(const WpReadContext *input);
void wp_later_rows_free(WpLaterRows *later);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpLaterRows, wp_later_rows_free)

/* Notes a row of those files. `is_first` says that it begins another file. */
WP_MUST_USE bool wp_later_rows_add(WpLaterRows *later, const WpRow *row, bool is_first, GError **error);
WP_MUST_USE bool wp_later_rows_finish(WpLaterRows *later, const WpReadContext *input, GError **error);

/* The columns of the files that have a row with this key, until the next call. NULL if none has. */
const WpRowColumns *wp_later_rows_columns(WpLaterRows *later, WpSpan key, bool *has_position);
