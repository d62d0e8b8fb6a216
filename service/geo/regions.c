#include "geo/regions.h"
#include "geo/assembler.h"
#include "geo/hilbert.h"
#include <math.h>

#define EDGE_SLACK 0.01 /* published borders overshoot 180 by a rounding error */
enum { FANOUT = 8, LEVELS_MAX = 12 };

/* Each polygon is a shape of its own, so that its box is tight. */
typedef struct {
    const WpShape *shape;
    uint32_t region;
    uint64_t key; /* on the curve */
} Polygon;

struct WpRegions {
    atomic_int references;
    GPtrArray *labels, *own_shapes;
    GHashTable *numbers; /* by label, each plus one */
    WP_VECTOR(WpBox) boxes;
    size_t vertices;
    WP_VECTOR(Polygon) polygons;
    /* A tree of boxes, level by level. The lowest are the polygons', and each other one is around FANOUT in a row. */
    WP_VECTOR(WpBox) tree;
    size_t level_starts[LEVELS_MAX + 1];
    unsigned levels;
};

static bool read_ring(WpRegions *regions, const json_t *ring, WpPaths *rings, GError **error)
{
    const size_t count = json_array_size(ring), start = rings->points.count;
    if ((regions->vertices += count) > WP_REGION_VERTICES_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "the polygons have over %d vertices, which is the limit: simplify them", WP_REGION_VERTICES_MAX);
    for (size_t i = 0; i < count; i++) {
        const json_t *x = json_array_get(json_array_get(ring, i), 0), *y = json_array_get(json_array_get(ring, i), 1);
        const double lon = json_number_value(x), lat = json_number_value(y);
        WpPoint point;
        if (!json_is_number(x) || !json_is_number(y) || fabs(lon) > 180 + EDGE_SLACK || fabs(lat) > 90 + EDGE_SLACK ||
            !wp_point_from_degrees(CLAMP(lon, -180, 180), CLAMP(lat, -90, 90), &point))
            return wp_fail(error, WP_ERROR_INVALID,
                           "(%g, %g) is not a longitude and a latitude. If the file is projected, convert it with "
                           "`ogr2ogr -t_srs EPSG:4326 out.geojson FILE`",
                           lon, lat);
        wp_paths_add_point(rings, point);
    }
    const bool is_open =
        count && !wp_point_equal(rings->points.items[start], rings->points.items[rings->points.count - 1]);
    if (count + is_open < 4) return wp_fail(error, WP_ERROR_INVALID, "a ring needs at least three corners");
    wp_paths_add_point(rings, rings->points.items[start]);
    wp_paths_end(rings, rings->paths.count ? WP_PATH_HOLE : WP_PATH_OUTER);
    return true;
}

static uint32_t add_label(WpRegions *regions, const char *label)
{
    if (wp_regions_named(regions, label) == WP_NO_REGION) {
        char *copy = g_strdup(label);
        g_ptr_array_add(regions->labels, copy);
        g_hash_table_insert(regions->numbers, copy, GUINT_TO_POINTER(regions->labels->len));
        wp_vector_push(&regions->boxes, WP_BOX_EMPTY);
    }
    return wp_regions_named(regions, label);
}

void wp_regions_add_shape(WpRegions *regions, const char *label, const WpShape *shape)
{
    const uint32_t region = add_label(regions, label);
    g_assert(regions->boxes.items);
    const WpBox box = shape->box;
    regions->boxes.items[region] = wp_box_union(regions->boxes.items[region], box);
    const WpPoint centre = {box.west / 2 + box.east / 2, box.south / 2 + box.north / 2};
    wp_vector_push(&regions->polygons, (Polygon){.shape = shape, .region = region, .key = wp_hilbert_key(centre)});
}

static bool add_polygon(WpRegions *regions, const char *label, const json_t *json, GError **error)
{
    if (!json_is_array(json)) return wp_fail(error, WP_ERROR_INVALID, "a polygon is not a list of rings");
    g_auto(WpPaths) rings = {0}, repaired = {0};
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!read_ring(regions, json_array_get(json, i), &rings, error)) return false;
    if (!rings.paths.count) return true;
    /* A polygon with no area still holds its border, and one that is beyond repair holds what its rings go round. */
    WpU32Vector words = {0};
    const bool is_repaired = wp_assemble_rings(&rings, WP_FILL_EVEN_ODD, &repaired);
    wp_regions_add_shape(regions, label, wp_shape_pack(is_repaired ? &repaired : &rings, &words));
    g_ptr_array_add(regions->own_shapes, words.items);
    return true;
}

static bool add_feature(WpRegions *regions, const json_t *feature, GError **error)
{
    const char *label = wp_json_text(json_object_get(feature, "properties"), "label");
    const json_t *polygons = json_object_get(json_object_get(feature, "geometry"), "coordinates");
    if (!label || !json_is_array(polygons)) return wp_fail(error, WP_ERROR_INVALID, "it lacks a label or coordinates");
    add_label(regions, label);
    for (size_t i = 0; i < json_array_size(polygons); i++)
        if (!add_polygon(regions, label, json_array_get(polygons, i), error)) return false;
    return true;
}

WpRegions *wp_regions_new_empty(void)
{
    WpRegions *regions = g_new(WpRegions, 1);
    *regions = (WpRegions){.references = 1,
                           .labels = g_ptr_array_new_with_free_func(g_free),
                           .own_shapes = g_ptr_array_new_with_free_func(g_free),
                           .numbers = g_hash_table_new(g_str_hash, g_str_equal)};
    return regions;
}

static int along_the_curve(const void *left, const void *right)
{
    const Polygon *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

void wp_regions_finish(WpRegions *regions)
{
    wp_vector_sort(&regions->polygons, along_the_curve);
    WP_FOR_EACH (polygon, &regions->polygons)
        wp_vector_push(&regions->tree, polygon->shape->box);
    for (size_t first = 0, end;; first = end) {
        end = regions->level_starts[++regions->levels] = regions->tree.count;
        if (end - first <= FANOUT) return;
        for (size_t child = first; child < end; child++) {
            if ((child - first) % FANOUT == 0) wp_vector_push(&regions->tree, WP_BOX_EMPTY);
            WpBox *parent = &regions->tree.items[regions->tree.count - 1];
            *parent = wp_box_union(*parent, regions->tree.items[child]);
        }
    }
}

WpRegions *wp_regions_new(const json_t *collection, GError **error)
{
    g_autoptr(WpRegions) regions = wp_regions_new_empty();
    const json_t *features = json_object_get(collection, "features");
    for (size_t i = 0; i < json_array_size(features); i++)
        if (!add_feature(regions, json_array_get(features, i), error)) {
            g_prefix_error(error, "feature %zu: ", i + 1);
            return NULL;
        }
    wp_regions_finish(regions);
    return g_steal_pointer(&regions);
}

WpRegions *wp_regions_of_shape(const char *label, const WpShape *shape)
{
    WpRegions *regions = wp_regions_new_empty();
    wp_regions_add_shape(regions, label, shape);
    wp_regions_finish(regions);
    return regions;
}

WpRegions *wp_regions_ref(WpRegions *regions)
{
    regions->references++;
    return regions;
}

void wp_regions_unref(WpRegions *regions)
{
    if (--regions->references) return;
    g_ptr_array_unref(regions->own_shapes);
    g_ptr_array_unref(regions->labels);
    g_hash_table_unref(regions->numbers);
    wp_vector_clear(&regions->boxes);
    wp_vector_clear(&regions->polygons);
    wp_vector_clear(&regions->tree);
    g_free(regions);
}

uint32_t wp_regions_count(const WpRegions *regions)
{
    return regions->labels->len;
}

const char *wp_regions_label(const WpRegions *regions, uint32_t region)
{
    return regions->labels->pdata[region];
}

uint32_t wp_regions_named(const WpRegions *regions, const char *label)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(regions->numbers, label)) - 1;
}

WpBox wp_regions_box(const WpRegions *regions, uint32_t region)
{
    return regions->boxes.items[region];
}

static void add_rising(WpU32Vector *found, uint32_t region)
{
    size_t at = 0;
    const size_t count = found->count;
    while (at < count && found->items[at] < region)
        at++;
    if (at < count && found->items[at] == region) return;
    wp_vector_push(found, 0);
    uint32_t *regions = found->items;
    memmove(regions + at + 1, regions + at, (count - at) * sizeof *regions);
    regions[at] = region;
}

/* A search for the regions that hold a box. */
typedef struct {
    const WpRegions *regions;
    WpBox box;
    uint32_t only; /* or WP_NO_REGION for all */
    WpU32Vector *found;
} Search;

/* Searches the children of a node. It gives up, and returns false, at a polygon that holds only a part of the box. */
static bool search_level(const Search *search, unsigned level, size_t parent)
{
    const WpRegions *regions = search->regions;
    const size_t start = regions->level_starts[level], count = regions->level_starts[level + 1] - start;
    for (size_t i = parent * FANOUT; i < MIN((parent + 1) * FANOUT, count); i++) {
        if (!wp_boxes_meet(regions->tree.items[start + i], search->box)) continue;
        if (level) {
            if (!search_level(search, level - 1, i)) return false;
            continue;
        }
        const Polygon *polygon = &regions->polygons.items[i];
        if (search->only != WP_NO_REGION && search->only != polygon->region) continue;
        const WpCoverage coverage = wp_shape_cover(polygon->shape, search->box);
        if (coverage == WP_COVERAGE_SOME) return false;
        if (coverage == WP_COVERAGE_ALL) add_rising(search->found, polygon->region);
    }
    return true;
}

static bool find(const WpRegions *regions, uint32_t only, WpBox box, WpU32Vector *found)
{
    g_assert(regions->levels);
    found->count = 0;
    return search_level(&(Search){.regions = regions, .box = box, .only = only, .found = found}, regions->levels - 1,
                        0);
}

WpCoverage wp_regions_cover(const WpRegions *regions, uint32_t region, WpBox box)
{
    if (!wp_boxes_meet(box, wp_regions_box(regions, region))) return WP_COVERAGE_NONE;
    if (regions->polygons.count == 1) return wp_shape_cover(regions->polygons.items->shape, box);
    WP_AUTO_VECTOR WpU32Vector found = {0};
    const bool is_settled = find(regions, region, box, &found);
    if (found.count) return WP_COVERAGE_ALL;
    return is_settled ? WP_COVERAGE_NONE : WP_COVERAGE_SOME;
}

bool wp_regions_find(const WpRegions *regions, WpBox box, WpU32Vector *found)
{
    return find(regions, WP_NO_REGION, box, found);
}

uint32_t wp_regions_first_at(const WpRegions *regions, double lon, double lat)
{
    WP_AUTO_VECTOR WpU32Vector found = {0};
    WpPoint point;
    if (wp_point_from_degrees(lon, lat, &point)) find(regions, WP_NO_REGION, wp_box_of_point(point), &found);
    return found.count ? found.items[0] : WP_NO_REGION;
}
