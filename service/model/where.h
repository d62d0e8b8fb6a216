/* `where`: a subset of CQL2 text. docs/queries.md has the grammar. */
#pragma once
#include "model/filter.h"

enum { WP_WHERE_MAX = 8000, WP_WHERE_DEPTH_MAX = 32 };

/* Adds the clean text's filter to the AND `all`. A failure sets *position, in characters from 1. */
WP_MUST_USE bool wp_parse_where(const char *text, WpFilter *all, unsigned *position, GError **error);
