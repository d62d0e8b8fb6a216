/* The first stage of an import: it tells the format of a file, and calls the reader for that. */
#pragma once
#include "ingest/read_context.h"

/* Recognises the file by its content, and reads it. For an update, the stored rows that stay are added too. Fails if
 * the file changes meanwhile. */
WP_MUST_USE bool wp_read_places(WpReadContext *input, GError **error);
