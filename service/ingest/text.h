/* The one text file in a source, unpacked and as UTF-8. */
#pragma once
#include "base/source.h"

typedef struct WpSourceText WpSourceText;

/* `encoding` is an iconv name, or NULL for UTF-8. A byte-order mark overrides it. It borrows the source. */
WP_MUST_USE WpSourceText *wp_source_text_open(const WpSource *source, const char *encoding, GError **error);
void wp_source_text_free(WpSourceText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpSourceText, wp_source_text_free)

/* Appends some more. At the end it appends nothing. */
WP_MUST_USE bool wp_source_text_read(WpSourceText *text, WpBytes *out, GError **error);

/* Appends the first two megabytes or more, or all that there is. */
WP_MUST_USE bool wp_source_text_read_head(WpSourceText *text, WpBytes *out, GError **error);

/* Whether the bytes were in another encoding. */
bool wp_source_text_is_converted(const WpSourceText *text);

/* How much of the source was read. */
uint64_t wp_source_text_position(const WpSourceText *text);
