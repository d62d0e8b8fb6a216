/* Ties a parsed query to the version that it will run on. */
#pragma once
#include "catalog/version.h"
#include "model/group_counts.h"
#include "model/query.h"

/* Fails if the version lacks the layer. `what` begins the error. */
WP_MUST_USE bool wp_version_check_layer(const WpVersion *version, WpLayer layer, const char *what, GError **error);

/* Finds the area that `within` names by its id, works out the local time, and refuses a query that would give a
 * misleading answer. The query then borrows from the version. */
WP_MUST_USE bool wp_version_bind_query(WpVersion *version, WpQuery *query, const WpDeadline *deadline, GError **error);

/* Makes the counts group by the whole boundaries with this admin_level, which they borrow from the version. Those that
 * have no area are appended to `cut`. */
WP_MUST_USE bool wp_version_group_by_boundaries(WpVersion *version, const char *level, WpGroupCounts *counts,
                                                WpHits *cut, const WpDeadline *deadline, GError **error);

/* What the version says of its places' clocks. Datasets that were given different zones go by their positions. */
WpTimeParameters wp_version_time_parameters(const WpVersion *version);
