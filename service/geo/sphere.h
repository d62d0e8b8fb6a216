/* Distances on a sphere of the Earth's mean radius.
 *
 * wp_distance_mm decides every answer. The rest only rules places in or out ahead of it, and works in haversines,
 * sin²(angle / 2), which grow with distance and need no inverse function. */
#pragma once
#include "geo/box.h"
#include <math.h>

#define WP_EARTH_RADIUS_M 6371008.8
#define WP_DEGREE (G_PI / 180)              /* in radians */
#define WP_ANYWHERE_MM INT64_C(20015115000) /* beyond the antipode */

/* An angle, as its sine and cosine. */
typedef struct {
    double sin, cos;
} WpAngle;

/* A position to measure from. */
typedef struct {
    double lon, lat; /* degrees, not rounded */
    WpAngle lon_angle, lat_angle;
    WpBox box; /* the whole units around it */
} WpOrigin;

/* A box with the sines and cosines of its edges, for quick bounds on distance. */
typedef struct {
    WpBox box;
    WpAngle west, south, east, north;
} WpSphereBox;

/* Estimated haversines around one distance. Under `below`, wp_distance_mm is surely less than that distance; over
 * `above` it is surely more; in between it has to be asked. */
typedef struct {
    double below, above;
} WpHaversineRange;

/* The angles between neighbours are small. For those, a few terms of Taylor's series are as exact as libm, and far
 * quicker. */
static inline double wp_sine(double x)
{
    const double square = x * x;
    if (G_UNLIKELY(square > 0.003)) return sin(x);
    return x * (1 + square * (-1.0 / 6 + square * (1.0 / 120 + square * (-1.0 / 5040 + square * (1.0 / 362880)))));
}

WpOrigin wp_origin_at(double lon, double lat);

static inline WpOrigin wp_origin_of(WpPoint point)
{
    return wp_origin_at(wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
}

WpSphereBox wp_sphere_box_of(WpBox box);
WpHaversineRange wp_haversine_range_at(int64_t distance_mm);

/* A point whose estimate is over this is surely farther, by wp_distance_mm, than one with the given estimate. */
double wp_haversine_surely_beyond(double haversine);

double wp_distance_m(double lon1, double lat1, double lon2, double lat2);
int64_t wp_distance_mm(const WpOrigin *origin, WpPoint point);

/* The greatest whole distance that, as a number of metres, is at most `metres`. */
int64_t wp_radius_mm(double metres);

/* Estimates for the nearest and the farthest spot of a box. */
double wp_sphere_box_nearest(const WpSphereBox *bounds, const WpOrigin *origin);
double wp_sphere_box_farthest(const WpSphereBox *bounds, const WpOrigin *origin);

/* Bounds for WP_BOX_BATCH plain boxes at once: at most the haversine to the nearest spot of each, or at least that to
 * the farthest. They are looser than the two above, most of all for a box that is both large and far away. */
enum { WP_BOX_BATCH = 8 };
void wp_boxes_nearest(const WpOrigin *origin, const WpBox *boxes, float *haversines);
void wp_boxes_farthest(const WpOrigin *origin, const WpBox *boxes, float *haversines);

/* An extent that holds every point within the distance. */
WpExtent wp_extent_around(const WpOrigin *origin, int64_t distance_mm);
