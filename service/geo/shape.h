/* The area or the lines of a place. Edges are straight in longitude and latitude, and none crosses the antimeridian. */
#pragma once
#include "geo/box.h"

enum { WP_SHAPE_POINTS_MAX = 2000000 };

/* A polygon is an outer ring followed by its holes. Polygons come before lines, and a line of one point is that point.
 */
typedef enum { WP_PATH_OUTER, WP_PATH_HOLE, WP_PATH_LINE } WpPathRole;

/* One ring or line. It has the points from the end of the path before it. A ring's last point repeats its first. */
typedef struct {
    uint32_t end : 30;
    uint32_t role : 2;
} WpPath;

/* Paths that are still being gathered. It starts as {0}. */
typedef struct {
    WpPoints points;
    WP_VECTOR(WpPath) paths;
} WpPaths;

/* A finished shape. It is one block of 32-bit words with no pointers, so it can be copied, sorted and mapped from disk.
 * After the paths come the points, and then a tree of boxes over the edges, so that no query reads every point. */
typedef struct {
    WpBox box;
    uint32_t path_count, point_count;
    float area_m2;
    WpPath paths[];
} WpShape;

void wp_paths_clear(WpPaths *paths);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPaths, wp_paths_clear)

static inline void wp_paths_reset(WpPaths *paths)
{
    paths->points.count = paths->paths.count = 0;
}

/* Where the path with this number begins. */
static inline uint32_t wp_path_start(const WpPath *paths, size_t path)
{
    return path ? paths[path - 1].end : 0;
}

/* Whether there are points after the last path that was ended. */
static inline bool wp_paths_is_open(const WpPaths *paths)
{
    return paths->points.count > wp_path_start(paths->paths.items, paths->paths.count);
}

/* Appends a point to the path that is not ended yet, unless it repeats the one before. */
static inline void wp_paths_add_point(WpPaths *paths, WpPoint point)
{
    if (!paths->points.count || !wp_point_equal(point, paths->points.items[paths->points.count - 1]) ||
        !wp_paths_is_open(paths))
        wp_vector_push(&paths->points, point);
}

/* Ends that path, if it has any points. */
void wp_paths_end(WpPaths *paths, WpPathRole role);

/* Replaces the contents of `words` with the shape of at least one path, and returns that. */
const WpShape *wp_shape_pack(const WpPaths *paths, WpU32Vector *words);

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

/* A search through a shape's edges, which skips each box whose rank is not below `limit`, and takes the others from the
 * lowest rank up. Either function may lower the limit. */
typedef struct WpEdgeSearch {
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
