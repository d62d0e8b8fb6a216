/* Query parameters, from text. Each error begins with the parameter's name. All text must be clean (see text.h). */
#pragma once
#include "model/query.h"

enum { WP_TAG_VALUES_MAX = 256 };

WP_MUST_USE bool wp_parse_number(const char *name, const char *text, double min, double max, double *value,
                                 GError **error);

/* OGC API Features wants a limit over the maximum `capped`, not refused. */
WP_MUST_USE bool wp_parse_limit(const char *text, bool capped, uint32_t *limit, GError **error);

/* Metres, or a number with m, km or mi. */
WP_MUST_USE bool wp_parse_radius(const char *text, int64_t *radius_mm, GError **error);

/* These add to the AND `all`. */
WP_MUST_USE bool wp_parse_tag(const char *text, WpFilter *all, GError **error);
WP_MUST_USE bool wp_parse_q(const char *text, WpFilter *all, GError **error);
WP_MUST_USE bool wp_parse_bbox(const char *text, WpFilter *all, GError **error);
