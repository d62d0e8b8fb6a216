/* An update first attempts to append its rows to the dataset's log. A reader declines the attempt if the update needs
 * a whole new version. */
#pragma once

#include "index/queries.h"
#include "ingest/read_context.h"

/* Ends the attempt, so that the update is made as a whole version. It is always false. */
bool wp_attempt_decline(const WpReadContext *input, const char *reason, GError **error);
/* Declines if so many bytes would not fit the log. */
WP_MUST_USE bool wp_attempt_check_size(const WpReadContext *input, uint64_t size, GError **error);

/* Whether the row differs from the stored one, which has no batch if there is none. `tags` is scratch space. */
bool wp_row_differs(const WpChangedRow *row, const WpHit *stored, WpBytes *tags);
/* Adds such a row to the change. */
WP_MUST_USE bool wp_attempt_add_row(const WpReadContext *input, const WpChangedRow *row, const WpHit *stored,
                                    GError **error);
