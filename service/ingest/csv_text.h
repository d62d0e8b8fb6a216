/* The one table in a source, unpacked and as UTF-8. */
#pragma once
#include "base/source.h"

typedef struct WpTableText WpTableText;

/* `encoding` is an iconv name, or NULL to take the bytes as they are. Borrows the source. */
WP_MUST_USE WpTableText *wp_table_text_open(const WpSource *source, const char *encoding, GError **error);
void wp_table_text_free(WpTableText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpTableText, wp_table_text_free)

/* Appends some more. At the end it appends nothing. */
WP_MUST_USE bool wp_table_text_read(WpTableText *text, WpBytes *out, GError **error);

/* How much of the source was read. */
uint64_t wp_table_text_position(const WpTableText *text);
