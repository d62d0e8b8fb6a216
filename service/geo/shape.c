#include "geo/shape.h"
#include "base/processor.h"
#include "geo/grid.h"
#include "geo/hilbert.h"
#include "geo/sphere.h"
#include <math.h>

/* A leaf of the tree has LEAF edges in a row, and every other node has FANOUT children. The root is the shape's box. */
enum { LEAF = 16, FANOUT = 8, LEVELS_MAX = 12 };

/* The islands of an archipelago come in any order, so a leaf that ran from one to the next would have a huge box. With
 * so many paths, each leaf keeps to one, and a list before the boxes has the leaves in the order of their positions. */
enum { MANY_PATHS = 16 };

/* The edges that begin at so many points. */
typedef struct {
    uint32_t first : 24, count : 8;
} Leaf;
G_STATIC_ASSERT(WP_SHAPE_POINTS_MAX < 1 << 24);

static inline bool lists_leaves(const WpShape *shape)
{
    return shape->path_count >= MANY_PATHS;
}

/* For a list it is an upper bound, and the spare leaves are empty. */
static inline uint32_t leaf_count(const WpShape *shape)
{
    return lists_leaves(shape) ? (shape->point_count + (uint64_t)shape->path_count * (LEAF - 1)) / LEAF
                               : (shape->point_count + LEAF - 1) / LEAF;
}

/* Where each level's boxes begin, the leaves first. */
typedef struct {
    unsigned levels;
    uint32_t starts[LEVELS_MAX + 1];
} Tree;

static inline Tree lay_out(const WpShape *shape)
{
    Tree tree = {0};
    for (uint32_t nodes = leaf_count(shape); nodes > 1; nodes = (nodes + FANOUT - 1) / FANOUT) {
        tree.starts[tree.levels + 1] = tree.starts[tree.levels] + nodes;
        tree.levels++;
    }
    return tree;
}

static inline size_t point_words(const WpShape *shape)
{
    return ((size_t)shape->point_count * wp_shape_points(shape).bits + 31) / 32;
}

static inline const Leaf *listed_leaves(const WpShape *shape)
{
    return (const Leaf *)(shape->paths + shape->path_count) + point_words(shape);
}

static inline size_t list_words(const WpShape *shape)
{
    return lists_leaves(shape) ? leaf_count(shape) : 0;
}

static inline Leaf leaf_at(const WpShape *shape, uint32_t index)
{
    return lists_leaves(shape) ? listed_leaves(shape)[index]
                               : (Leaf){index * LEAF, MIN(LEAF, shape->point_count - index * LEAF)};
}

static inline const WpBox *boxes_of(const WpShape *shape)
{
    return (const WpBox *)(listed_leaves(shape) + list_words(shape));
}

static inline size_t box_count(const WpShape *shape)
{
    size_t count = 0;
    for (uint32_t nodes = leaf_count(shape); nodes > 1; nodes = (nodes + FANOUT - 1) / FANOUT)
        count += nodes;
    return count;
}

/* Only a wide shape has one. It follows the boxes. */
static inline const uint32_t *grid_of(const WpShape *shape)
{
    return (const uint32_t *)(boxes_of(shape) + box_count(shape));
}

size_t wp_shape_words(const WpShape *shape)
{
    return (sizeof *shape + shape->path_count * sizeof(WpPath) + box_count(shape) * sizeof(WpBox)) / sizeof(uint32_t) +
           point_words(shape) + list_words(shape) +
           (wp_box_is_wide(shape->box) ? wp_grid_words(shape->point_count) : 0);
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

/* A path, and where it lies on the curve. */
typedef struct {
    uint64_t key;
    uint32_t path;
} PlacedPath;

static int along_the_curve(const void *left, const void *right)
{
    const PlacedPath *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key) : (a->path > b->path) - (a->path < b->path);
}

static void list_leaves(WpShape *shape, const WpPoint *points)
{
    g_autofree PlacedPath *order = g_new(PlacedPath, shape->path_count);
    for (uint32_t path = 0; path < shape->path_count; path++)
        order[path] = (PlacedPath){wp_hilbert_key(points[wp_path_start(shape->paths, path)]), path};
    qsort(order, shape->path_count, sizeof *order, along_the_curve);
    Leaf *next = memset((Leaf *)listed_leaves(shape), 0, leaf_count(shape) * sizeof *next);
    for (const PlacedPath *each = order; each < order + shape->path_count; each++) {
        const uint32_t end = shape->paths[each->path].end;
        for (uint32_t first = wp_path_start(shape->paths, each->path); first < end; first += LEAF)
            *next++ = (Leaf){first, MIN(LEAF, end - first)};
    }
}

static uint32_t path_of_point(const WpShape *shape, uint32_t point)
{
    uint32_t path = 0;
    for (uint32_t count = shape->path_count - 1; count; count /= 2)
        path += shape->paths[path + count / 2].end <= point ? count - count / 2 : 0;
    return path;
}

static WpBox box_of_leaf(const WpShape *shape, const WpPoint *points, Leaf leaf)
{
    if (!leaf.count) return WP_BOX_EMPTY;
    const uint32_t end = leaf.first + leaf.count;
    /* The last point's edge ends in the next leaf, unless its path ends with it. */
    return box_around(points + leaf.first, leaf.count + (end < shape->paths[path_of_point(shape, end - 1)].end));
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

    if (lists_leaves(shape)) list_leaves(shape, points);
    WpBox *boxes = (WpBox *)boxes_of(shape);
    const Tree tree = lay_out(shape);
    for (uint32_t leaf = 0; leaf < tree.starts[1]; leaf++)
        boxes[leaf] = box_of_leaf(shape, points, leaf_at(shape, leaf));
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
        shape->path_count > shape->point_count || wp_shape_words(shape) != count || !(shape->area_m2 >= 0) ||
        shape->paths[0].role == WP_PATH_HOLE || shape->paths[shape->path_count - 1].end != shape->point_count)
        return false;
    for (uint32_t i = 0; i < shape->path_count; i++)
        if (shape->paths[i].end <= wp_path_start(shape->paths, i) || shape->paths[i].role > WP_PATH_LINE) return false;
    for (const Leaf *leaf = listed_leaves(shape); leaf < listed_leaves(shape) + list_words(shape); leaf++)
        if (leaf->count > LEAF || leaf->first + (uint32_t)leaf->count > shape->point_count) return false;
    const WpShapePoints points = wp_shape_points(shape);
    WpBox box = WP_BOX_EMPTY;
    for (size_t i = 0; i < shape->point_count; i++)
        box = wp_box_union(box, wp_box_of_point(wp_shape_point(points, i)));
    return wp_box_contains(WP_BOX_WORLD, shape->box) && wp_box_contains(shape->box, box);
}

WP_WITH_AVX2 static void search_leaf(const WpShape *shape, Leaf leaf, WpEdgeSearch *search)
{
    const WpShapePoints layout = wp_shape_points(shape);
    const WpBox window = search->window;
    const uint32_t first = leaf.first, last = shape->point_count - 1;
    /* Loops of a fixed length have no branch to mispredict, and the second runs in vector registers. */
    int32_t lons[LEAF + 1], lats[LEAF + 1];
    for (uint32_t i = 0; i <= LEAF; i++) {
        const WpPoint point = wp_shape_point(layout, MIN(first + i, last));
        lons[i] = point.lon_e7;
        lats[i] = point.lat_e7;
    }
    uint32_t near = 0;
    for (uint32_t i = 0; i < LEAF; i++)
        near |= (uint32_t)((MAX(lons[i], lons[i + 1]) >= window.west) & (MIN(lons[i], lons[i + 1]) <= window.east) &
                           (MAX(lats[i], lats[i + 1]) >= window.south) & (MIN(lats[i], lats[i + 1]) <= window.north))
                << i;
    near &= (1U << leaf.count) - 1;
    for (uint32_t path = near ? path_of_point(shape, first) : 0; near; near &= near - 1) {
        const uint32_t i = __builtin_ctz(near), index = first + i;
        while (index >= shape->paths[path].end)
            path++;
        const bool is_last = index + 1 == shape->paths[path].end;
        const WpEdge edge = {{lons[i], lats[i]}, {lons[i + !is_last], lats[i + !is_last]}};
        if (wp_boxes_meet(search->window, wp_box_of_edge(edge)) &&
            (!is_last || index == wp_path_start(shape->paths, path)))
            search->visit(search, edge, path, index);
    }
}

static inline void prefetch_child(const WpShape *shape, const Tree *tree, unsigned level, uint32_t index)
{
    const WpShapePoints points = wp_shape_points(shape);
    const char *start = level ? (const char *)&boxes_of(shape)[tree->starts[level - 1] + index * FANOUT]
                              : points.bytes + (size_t)leaf_at(shape, index).first * points.bits / 8;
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
            search_leaf(shape, leaf_at(shape, order[i].index), search);
}

void wp_shape_search(const WpShape *shape, WpEdgeSearch *search)
{
    if (leaf_count(shape) == 1) {
        search_leaf(shape, leaf_at(shape, 0), search);
        return;
    }
    const Tree tree = lay_out(shape);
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
    const WpBox *end = boxes_of(shape) + box_count(shape);
    /* The top of the tree is stored last, just before the grid. */
    __builtin_prefetch(end - 1);
    __builtin_prefetch(end - MIN(box_count(shape), 5));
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
