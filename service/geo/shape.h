/* The area or the lines of a place. Edges are straight in longitude and latitude, and none crosses the antimeridian. */
#pragma once
#include "geo/paths.h"

enum { WP_SHAPE_POINTS_MAX = 2000000 };

/* A finished shape. It is one block of 32-bit words with no pointers, so it can be copied, sorted and mapped from disk.
 * After the paths come the points, and then a tree of boxes over the edges, so that no query reads every point.
 * A wide shape ends in a grid, which grid.h describes. */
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

static inline const WpPoint *wp_shape_points(const WpShape *shape)
{
    return (const WpPoint *)(shape->paths + shape->path_count);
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

/* The same at a glance. It gives WP_COVERAGE_SOME wherever it cannot be sure. */
WpCoverage wp_shape_rough_cover(const WpShape *shape, WpBox box);
