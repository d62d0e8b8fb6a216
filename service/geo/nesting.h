/* Makes polygons of rings that touch neither themselves nor each other, by which of them lies in which. */
#pragma once
#include "geo/shape.h"

/* Appends the polygons by the even-odd rule. It appends nothing, and returns false, if there are hundreds of rings or
 * one of them encloses nothing. `points` are the shape's. */
bool wp_nest_rings(const WpShape *shape, const WpPoint *points, WpPaths *out);
