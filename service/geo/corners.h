/* Finds a point among those that a shape is drawn through. */
#pragma once

#include "geo/shape.h"

/* Whether it is one of them. *near is any index, and moves to the point's. The search is quickest if that is next to
 * it. */
bool wp_shape_has_corner(const WpShape *shape, WpPoint point, uint32_t *near);
