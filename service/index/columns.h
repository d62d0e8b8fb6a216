/* Chooses the tags of a layer that deserve a column: all of a table's, or an extract's common ones. */
#pragma once
#include "index/index.h"
#include "model/columns.h"

/* The version's own keys are saved beside its segments, so only the first call reads them all. `name` never gets a
 * column. */
WP_MUST_USE bool wp_index_find_columns(WpIndex *index, WpTagColumns *columns, const WpDeadline *deadline,
                                       GError **error);
