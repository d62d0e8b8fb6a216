/* Finds a point among those that a shape is drawn through. */
#pragma once

#include "geo/shape.h"

/* Whether the point is a corner of the shape. If so, *near becomes its index. The search is quickest if *near is
 * already next to that, but any value will do. */
bool wp_shape_has_corner(const WpShape *shape, WpPoint point, uint32_t *near);
