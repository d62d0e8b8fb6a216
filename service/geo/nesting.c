#include "geo/nesting.h"

/* Each ring is compared with each other one. */
enum { RINGS_MAX = 256 };

/* One of several rings that do not touch. */
typedef struct Ring {
    const WpPoint *points;
    uint32_t count;           /* without the last, which repeats the first */
    uint32_t start;           /* the westernmost point, and of those the southernmost */
    double area;              /* positive if it goes anticlockwise */
    unsigned depth;           /* the number of rings around it */
    const struct Ring *outer; /* itself, or that of which it is a hole */
} Ring;

static Ring ring_of(const WpShape *rings, const WpPoint *points, uint32_t path)
{
    const uint32_t first = wp_path_start(rings->paths, path);
    Ring ring = {.points = points + first, .count = rings->paths[path].end - first - 1};
    for (uint32_t i = 1; i < ring.count; i++)
        if (wp_point_compare(ring.points[i], ring.points[ring.start]) < 0) ring.start = i;
    ring.area = wp_ring_signed_area(ring.points, ring.count + 1);
    return ring;
}

/* Notes the rings that a line eastwards from a point crosses an odd number of times. */
typedef struct {
    WpEdgeSearch search;
    WpPoint from;
    bool *is_around;
} Ray;

static void cross_ray(WpEdgeSearch *search, WpEdge edge, uint32_t path, uint32_t index G_GNUC_UNUSED)
{
    const Ray *ray = (Ray *)search;
    const bool rises = edge.to.lat_e7 > ray->from.lat_e7;
    if ((edge.from.lat_e7 > ray->from.lat_e7) != rises && wp_edge_side(edge, ray->from) == (rises ? 1 : -1))
        ray->is_around[path] ^= true;
}

static void nest(const WpShape *shape, Ring *rings)
{
    const size_t count = shape->path_count;
    g_autofree bool *is_around = g_malloc0_n(count, count * sizeof *is_around);
    for (size_t i = 0; i < count; i++) {
        const WpPoint from = rings[i].points[0];
        const WpBox window = {from.lon_e7, from.lat_e7, WP_LON_MAX_E7, from.lat_e7};
        Ray ray = {.search = {.window = window, .visit = cross_ray, .limit = 1},
                   .from = from,
                   .is_around = is_around + i * count};
        wp_shape_search(shape, &ray.search);
        ray.is_around[i] = false;
        for (size_t other = 0; other < count; other++)
            rings[i].depth += ray.is_around[other];
    }
    for (size_t i = 0; i < count; i++) {
        rings[i].outer = &rings[i];
        for (size_t other = 0; rings[i].depth % 2 && other < count; other++)
            if (is_around[i * count + other] && rings[other].depth + 1 == rings[i].depth)
                rings[i].outer = &rings[other];
    }
}

/* It is the order of GEOS's normal form, so that the result does not depend on which of the two made it. */
static int in_normal_order(const void *left, const void *right)
{
    const Ring *a = *(const Ring *const *)left, *b = *(const Ring *const *)right;
    if (a->outer != b->outer) {
        a = a->outer;
        b = b->outer;
    } else if (a == a->outer || b == b->outer) {
        return (b == b->outer) - (a == a->outer);
    }
    if (a->count != b->count) return a->count > b->count ? -1 : 1;
    return wp_point_compare(b->points[b->start], a->points[a->start]);
}

bool wp_nest_rings(const WpShape *shape, const WpPoint *points, WpPaths *out)
{
    Ring rings[RINGS_MAX];
    const Ring *order[RINGS_MAX];
    if (shape->path_count > RINGS_MAX) return false;
    for (uint32_t i = 0; i < shape->path_count; i++) {
        rings[i] = ring_of(shape, points, i);
        if (!rings[i].area) return false;
        order[i] = &rings[i];
    }
    nest(shape, rings);
    qsort(order, shape->path_count, sizeof(const Ring *), in_normal_order);
    for (uint32_t i = 0; i < shape->path_count; i++) {
        const Ring *ring = order[i];
        const bool is_outer = ring->outer == ring;
        const uint32_t step = (ring->area > 0) == is_outer ? 1 : ring->count - 1;
        for (uint32_t done = 0, at = ring->start; done <= ring->count; done++) {
            wp_vector_push(&out->points, ring->points[at]);
            at += step;
            if (at >= ring->count) at -= ring->count;
        }
        wp_paths_end(out, is_outer ? WP_PATH_OUTER : WP_PATH_HOLE);
    }
    return true;
}
