/* The route of a journey, and where places lie beside it. Like a shape's, its edges are straight in longitude and
 * latitude, and one that spans over 180° goes the short way. It does not change once it is made. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"
#include "geo/sphere.h"

enum { WP_JOURNEY_VERTICES_MAX = 1000000 };

typedef struct WpJourney WpJourney;

/* Where a route passes a place most closely. Of passes that are equally close, it is the first. */
typedef struct {
    int64_t along_mm, distance_mm;
} WpPass;

/* The positions are in degrees, and there is at least one. Places beyond the radius are not beside it. */
WP_MUST_USE WpJourney *wp_journey_new(const WpXy *positions, size_t count, int64_t radius_mm, GError **error);
void wp_journey_free(WpJourney *route);

/* False only if nothing in the box is within the radius. */
bool wp_journey_may_reach(const WpJourney *route, WpBox box);

/* Measures to the shape, or if that is NULL to the point. False beyond the radius. */
bool wp_journey_pass(const WpJourney *route, WpPoint point, const WpShape *shape, WpPass *pass);

/* Fills at most `most` extents that together hold everything within the radius, and returns their number. */
size_t wp_journey_cover(const WpJourney *route, WpExtent *extents, size_t most);
