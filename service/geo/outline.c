/* A parallel that passes through no corner crosses the outline into and out of the area in turn, whichever ring each
 * edge belongs to. The point is the middle of the widest interval inside. */
#include "geo/outline.h"
#include "base/processor.h"
#include "geo/sphere.h"
#include <math.h>
#include <stdlib.h>

#define TURN_E7 (2 * (int64_t)WP_LON_MAX_E7)
enum { EDGES_TRIED = 64, RINGS_COMPARED = 8, ENDS_COMPARED = 64 };

typedef struct {
    double width, lon_e7;
    int32_t lat_e7;
} Interval;

void wp_outline_reset(WpOutline *outline)
{
    outline->edges.count = outline->loose_ends.count = 0;
}

void wp_outline_clear(WpOutline *outline)
{
    wp_vector_clear(&outline->edges);
    wp_vector_clear(&outline->loose_ends);
    wp_vector_clear(&outline->crossings);
}

static int compare_points(const void *a, const void *b)
{
    return wp_point_compare(*(const WpPoint *)a, *(const WpPoint *)b);
}

void wp_outline_add_path(WpOutline *outline, const WpPoint *points, size_t count)
{
    WpEdge *edges = wp_vector_reserve(&outline->edges, count);
    for (size_t i = 1; i < count; i++)
        edges[i - 1] = (WpEdge){points[i - 1], points[i]};
    outline->edges.count += MAX(count, 1) - 1;
    if (count < 2 || wp_point_equal(points[0], points[count - 1])) return;
    wp_vector_push(&outline->loose_ends, points[0]);
    wp_vector_push(&outline->loose_ends, points[count - 1]);
}

/* Two ends on one spot are a joint. Returns how many others there are, which it moves to the front. */
static size_t drop_joints(WpPoint *ends, size_t count)
{
    size_t loose = 0;
    if (count) qsort(ends, count, sizeof *ends, compare_points);
    for (size_t i = 0; i < count; i++)
        if (i + 1 < count && wp_point_equal(ends[i], ends[i + 1]))
            i++;
        else
            ends[loose++] = ends[i];
    return loose;
}

static double gap(WpPoint a, WpPoint b)
{
    return hypot((double)a.lon_e7 - b.lon_e7, (double)a.lat_e7 - b.lat_e7);
}

/* Joins each loose end to the nearest other. */
static void close_gaps(WpOutline *outline)
{
    WpPoint *ends = outline->loose_ends.items;
    const size_t count = drop_joints(ends, outline->loose_ends.count);
    for (size_t i = 0; i + 1 < count; i += 2) {
        size_t nearest = i + 1;
        for (size_t other = i + 2; other < MIN(count, i + ENDS_COMPARED); other++)
            if (gap(ends[i], ends[other]) < gap(ends[i], ends[nearest])) nearest = other;
        wp_vector_push(&outline->edges, (WpEdge){ends[i], ends[nearest]});
        ends[nearest] = ends[i + 1];
    }
    outline->loose_ends.count = 0;
}

bool wp_outline_holds(WpOutline *outline, WpPoint point)
{
    close_gaps(outline);
    bool inside = false;
    for (size_t i = 0; i < outline->edges.count; i++) {
        const WpEdge edge = outline->edges.items[i];
        if ((edge.from.lat_e7 > point.lat_e7) == (edge.to.lat_e7 > point.lat_e7)) continue;
        const double along = ((double)point.lat_e7 - edge.from.lat_e7) / ((double)edge.to.lat_e7 - edge.from.lat_e7);
        inside ^= point.lon_e7 < edge.from.lon_e7 + along * ((double)edge.to.lon_e7 - edge.from.lon_e7);
    }
    return inside;
}

/* An edge from -180 to 180 goes all the way round, as Antarctica's does. */
static bool crosses_antimeridian(WpEdge edge)
{
    const int64_t span = llabs((int64_t)edge.to.lon_e7 - edge.from.lon_e7);
    return span > WP_LON_MAX_E7 && span < TURN_E7;
}

static double unwrapped(WpPoint point, bool wraps)
{
    return (double)(point.lon_e7 + (wraps && point.lon_e7 < 0 ? TURN_E7 : 0));
}

static int32_t wrapped(double lon_e7)
{
    const int64_t whole = llrint(lon_e7);
    return (int32_t)(whole > WP_LON_MAX_E7 ? whole - TURN_E7 : whole);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The latitudes of the nearest corners to the south of a parallel or on it, and to its north. */
WP_WITH_AVX2 static void find_corners_around(const WpOutline *outline, int32_t lat_e7, int64_t *below, int64_t *above)
{
    /* A difference with the wrong sign wraps round to a number that is larger than any with the right one. */
    uint32_t south = INT32_MAX, north = INT32_MAX;
    const WpPoint *corners = (const WpPoint *)outline->edges.items;
    for (size_t i = 0; i < 2 * outline->edges.count; i++) {
        south = MIN(south, (uint32_t)lat_e7 - (uint32_t)corners[i].lat_e7);
        north = MIN(north, (uint32_t)corners[i].lat_e7 - (uint32_t)lat_e7 - 1);
    }
    *below = south == INT32_MAX ? INT32_MIN : (int64_t)lat_e7 - south;
    *above = north == INT32_MAX ? INT32_MAX : (int64_t)lat_e7 + north + 1;
}

/* Tries the parallel that is midway between the corners on either side of `near_e7`, and keeps a wider interval. */
static void try_parallel(WpOutline *outline, int32_t near_e7, bool wraps, Interval *best)
{
    const WpEdge *edges = outline->edges.items, *end = edges + outline->edges.count;
    int64_t below, above;
    find_corners_around(outline, near_e7, &below, &above);
    if (above - below < 2) return;
    const int32_t lat_e7 = (int32_t)(below + (above - below) / 2);

    outline->crossings.count = 0;
    for (const WpEdge *edge = edges; edge < end; edge++) {
        if ((edge->from.lat_e7 > lat_e7) == (edge->to.lat_e7 > lat_e7)) continue;
        const double from = unwrapped(edge->from, wraps),
                     along = ((double)lat_e7 - edge->from.lat_e7) / ((double)edge->to.lat_e7 - edge->from.lat_e7);
        wp_vector_push(&outline->crossings, from + along * (unwrapped(edge->to, wraps) - from));
    }
    double *crossings = outline->crossings.items;
    const size_t count = outline->crossings.count;
    if (count == 2)
        memcpy(crossings, (double[]){MIN(crossings[0], crossings[1]), MAX(crossings[0], crossings[1])},
               2 * sizeof *crossings);
    if (count > 2) qsort(crossings, count, sizeof *crossings, compare_doubles);
    for (size_t i = 0; i + 1 < count; i += 2)
        if (crossings[i + 1] - crossings[i] > best->width)
            *best = (Interval){.width = crossings[i + 1] - crossings[i],
                               .lon_e7 = (crossings[i] + crossings[i + 1]) / 2,
                               .lat_e7 = lat_e7};
}

static int32_t halfway(int32_t a, int32_t b)
{
    return (int32_t)(((int64_t)a + b) >> 1);
}

bool wp_outline_inner_point(WpOutline *outline, WpPoint *point)
{
    close_gaps(outline);
    const WpEdge *edges = outline->edges.items;
    const size_t count = outline->edges.count;
    WpBox box = WP_BOX_EMPTY;
    bool wraps = false, one_ring = true;
    for (size_t i = 0; i < count; i++) {
        box = wp_box_union(box, wp_box_of_edge(edges[i]));
        wraps |= crosses_antimeridian(edges[i]);
        one_ring &= !i || wp_point_equal(edges[i - 1].to, edges[i].from);
    }
    /* Any interval over one unit wide has a whole number strictly inside. */
    Interval best = {.width = 1.001, .lat_e7 = INT32_MIN};
    if (count) try_parallel(outline, halfway(box.south, box.north), wraps, &best);
    /* The middle of several rings can be open sea, or the tip of an islet. */
    const size_t tries = MIN(count, EDGES_TRIED);
    for (size_t i = 0; i < tries && (best.lat_e7 == INT32_MIN || (!one_ring && i < RINGS_COMPARED)); i++) {
        /* The stride spreads the first few tries over the whole outline. */
        const size_t turn = tries == EDGES_TRIED ? i % RINGS_COMPARED * RINGS_COMPARED + i / RINGS_COMPARED : i;
        const WpEdge edge = edges[turn * count / tries];
        try_parallel(outline, halfway(edge.from.lat_e7, edge.to.lat_e7), wraps, &best);
    }
    if (best.lat_e7 == INT32_MIN) return false;
    *point = (WpPoint){wrapped(best.lon_e7), best.lat_e7};
    return true;
}

/* In radians. `base` is a latitude nearby, whose sine and cosine are known. */
static inline double length_of(WpPoint from, WpPoint to, WpAngle base, int32_t base_e7)
{
    const double radians = G_PI / 180e7, middle = (((double)from.lat_e7 + to.lat_e7) / 2 - base_e7) * radians;
    const double across = wp_sine(((double)to.lon_e7 - from.lon_e7) * radians / 2),
                 along = wp_sine(((double)to.lat_e7 - from.lat_e7) * radians / 2);
    const double half = wp_sine(middle / 2), cosine = base.cos * (1 - 2 * half * half) - base.sin * wp_sine(middle);
    /* The product of the two latitudes' cosines, from that of their mean. */
    const double haversine = along * along + MAX(cosine * cosine - along * along, 0) * across * across;
    return 2 * (haversine < 1e-8 ? sqrt(haversine) * (1 + haversine / 6) : asin(sqrt(MIN(haversine, 1))));
}

WpPoint wp_path_midpoint(const WpPoint *points, size_t count)
{
    const double lat = points[0].lat_e7 * (G_PI / 180e7);
    const WpAngle base = {sin(lat), cos(lat)};
    enum { LENGTHS_CACHED = 256 };
    double left = 0, lengths[LENGTHS_CACHED];
    for (size_t i = 1; i < count; i++)
        left += (lengths[i < LENGTHS_CACHED ? i : 0] = length_of(points[i - 1], points[i], base, points[0].lat_e7)) / 2;
    for (size_t i = 1; i < count; i++) {
        const WpPoint from = points[i - 1], to = points[i];
        const double edge = i < LENGTHS_CACHED ? lengths[i] : length_of(from, to, base, points[0].lat_e7);
        if (left >= edge) {
            left -= edge;
            continue;
        }
        const bool wraps = llabs((int64_t)to.lon_e7 - from.lon_e7) > WP_LON_MAX_E7;
        const double along = left / edge, lon_e7 = unwrapped(from, wraps);
        return (WpPoint){wrapped(lon_e7 + along * (unwrapped(to, wraps) - lon_e7)),
                         (int32_t)llrint(from.lat_e7 + along * ((double)to.lat_e7 - from.lat_e7))};
    }
    return points[count - 1];
}
