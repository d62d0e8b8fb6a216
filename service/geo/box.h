/* Points and boxes, longitude first, in OSM's unit of 1e-7 degrees. */
#pragma once
#include "base/vector.h"
#include <stdbool.h>
#include <stdint.h>

enum { WP_LON_MAX_E7 = 1800000000, WP_LAT_MAX_E7 = 900000000 };

/* A position on the globe. */
typedef struct {
    int32_t lon_e7, lat_e7;
} WpPoint;

typedef WP_VECTOR(WpPoint) WpPoints;

/* A rectangle in longitude and latitude, with its edges. It never crosses the antimeridian: an area that does is a
 * WpExtent of two boxes. */
typedef struct {
    int32_t west, south, east, north;
} WpBox;

/* One box, or two for an area that crosses the antimeridian. */
typedef struct {
    WpBox boxes[2];
    unsigned count;
} WpExtent;

/* How much of something lies inside a shape. */
typedef enum { WP_COVERAGE_NONE, WP_COVERAGE_SOME, WP_COVERAGE_ALL } WpCoverage;

#define WP_BOX_EMPTY ((WpBox){INT32_MAX, INT32_MAX, INT32_MIN, INT32_MIN})
#define WP_BOX_WORLD ((WpBox){-WP_LON_MAX_E7, -WP_LAT_MAX_E7, WP_LON_MAX_E7, WP_LAT_MAX_E7})

/* A division, so that the result is the double nearest to the seven decimals. */
static inline double wp_degrees(int32_t e7)
{
    return e7 / 1e7;
}

static inline WpBox wp_box_of_point(WpPoint point)
{
    return (WpBox){point.lon_e7, point.lat_e7, point.lon_e7, point.lat_e7};
}

static inline bool wp_box_is_empty(WpBox box)
{
    return box.west > box.east || box.south > box.north;
}

/* A shape whose extent is over this, which is about 2 km, is called wide. */
enum { WP_WIDE_E7 = 200000 };

static inline int64_t wp_box_longer_side(WpBox box)
{
    return MAX((int64_t)box.east - box.west, (int64_t)box.north - box.south);
}

static inline bool wp_box_is_wide(WpBox box)
{
    return wp_box_longer_side(box) > WP_WIDE_E7;
}

static inline WpBox wp_box_union(WpBox a, WpBox b)
{
    return (WpBox){MIN(a.west, b.west), MIN(a.south, b.south), MAX(a.east, b.east), MAX(a.north, b.north)};
}

/* It grows on each side, as far as the edge of the world. */
static inline WpBox wp_box_widened(WpBox box, int64_t units)
{
    return (WpBox){(int32_t)MAX(box.west - units, -WP_LON_MAX_E7), (int32_t)MAX(box.south - units, -WP_LAT_MAX_E7),
                   (int32_t)MIN(box.east + units, WP_LON_MAX_E7), (int32_t)MIN(box.north + units, WP_LAT_MAX_E7)};
}

static inline WpPoint wp_box_centre(WpBox box)
{
    return (WpPoint){(int32_t)(((int64_t)box.west + box.east) / 2), (int32_t)(((int64_t)box.south + box.north) / 2)};
}

static inline WpBox wp_box_intersection(WpBox a, WpBox b)
{
    return (WpBox){MAX(a.west, b.west), MAX(a.south, b.south), MIN(a.east, b.east), MIN(a.north, b.north)};
}

static inline bool wp_box_contains(WpBox outer, WpBox inner)
{
    return outer.west <= inner.west && outer.south <= inner.south && outer.east >= inner.east &&
           outer.north >= inner.north;
}

/* False outside the globe. Rounds to seven decimals. */
bool wp_point_from_degrees(double lon, double lat, WpPoint *point);

/* Exactly the points within these edges, which are on the globe. West beyond east crosses the antimeridian. */
WpExtent wp_extent_from_degrees(double west, double south, double east, double north);

WpCoverage wp_extent_cover(const WpExtent *extent, WpBox box);

/* A straight line between two points. */
typedef struct {
    WpPoint from, to;
} WpEdge;

static inline bool wp_point_equal(WpPoint a, WpPoint b)
{
    return a.lon_e7 == b.lon_e7 && a.lat_e7 == b.lat_e7;
}

/* From west to east, and then from south to north. */
static inline int wp_point_compare(WpPoint a, WpPoint b)
{
    if (a.lon_e7 != b.lon_e7) return a.lon_e7 < b.lon_e7 ? -1 : 1;
    return (a.lat_e7 > b.lat_e7) - (a.lat_e7 < b.lat_e7);
}

static inline bool wp_boxes_meet(WpBox a, WpBox b)
{
    /* It has no branches, since the outcome is seldom predictable. */
    return (MAX(a.west, b.west) <= MIN(a.east, b.east)) & (MAX(a.south, b.south) <= MIN(a.north, b.north));
}

static inline WpBox wp_box_of_edge(WpEdge edge)
{
    return wp_box_union(wp_box_of_point(edge.from), wp_box_of_point(edge.to));
}

/* 1 if the point is to the left of the edge, -1 if it is to the right, and 0 if it is in line with it. It is exact. */
static inline int wp_edge_side(WpEdge edge, WpPoint point)
{
    const int64_t left = ((int64_t)edge.to.lon_e7 - edge.from.lon_e7) * ((int64_t)point.lat_e7 - edge.from.lat_e7);
    const int64_t right = ((int64_t)edge.to.lat_e7 - edge.from.lat_e7) * ((int64_t)point.lon_e7 - edge.from.lon_e7);
    return (left > right) - (left < right);
}

static inline bool wp_edge_meets_box(WpEdge edge, WpBox other)
{
    const WpBox box = wp_box_intersection(other, wp_box_of_edge(edge));
    return !wp_box_is_empty(box) &&
           abs(wp_edge_side(edge, (WpPoint){box.west, box.south}) + wp_edge_side(edge, (WpPoint){box.west, box.north}) +
               wp_edge_side(edge, (WpPoint){box.east, box.south}) +
               wp_edge_side(edge, (WpPoint){box.east, box.north})) < 4;
}
