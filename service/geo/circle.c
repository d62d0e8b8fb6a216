#include "geo/circle.h"

#define RADIANS_E7 (G_PI / 180e7)
#define ROUNDING 5e-7F

WpCircle wp_circle_around(WpBox box)
{
    const float lon = (float)(((double)box.west + box.east) * RADIANS_E7 / 2),
                lat = (float)(((double)box.south + box.north) * RADIANS_E7 / 2);
    const float half_width = (float)(((double)box.east - box.west) * RADIANS_E7 / 2),
                half_height = (float)(((double)box.north - box.south) * RADIANS_E7 / 2);
    /* The box is widest at the edge that is nearer to the equator. */
    const float across = half_width * MIN(1, cosf(lat) + half_height);
    return (WpCircle){.centre = {cosf(lat) * cosf(lon), cosf(lat) * sinf(lon), sinf(lat)},
                      .radius = sqrtf(across * across + half_height * half_height) + ROUNDING};
}

WpCircle wp_circle_union(WpCircle a, WpCircle b)
{
    const float distance = wp_circle_gap(&(WpCircle){{a.centre[0], a.centre[1], a.centre[2]}},
                                         &(WpCircle){{b.centre[0], b.centre[1], b.centre[2]}});
    if (distance + a.radius <= b.radius) return b;
    if (distance + b.radius <= a.radius) return a;
    const float radius = (distance + a.radius + b.radius) / 2, share = (radius - a.radius) / distance;
    for (int i = 0; i < 3; i++)
        a.centre[i] += share * (b.centre[i] - a.centre[i]);
    a.radius = radius + ROUNDING;
    return a;
}
