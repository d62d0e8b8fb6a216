#include "geo/shape.h"
#include "base/processor.h"
#include "geo/grid.h"
#include "geo/sphere.h"
#include <math.h>

/* A leaf of the tree has LEAF edges in a row, and every other node has FANOUT children. The root is the shape's box. */
enum { LEAF = 16, FANOUT = 8, LEVELS_MAX = 12 };

/* Where each level's boxes begin, the leaves first. */
typedef struct {
    unsigned levels;
    uint32_t starts[LEVELS_MAX + 1];
} Tree;

static inline Tree lay_out(uint32_t point_count)
{
    Tree tree = {0};
    for (uint32_t nodes = (point_count + LEAF - 1) / LEAF; nodes > 1; nodes = (nodes + FANOUT - 1) / FANOUT) {
        tree.starts[tree.levels + 1] = tree.starts[tree.levels] + nodes;
        tree.levels++;
    }
    return tree;
}

static inline size_t point_words(const WpShape *shape)
{
    return ((size_t)shape->point_count * wp_shape_points(shape).bits + 31) / 32;
}

static const WpBox *boxes_of(const WpShape *shape)
{
    return (const WpBox *)((const uint32_t *)(shape->paths + shape->path_count) + point_words(shape));
}

static inline size_t box_count(uint32_t point_count)
{
    size_t count = 0;
    for (uint32_t nodes = (point_count + LEAF - 1) / LEAF; nodes > 1; nodes = (nodes + FANOUT - 1) / FANOUT)
        count += nodes;
    return count;
}

/* Only a wide shape has one. It follows the boxes. */
static inline const uint32_t *grid_of(const WpShape *shape)
{
    return (const uint32_t *)(boxes_of(shape) + box_count(shape->point_count));
}

size_t wp_shape_words(const WpShape *shape)
{
    return (sizeof *shape + shape->path_count * sizeof(WpPath) + box_count(shape->point_count) * sizeof(WpBox)) /
               sizeof(uint32_t) +
           point_words(shape) + (wp_box_is_wide(shape->box) ? wp_grid_words(shape->point_count) : 0);
}

static WpBox box_around(const WpPoint *points, size_t count)
{
    WpBox box = WP_BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = wp_box_union(box, wp_box_of_point(points[i]));
    return box;
}

/* Each edge adds the strip between itself and the ring's first parallel. */
static double ring_area_m2(const WpPoint *points, size_t count)
{
    const double radians = G_PI / 180e7, base = points[0].lat_e7 * radians, base_sin = sin(base), base_cos = cos(base);
    double sum = 0;
    for (size_t i = 1; i < count; i++) {
        const double step = ((double)points[i].lat_e7 + points[i - 1].lat_e7 - 2.0 * points[0].lat_e7) * radians / 2;
        const double half = wp_sine(step / 2);
        sum +=
            ((double)points[i].lon_e7 - points[i - 1].lon_e7) * (base_cos * wp_sine(step) - 2 * base_sin * half * half);
    }
    return fabs(sum) * radians * WP_EARTH_RADIUS_M * WP_EARTH_RADIUS_M;
}

static double area_m2(const WpPaths *paths)
{
    double sum = 0;
    for (size_t i = 0; i < paths->paths.count && paths->paths.items[i].role != WP_PATH_LINE; i++) {
        const WpPath path = paths->paths.items[i];
        const uint32_t start = wp_path_start(paths->paths.items, i);
        sum += (path.role == WP_PATH_HOLE ? -1 : 1) * ring_area_m2(paths->points.items + start, path.end - start);
    }
    return MAX(sum, 0);
}

const WpShape *wp_shape_pack_edges(const WpPaths *paths, WpU32Vector *words)
{
    const WpPoint *points = paths->points.items;
    const uint32_t count = paths->points.count;
    const WpShape head = {.box = box_around(points, count), .path_count = paths->paths.count, .point_count = count};
    const size_t size = wp_shape_words(&head);
    words->count = 0;
    WpShape *shape = (WpShape *)wp_vector_reserve(words, size + WP_PACKED_SLACK);
    words->count = size;
    *shape = head;
    WpBitWriter writer = {.at = mempcpy(shape->paths, paths->paths.items, head.path_count * sizeof(WpPath))};
    const WpShapePoints layout = wp_shape_points(shape);
    for (size_t i = 0; i < count; i++) {
        const uint64_t east = (uint32_t)points[i].lon_e7 - (uint32_t)head.box.west,
                       north = (uint32_t)points[i].lat_e7 - (uint32_t)head.box.south;
        wp_bits_put(&writer, north << layout.lon_bits | east, layout.bits);
    }
    wp_bits_put(&writer, 0, 0); /* which fills the last word with zeros */

    WpBox *boxes = (WpBox *)boxes_of(shape);

    const Tree tree = lay_out(count);
    for (size_t leaf = 0, path = 0; leaf < tree.starts[1]; leaf++) {
        const size_t first = leaf * LEAF, last = MIN(first + LEAF, count) - 1;
        while (shape->paths[path].end <= last)
            path++;
        /* The last point's edge ends in the next leaf, unless its path ends with it. */
        boxes[leaf] = box_around(points + first, last - first + 1 + (last + 1 < shape->paths[path].end));
    }
    for (unsigned level = 1; level < tree.levels; level++)
        for (uint32_t child = 0; child < tree.starts[level] - tree.starts[level - 1]; child++) {
            WpBox *parent = &boxes[tree.starts[level] + child / FANOUT];
            *parent = wp_box_union(child % FANOUT ? *parent : WP_BOX_EMPTY, boxes[tree.starts[level - 1] + child]);
        }
    return shape;
}

const WpShape *wp_shape_pack(const WpPaths *paths, WpU32Vector *words)
{
    WpShape *shape = (WpShape *)wp_shape_pack_edges(paths, words);
    shape->area_m2 = (float)area_m2(paths);
    if (wp_box_is_wide(shape->box)) wp_grid_draw((uint32_t *)grid_of(shape), shape->box, paths);
    return shape;
}

bool wp_shape_is_sound(const uint32_t *words, size_t count)
{
    const WpShape *shape = (const WpShape *)words;
    if (count * sizeof *words < sizeof *shape || !shape->path_count || shape->point_count > WP_SHAPE_POINTS_MAX ||
        wp_shape_words(shape) != count || !(shape->area_m2 >= 0) || shape->paths[0].role == WP_PATH_HOLE ||
        shape->paths[shape->path_count - 1].end != shape->point_count)
        return false;
    for (uint32_t i = 0; i < shape->path_count; i++)
        if (shape->paths[i].end <= wp_path_start(shape->paths, i) || shape->paths[i].role > WP_PATH_LINE) return false;
    const WpShapePoints points = wp_shape_points(shape);
    WpBox box = WP_BOX_EMPTY;
    for (size_t i = 0; i < shape->point_count; i++)
        box = wp_box_union(box, wp_box_of_point(wp_shape_point(points, i)));
    return wp_box_contains(WP_BOX_WORLD, shape->box) && wp_box_contains(shape->box, box);
}

static uint32_t path_of_point(const WpShape *shape, uint32_t point)
{
    uint32_t low = 0, high = shape->path_count - 1;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        if (shape->paths[middle].end <= point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Which sides of the window a point lies beyond. An edge whose ends share one cannot meet the window. */
static inline unsigned sides_beyond(WpBox window, WpPoint point)
{
    return (point.lon_e7 < window.west) | (point.lon_e7 > window.east) << 1 | (point.lat_e7 < window.south) << 2 |
           (point.lat_e7 > window.north) << 3;
}

WP_WITH_AVX2 static void search_leaf(const WpShape *shape, uint32_t leaf, WpEdgeSearch *search)
{
    const WpShapePoints layout = wp_shape_points(shape);
    const WpBox window = search->window;
    const uint32_t first = leaf * LEAF, count = MIN(LEAF, shape->point_count - first), last = shape->point_count - 1;
    WpPoint points[LEAF + 1] = {wp_shape_point(layout, first)};
    uint32_t near = 0;
    for (uint32_t i = 0, before = sides_beyond(window, points[0]); i < count; i++) {
        const unsigned sides = sides_beyond(window, points[i + 1] = wp_shape_point(layout, MIN(first + i + 1, last)));
        near |= (uint32_t) !(before & sides) << i;
        before = sides;
    }
    for (uint32_t path = near ? path_of_point(shape, first) : 0; near; near &= near - 1) {
        const uint32_t i = __builtin_ctz(near), index = first + i;
        while (index >= shape->paths[path].end)
            path++;
        const bool is_last = index + 1 == shape->paths[path].end;
        const WpEdge edge = {points[i], points[i + !is_last]};
        if (wp_boxes_meet(search->window, wp_box_of_edge(edge)) &&
            (!is_last || index == wp_path_start(shape->paths, path)))
            search->visit(search, edge, path, index);
    }
}

static inline void prefetch_child(const WpShape *shape, const Tree *tree, unsigned level, uint32_t index)
{
    const WpShapePoints points = wp_shape_points(shape);
    const char *start = level ? (const char *)&boxes_of(shape)[tree->starts[level - 1] + index * FANOUT]
                              : points.bytes + (size_t)index * LEAF * points.bits / 8;
    __builtin_prefetch(start);
    __builtin_prefetch(start + 63);
    __builtin_prefetch(start + (level ? FANOUT * sizeof(WpBox) : (LEAF + 1) * points.bits / 8) - 1);
}

/* Searches the children, on `level`, of the node with this index on the level above. */
WP_WITH_AVX2 static void search_children(const WpShape *shape, const Tree *tree, unsigned level, uint32_t parent,
                                         WpEdgeSearch *search)
{
    struct {
        double rank;
        uint32_t index;
    } order[FANOUT];
    const uint32_t first = parent * FANOUT, count = MIN(FANOUT, tree->starts[level + 1] - tree->starts[level] - first);
    const WpBox *boxes = boxes_of(shape) + tree->starts[level] + first;
    uint32_t kept = 0, meeting = 0;
    for (uint32_t i = 0; i < count; i++)
        meeting |= (uint32_t)wp_boxes_meet(search->window, boxes[i]) << i;
    for (; meeting; meeting &= meeting - 1) {
        const uint32_t i = __builtin_ctz(meeting);
        const WpBox box = boxes[i];
        prefetch_child(shape, tree, level, first + i);
        const double rank = search->rank ? search->rank(search, box) : 0;
        if (rank >= search->limit) continue;
        uint32_t at = kept++;
        for (; at && order[at - 1].rank > rank; at--)
            order[at] = order[at - 1];
        order[at].rank = rank;
        order[at].index = first + i;
    }
    for (uint32_t i = 0; i < kept && order[i].rank < search->limit; i++)
        if (level)
            search_children(shape, tree, level - 1, order[i].index, search);
        else
            search_leaf(shape, order[i].index, search);
}

void wp_shape_search(const WpShape *shape, WpEdgeSearch *search)
{
    if (shape->point_count <= LEAF) {
        search_leaf(shape, 0, search);
        return;
    }
    const Tree tree = lay_out(shape->point_count);
    search_children(shape, &tree, tree.levels - 1, 0, search);
}

/* Counts the rings that cross the parallel to the east of a position. */
typedef struct {
    WpEdgeSearch search;
    const WpShape *shape;
    double lon_e7, lat_e7;
    int winding;
} Ray;

static void cross_ray(WpEdgeSearch *search, WpEdge edge, uint32_t path, uint32_t index G_GNUC_UNUSED)
{
    Ray *ray = (Ray *)search;
    const bool rises = edge.to.lat_e7 > ray->lat_e7;
    if ((edge.from.lat_e7 > ray->lat_e7) == rises || ray->shape->paths[path].role == WP_PATH_LINE) return;
    const double along = (ray->lat_e7 - edge.from.lat_e7) / ((double)edge.to.lat_e7 - edge.from.lat_e7);
    if (ray->lon_e7 - edge.from.lon_e7 < along * ((double)edge.to.lon_e7 - edge.from.lon_e7))
        ray->winding += rises ? 1 : -1;
}

int wp_shape_winding(const WpShape *shape, double lon_e7, double lat_e7)
{
    const WpBox window = {(int32_t)floor(lon_e7), (int32_t)floor(lat_e7), WP_LON_MAX_E7, (int32_t)ceil(lat_e7)};
    Ray ray = {.search = {.window = window, .visit = cross_ray, .limit = 1},
               .shape = shape,
               .lon_e7 = lon_e7,
               .lat_e7 = lat_e7};
    if (wp_shape_has_area(shape) && lon_e7 >= shape->box.west && wp_boxes_meet(window, shape->box))
        wp_shape_search(shape, &ray.search);
    return ray.winding;
}

/* Sets the limit to 0 once an edge meets the window. */
static void meet_window(WpEdgeSearch *search, WpEdge edge, uint32_t path G_GNUC_UNUSED, uint32_t index G_GNUC_UNUSED)
{
    if (wp_edge_meets_box(edge, search->window)) search->limit = 0;
}

void wp_shape_prefetch(const WpShape *shape, WpBox near)
{
    if (!wp_box_is_wide(shape->box)) return;
    const WpBox *end = boxes_of(shape) + box_count(shape->point_count);
    /* The top of the tree is stored last, just before the grid. */
    __builtin_prefetch(end - 1);
    __builtin_prefetch(end - MIN(box_count(shape->point_count), 5));
    wp_grid_prefetch((const uint32_t *)end, shape->box, shape->point_count, near);
}

WpCoverage wp_shape_rough_cover(const WpShape *shape, WpBox box)
{
    if (!wp_boxes_meet(shape->box, box)) return WP_COVERAGE_NONE;
    if (!wp_box_is_wide(shape->box)) return WP_COVERAGE_SOME;
    return wp_grid_cover(grid_of(shape), shape->box, shape->point_count, box);
}

WpCoverage wp_shape_cover(const WpShape *shape, WpBox box)
{
    const WpCoverage rough = wp_shape_rough_cover(shape, box);
    if (rough != WP_COVERAGE_SOME) return rough;
    WpEdgeSearch search = {.window = box, .visit = meet_window, .limit = 1};
    wp_shape_search(shape, &search);
    if (!search.limit) return box.west == box.east && box.south == box.north ? WP_COVERAGE_ALL : WP_COVERAGE_SOME;
    return wp_shape_winding(shape, box.west, box.south) ? WP_COVERAGE_ALL : WP_COVERAGE_NONE;
}
