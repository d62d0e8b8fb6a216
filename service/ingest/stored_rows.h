/* mode=add for a dataset with a key: the published rows that the file does not replace are carried over. */
#pragma once
#include "ingest/read_context.h"

/* Notes that the published row with this key goes. The digest is that of the row that replaces it, or 0. */
WP_MUST_USE bool wp_merge_note(const WpReadContext *input, WpSpan key, uint64_t digest, GError **error);

/* Adds the other rows of `input->base` to the sorter, from its index under `index_root`. It sets `input->unchanged`
 * if the result equals that version. */
WP_MUST_USE bool wp_merge_rows(WpReadContext *input, const char *index_root, GError **error);
