/* An export's filters, which are those of a query, but come as JSON. */
#pragma once
#include "base/json.h"
#include "model/parameters.h"
#include "model/query.h"

/* Appends each filter in the request, and any geometry, lat, lon and radius, as the text that a query string would
 * have. */
WP_MUST_USE bool wp_export_filters_read(const json_t *request, WpParameters *filters, GError **error);

/* Adds those to a query from wp_query_of_all. */
WP_MUST_USE bool wp_export_filters_apply(const WpParameters *filters, WpQuery *query, WpRegionSource *regions,
                                         const WpDeadline *deadline, GError **error);
