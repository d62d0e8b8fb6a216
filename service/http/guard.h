/* Who may make a request: docs/running.md has the rules. */
#pragma once
#include "http/request.h"

/* Checks Host, Origin and the token against the route's access, sets the request's rights, and adds the CORS headers.
 */
WP_MUST_USE bool wp_guard_check(WpRequest *request, GError **error);
