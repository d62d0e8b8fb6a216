/* Reads the parameters of a query that are not filters. Each error begins with the parameter's name. All text must be
 * clean (see text.h). */
#pragma once
#include "model/query.h"

WP_MUST_USE bool wp_parse_number(const char *name, const char *text, double min, double max, double *value,
                                 GError **error);

/* OGC API Features wants a limit over the maximum `capped`, not refused. */
WP_MUST_USE bool wp_parse_limit(const char *text, bool capped, uint32_t *limit, GError **error);

/* Metres, or a number with m, km or mi. */
WP_MUST_USE bool wp_parse_radius(const char *text, int64_t *radius_mm, GError **error);

/* The point of `lat` and `lon`. It fails if either is NULL. */
WP_MUST_USE bool wp_parse_origin(const char *lat_text, const char *lon_text, WpOrigin *origin, GError **error);
