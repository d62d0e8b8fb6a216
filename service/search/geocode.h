/* Places the rows of a file by their addresses. */
#pragma once
#include "search/request.h"

enum { WP_CONFIDENCE_SURE = 80 };

/* The keys that the option `address` names. */
GStrv wp_address_keys_parse(const char *list);

/* Replaces the text with the address in a row's packed tags, or with nothing if it has none or lacks its street. If
 * `keys` is NULL, they are chosen from the row's own, and a town alone is then no address. */
void wp_geocode_text(WpBytes *text, WpSpan tags, char *const *keys);

/* Searches for one place with this text, which takes the place of the search's own. *fault is set to the reason, unless
 * the first answer has the `least` confidence. */
WP_MUST_USE bool wp_geocode(WpSearch search, const char *text, unsigned least, WpSearchAnswer *answer, char **fault,
                            GError **error);
