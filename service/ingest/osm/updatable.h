/* The import of OSM data that keeps its source: the dataset's extracts and its changes are read, and stored again. */
#pragma once
#include "ingest/format.h"
#include "ingest/read_context.h"

/* The job brings either an extract, as a PBF, or a diff. The other is NULL. */
WP_MUST_USE bool wp_read_updatable(WpReadContext *input, const WpSource *extract, WpOpenFile *diff, GError **error);
