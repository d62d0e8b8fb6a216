/* Applies diffs as one change for the log. It finds the objects that they bear on, and reads only those. */
#pragma once

#include "ingest/osm/changes.h"

/* The set has only the job's own diffs, and its bounds. */
WP_MUST_USE bool wp_osm_log_diffs(WpOsmChanges *diffs, GError **error);
