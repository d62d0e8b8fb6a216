/* The rings and lines that a shape is made from. */
#pragma once
#include "base/bytes.h"
#include "geo/box.h"

/* A polygon is an outer ring and then its holes. Polygons come before lines. A line of one point is that point. */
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

static inline void wp_paths_clear(WpPaths *paths)
{
    wp_vector_clear(&paths->points);
    wp_vector_clear(&paths->paths);
}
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

/* The same for many. */
static inline void wp_paths_add_points(WpPaths *paths, const WpPoint *points, size_t count)
{
    if (!count) return;
    wp_paths_add_point(paths, points[0]);
    WpPoint *next = wp_vector_reserve(&paths->points, count);
    for (size_t i = 1; i < count; i++) {
        *next = points[i];
        next += wp_load_u64(&points[i]) != wp_load_u64(&points[i - 1]);
    }
    paths->points.count = next - paths->points.items;
}

/* Ends that path, if it has any points. */
static inline void wp_paths_end(WpPaths *paths, WpPathRole role)
{
    if (wp_paths_is_open(paths)) wp_vector_push(&paths->paths, (WpPath){.end = paths->points.count, .role = role});
}

/* Twice the area of a ring on the plane, which is positive if it goes anticlockwise. */
static inline double wp_ring_signed_area(const WpPoint *ring, size_t count)
{
    double sum = 0;
    for (size_t i = 1; i < count; i++)
        sum += ((double)ring[i - 1].lon_e7 - ring[i].lon_e7) *
               ((double)ring[i - 1].lat_e7 + ring[i].lat_e7 - 2.0 * ring[0].lat_e7);
    return sum;
}
