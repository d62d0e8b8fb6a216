/* Some positions can only be judged beside all the others of their file: 0,0, and a longitude over 180. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"

/* What is known of a file's positions. It starts as {0}. */
typedef struct {
    uint64_t count, plain, beyond_180, swapped, projected;
    WpXy low, high;                 /* around the plain ones */
    double low_beyond, high_beyond; /* the range of the longitudes over 180 */
    bool any_near_zero;
    unsigned quadrants; /* a bit for each quarter of the globe around 0,0 that has a plain one */
} WpPositionCensus;

/* Counts a position in degrees, and returns whether it is in doubt. */
bool wp_census_add(WpPositionCensus *census, WpXy position);

/* Once all are counted: whether a position that was in doubt is a place, and where. */
bool wp_census_resolve(const WpPositionCensus *census, WpXy position, WpPoint *point);

/* Fails if so many positions are wrong in one way that the rest cannot be trusted. */
WP_MUST_USE bool wp_census_check(const WpPositionCensus *census, bool has_crs, GError **error);
