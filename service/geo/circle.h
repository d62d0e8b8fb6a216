/* A bounding circle on the globe, kept as the sphere in space around it. The gap between two takes no trigonometry, so
 * many can be ranked quickly. */
#pragma once
#include "geo/box.h"
#include <math.h>

/* Its unit is the globe's radius, and it is good to a few metres. */
typedef struct {
    float centre[3], radius;
} WpCircle;

WpCircle wp_circle_around(WpBox box);

/* A circle that holds both. */
WpCircle wp_circle_union(WpCircle a, WpCircle b);

/* At most the straight distance between anything in one and anything in the other. It is 0 if they meet. */
static inline float wp_circle_gap(const WpCircle *a, const WpCircle *b)
{
    const float x = a->centre[0] - b->centre[0], y = a->centre[1] - b->centre[1], z = a->centre[2] - b->centre[2];
    const float gap = sqrtf(x * x + y * y + z * z) - a->radius - b->radius;
    return gap > 0 ? gap : 0;
}
