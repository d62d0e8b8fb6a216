/* The one CSV file in a source, unpacked and as UTF-8. */
#pragma once
#include "base/source.h"

typedef struct WpCsvText WpCsvText;

/* `encoding` is an iconv name, or NULL to take the bytes as they are. It borrows the source. */
WP_MUST_USE WpCsvText *wp_csv_text_open(const WpSource *source, const char *encoding, GError **error);
void wp_csv_text_free(WpCsvText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpCsvText, wp_csv_text_free)

/* Appends some more. At the end it appends nothing. */
WP_MUST_USE bool wp_csv_text_read(WpCsvText *text, WpBytes *out, GError **error);

/* How much of the source was read. */
uint64_t wp_csv_text_position(const WpCsvText *text);
