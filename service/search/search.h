/* Finds what a person means by some text: a name, an address, or a kind of place. */
#pragma once
#include "search/request.h"

/* Refuses a text as wp_phrase_parse_query does. The answer borrows from the text. */
WP_MUST_USE bool wp_search(const WpSearch *search, WpSearchAnswer *answer, GError **error);

/* Appends the first rows that are other places than those already there and that the search accepts, with their
 * addresses, until its limit is reached. It reads no text. */
WP_MUST_USE bool wp_search_add_rows(const WpSearch *search, const WpFounds *rows, WpFounds *answers, GError **error);

static inline const char *wp_match_level_name(WpMatchLevel level)
{
    return (const char *const[]){
        "place", "house", "interpolated", "crossing", "street", "postcode", "area", "position"}[level];
}
