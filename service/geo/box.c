#include "geo/box.h"
#include <math.h>

bool wp_point_from_degrees(double lon, double lat, WpPoint *point)
{
    if (!(fabs(lon) <= 180 && fabs(lat) <= 90)) return false;
    *point = (WpPoint){(int32_t)llround(lon * 1e7), (int32_t)llround(lat * 1e7)};
    return true;
}

static int32_t first_at_or_above(double degrees)
{
    const int32_t nearest = (int32_t)llround(degrees * 1e7);
    return nearest + (wp_degrees(nearest) < degrees);
}

WpExtent wp_extent_from_degrees(double west, double south, double east, double north)
{
    const WpBox box = {first_at_or_above(west), first_at_or_above(south), -first_at_or_above(-east),
                       -first_at_or_above(-north)};
    if (west <= east) return (WpExtent){.boxes = {box}, .count = 1};
    return (WpExtent){
        .boxes = {{box.west, box.south, WP_LON_MAX_E7, box.north}, {-WP_LON_MAX_E7, box.south, box.east, box.north}},
        .count = 2};
}

WpCoverage wp_extent_cover(const WpExtent *extent, WpBox box)
{
    WpCoverage cover = WP_COVERAGE_NONE;
    for (unsigned i = 0; i < extent->count; i++) {
        if (wp_box_contains(extent->boxes[i], box)) return WP_COVERAGE_ALL;
        if (wp_boxes_meet(extent->boxes[i], box)) cover = WP_COVERAGE_SOME;
    }
    return cover;
}
