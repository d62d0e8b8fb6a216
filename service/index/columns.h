/* Chooses the tags of a layer that deserve a column: all of a table's, or an extract's common ones. */
#pragma once
#include "index/index.h"
#include "model/columns.h"

/* What the version has is saved beside its segments. `name` is never among them. */
WP_MUST_USE bool wp_index_find_columns(WpIndex *index, WpTagColumns *columns, const WpDeadline *deadline,
                                       GError **error);
