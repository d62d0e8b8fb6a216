/* A search whose answers are ordered by travel, if its parameters or its text ask for that. */
#pragma once
#include "http/query_request.h"
#include "search/request.h"

/* As wp_search. If somebody travels, the answers that are not reached are left out, and the others have their keys from
 * wp_travel_key. The answer borrows from *text, which is for the caller to free. */
WP_MUST_USE bool wp_search_with_travel(WpRequest *request, WpQueryRequest *query_request, WpSearch search,
                                       WpSearchAnswer *answer, char **text, GError **error);
