/* The area or the lines of a place. Edges are straight in longitude and latitude, and none crosses the antimeridian. */
#pragma once
#include "base/packed.h"
#include "geo/paths.h"

enum { WP_SHAPE_POINTS_MAX = 2000000 };

/* A finished shape. It is one block of 32-bit words with no pointers, so it can be copied, sorted and mapped from disk.
 * After the paths come the points, as offsets from the box's corner in as few bits as its size allows. Then comes a
 * tree of boxes over the edges, so that no query reads every point. A wide shape ends in a grid, which grid.h
 * describes. */
typedef struct {
    WpBox box;
    uint32_t path_count, point_count;
    float area_m2;
    WpPath paths[];
} WpShape;

/* Replaces the contents of `words` with the shape of at least one path, and returns that. */
const WpShape *wp_shape_pack(const WpPaths *paths, WpU32Vector *words);

/* The same with no area and no grid. It is only for wp_shape_search and wp_shape_winding. */
const WpShape *wp_shape_pack_edges(const WpPaths *paths, WpU32Vector *words);

/* The size of the whole block, in 32-bit words. */
size_t wp_shape_words(const WpShape *shape);

/* Whether so many words are a shape that every function here can be given safely. */
bool wp_shape_is_sound(const uint32_t *words, size_t count);

/* What it takes to read a shape's points. */
typedef struct {
    const char *bytes;
    WpPoint corner;
    unsigned lon_bits, bits; /* of the longitude, and of a whole point */
} WpShapePoints;

static inline WpShapePoints wp_shape_points(const WpShape *shape)
{
    const WpBox box = shape->box;
    const unsigned lon_bits = g_bit_storage((uint32_t)box.east - (uint32_t)box.west),
                   lat_bits = g_bit_storage((uint32_t)box.north - (uint32_t)box.south);
    return (WpShapePoints){.bytes = (const char *)(shape->paths + shape->path_count),
                           .corner = {box.west, box.south},
                           .lon_bits = lon_bits,
                           .bits = wp_packed_width(lon_bits + lat_bits)};
}

static inline WpPoint wp_shape_point(WpShapePoints points, size_t index)
{
    /* The load ends with the point and may begin in the header, so it never reads beyond the shape. */
    const size_t end = (index + 1) * points.bits;
    const uint64_t both = wp_load_u64(points.bytes + (end + 7) / 8 - sizeof both) << -end % 8 >> (64 - points.bits);
    const uint32_t east = both & (((uint64_t)1 << points.lon_bits) - 1), north = both >> points.lon_bits;
    return (WpPoint){(int32_t)((uint32_t)points.corner.lon_e7 + east),
                     (int32_t)((uint32_t)points.corner.lat_e7 + north)};
}

static inline bool wp_shape_has_area(const WpShape *shape)
{
    return shape->paths[0].role == WP_PATH_OUTER;
}

/* A search through the edges whose boxes meet a window. It skips each box whose rank is not below `limit`, and takes
 * the others from the lowest rank up. Either function may lower the limit, or narrow the window. */
typedef struct WpEdgeSearch {
    WpBox window;
    /* If it is NULL, every box has rank 0. */
    double (*rank)(struct WpEdgeSearch *search, WpBox box);
    /* `index` is that of the edge's first point. A path of one point has one edge, from that point to itself. */
    void (*visit)(struct WpEdgeSearch *search, WpEdge edge, uint32_t path, uint32_t index);
    double limit;
} WpEdgeSearch;

void wp_shape_search(const WpShape *shape, WpEdgeSearch *search);

/* How many times the rings go round a position, counted anticlockwise. It is 0 outside the area. */
int wp_shape_winding(const WpShape *shape, double lon_e7, double lat_e7);

/* How much of the box the shape holds. A point on an edge is held. */
WpCoverage wp_shape_cover(const WpShape *shape, WpBox box);

/* The same from the box and the grid alone. It gives WP_COVERAGE_SOME wherever it cannot be sure. */
WpCoverage wp_shape_rough_cover(const WpShape *shape, WpBox box);

/* Prefetches what a query near the box reads first, after the header. */
void wp_shape_prefetch(const WpShape *shape, WpBox near);
