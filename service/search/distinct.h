/* Keeps one row for each real place. */
#pragma once
#include "search/request.h"

/* Appends the first rows that are other places than those already there, with their addresses and distances, until the
 * search's limit is reached. */
WP_MUST_USE bool wp_search_add_distinct(const WpSearch *search, const WpFounds *rows, WpFounds *answers,
                                        GError **error);
