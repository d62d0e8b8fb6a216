/* Sorts the terms of a lexicon's names, and writes all that follows the names. */
#pragma once
#include "base/sort/sorter.h"
#include "index/cached_file.h"
#include "search/lexicon/format.h"

/* Gives the sorter one term of a name. */
WP_MUST_USE bool wp_term_table_add(WpSorter *terms, unsigned thread, WpSpan text, WpNameId name, GError **error);

WP_MUST_USE bool wp_term_table_write(WpSorter *terms, WpCheckedWriter *file, WpBuildLimits limits,
                                     const WpDeadline *deadline, GError **error);
