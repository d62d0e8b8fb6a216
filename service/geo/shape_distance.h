/* The distance on the sphere from a position to a shape. */
#pragma once
#include "geo/shape.h"
#include "geo/sphere.h"

/* It is 0 inside an area, and otherwise the distance to the nearest spot of an edge, to within a few centimetres or one
 * part in ten thousand. It is always the distance to some spot of the shape, so the bounds of its box hold for it. */
int64_t wp_shape_distance_mm(const WpShape *shape, const WpOrigin *origin);

/* The same, but far quicker for a shape that lies beyond this haversine, for which it may give -1. */
int64_t wp_shape_distance_within_mm(const WpShape *shape, const WpOrigin *origin, double haversine);

/* Whether that distance is at most the radius, whose range of haversines is `ring`. */
bool wp_shape_is_within(const WpShape *shape, const WpOrigin *origin, int64_t radius_mm, WpHaversineRange ring);

/* At most the haversine of the distance to any spot of the box. It is quicker than wp_sphere_box_nearest for a box
 * whose sines are not known, and close for a small one. */
double wp_box_haversine_bound(WpBox box, const WpOrigin *origin);
