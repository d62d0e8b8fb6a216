/* The reader for delimited text. */
#pragma once
#include "codec/csv/layout.h"
#include "ingest/read_context.h"
#include "ingest/text.h"

/* `head` is what has been read of the text, and is used up. */
WP_MUST_USE bool wp_read_csv(WpReadContext *input, WpSourceText *text, WpBytes *head, GError **error);

/* Whether the text has a header that names a position. */
bool wp_csv_has_places(WpSpan head, const WpImportOptions *options);

/* wp_csv_layout_find, with what the options say. */
WP_MUST_USE bool wp_csv_find_layout(WpCsvLayout *layout, WpSpan head, const WpImportOptions *options, GError **error);

/* The same for an import, which may add to a dataset. */
WP_MUST_USE bool wp_table_find_layout(const WpReadContext *input, WpCsvLayout *layout, WpSpan head, GError **error);
