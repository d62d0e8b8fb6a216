/* Decides whether a file updates the dataset or replaces it, and with which options it is then read. */
#pragma once
#include "ingest/format.h"
#include "ingest/read_context.h"

/* For an update it sets the context's `base`, and in either case it adds the dataset's options to the job's. It fails
 * if the dataset cannot take such a file. */
WP_MUST_USE bool wp_update_plan(WpReadContext *input, WpFormat format, GError **error);

/* The published index of a layer, with its directory. Without that, each look-up of an id would search all of it. */
WP_MUST_USE WpIndex *wp_update_index(const WpReadContext *input, WpLayer layer, GError **error);
