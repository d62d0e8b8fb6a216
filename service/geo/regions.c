#include "geo/regions.h"
#include "base/threads.h"
#include <math.h>
#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#define EDGE_SLACK 0.01 /* published borders overshoot 180 by a rounding error */
enum { TREE_FANOUT = 8 };

/* Each polygon is tested alone: two that overlap would cancel out in one multipolygon. */
typedef struct {
    GEOSGeometry *geometry;
    const GEOSPreparedGeometry *prepared;
    const WpShape *shape; /* if it is set, this is tested instead, and the geometry is only its box */
    uint32_t region;
} Polygon;

struct WpRegions {
    atomic_int references;
    GPtrArray *labels, *polygons;
    GHashTable *numbers; /* by label, each plus one */
    WP_VECTOR(WpBox) boxes;
    size_t vertices;
    pthread_mutex_t mutex; /* GEOS builds its indexes at first use */
    GEOSContextHandle_t geos;
    GEOSSTRtree *tree;
};

static GEOSGeometry *read_ring(WpRegions *regions, const json_t *ring, WpBox *box, GError **error)
{
    const size_t count = json_array_size(ring);
    if ((regions->vertices += count) > WP_REGION_VERTICES_MAX) {
        wp_error_set(error, WP_ERROR_TOO_LARGE, "the polygons have over %d vertices, which is the limit: simplify them",
                     WP_REGION_VERTICES_MAX);
        return NULL;
    }
    g_autofree double *xy = g_new0(double, 2 * count + 2);
    for (size_t i = 0; i < count; i++) {
        const json_t *x = json_array_get(json_array_get(ring, i), 0), *y = json_array_get(json_array_get(ring, i), 1);
        const double lon = xy[2 * i] = json_number_value(x), lat = xy[2 * i + 1] = json_number_value(y);
        if (!json_is_number(x) || !json_is_number(y) || fabs(lon) > 180 + EDGE_SLACK || fabs(lat) > 90 + EDGE_SLACK) {
            wp_error_set(error, WP_ERROR_INVALID,
                         "(%g, %g) is not a longitude and a latitude. If the file is projected, convert it with "
                         "`ogr2ogr -t_srs EPSG:4326 out.geojson FILE`",
                         lon, lat);
            return NULL;
        }
        *box = wp_box_union(
            *box, (WpBox){floor(lon * 1e7) - 1, floor(lat * 1e7) - 1, ceil(lon * 1e7) + 1, ceil(lat * 1e7) + 1});
    }
    const bool open = count && (xy[0] != xy[2 * count - 2] || xy[1] != xy[2 * count - 1]);
    if (count + open < 4) {
        wp_error_set(error, WP_ERROR_INVALID, "a ring needs at least three corners");
        return NULL;
    }
    memmove(xy + 2 * count, xy, 2 * sizeof *xy); /* closes an open ring */
    return GEOSGeom_createLinearRing_r(regions->geos,
                                       GEOSCoordSeq_copyFromBuffer_r(regions->geos, xy, count + open, 0, 0));
}

static bool add_polygon(WpRegions *regions, uint32_t region, const json_t *rings, GError **error)
{
    g_assert(regions->boxes.items);
    const size_t count = json_array_size(rings);
    g_autofree GEOSGeometry **read = g_new(GEOSGeometry *, count);
    for (size_t i = 0; i < count; i++) {
        read[i] = read_ring(regions, json_array_get(rings, i), &regions->boxes.items[region], error);
        if (read[i]) continue;
        while (i--)
            GEOSGeom_destroy_r(regions->geos, read[i]);
        return false;
    }
    if (!count) return json_is_array(rings) || wp_fail(error, WP_ERROR_INVALID, "a polygon is not a list of rings");
    Polygon *polygon = g_new0(Polygon, 1);
    polygon->geometry = GEOSGeom_createPolygon_r(regions->geos, read[0], read + 1, count - 1);
    polygon->prepared = GEOSPrepare_r(regions->geos, polygon->geometry);
    polygon->region = region;
    g_ptr_array_add(regions->polygons, polygon);
    GEOSSTRtree_insert_r(regions->geos, regions->tree, polygon->geometry, polygon);
    return true;
}

static void add_label(WpRegions *regions, const char *label)
{
    if (wp_regions_named(regions, label) != WP_NO_REGION) return;
    char *copy = g_strdup(label);
    g_ptr_array_add(regions->labels, copy);
    g_hash_table_insert(regions->numbers, copy, GUINT_TO_POINTER(regions->labels->len));
    wp_vector_push(&regions->boxes, WP_BOX_EMPTY);
}

void wp_regions_add_shape(WpRegions *regions, const char *label, const WpShape *shape)
{
    add_label(regions, label);
    const WpBox box = shape->box;
    Polygon *polygon = g_new(Polygon, 1);
    *polygon =
        (Polygon){.geometry = GEOSGeom_createRectangle_r(regions->geos, wp_degrees(box.west), wp_degrees(box.south),
                                                         wp_degrees(box.east), wp_degrees(box.north)),
                  .shape = shape,
                  .region = wp_regions_named(regions, label)};
    regions->boxes.items[polygon->region] = wp_box_union(regions->boxes.items[polygon->region], box);
    g_ptr_array_add(regions->polygons, polygon);
    GEOSSTRtree_insert_r(regions->geos, regions->tree, polygon->geometry, polygon);
}

static bool add_feature(WpRegions *regions, const json_t *feature, GError **error)
{
    const char *label = wp_json_text(json_object_get(feature, "properties"), "label");
    const json_t *polygons = json_object_get(json_object_get(feature, "geometry"), "coordinates");
    if (!label || !json_is_array(polygons)) return wp_fail(error, WP_ERROR_INVALID, "it lacks a label or coordinates");
    add_label(regions, label);
    for (size_t i = 0; i < json_array_size(polygons); i++)
        if (!add_polygon(regions, wp_regions_named(regions, label), json_array_get(polygons, i), error)) return false;
    return true;
}

WpRegions *wp_regions_new_empty(void)
{
    WpRegions *regions = g_new(WpRegions, 1);
    *regions = (WpRegions){.references = 1,
                           .labels = g_ptr_array_new_with_free_func(g_free),
                           .polygons = g_ptr_array_new_with_free_func(g_free),
                           .numbers = g_hash_table_new(g_str_hash, g_str_equal),

                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .geos = GEOS_init_r()};
    regions->tree = GEOSSTRtree_create_r(regions->geos, TREE_FANOUT);
    return regions;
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
    return g_steal_pointer(&regions);
}

WpRegions *wp_regions_ref(WpRegions *regions)
{
    regions->references++;
    return regions;
}

void wp_regions_unref(WpRegions *regions)
{
    if (--regions->references) return;
    GEOSSTRtree_destroy_r(regions->geos, regions->tree);
    for (unsigned i = 0; i < regions->polygons->len; i++) {
        const Polygon *polygon = regions->polygons->pdata[i];
        if (polygon->prepared) GEOSPreparedGeom_destroy_r(regions->geos, polygon->prepared);
        GEOSGeom_destroy_r(regions->geos, polygon->geometry);
    }
    GEOS_finish_r(regions->geos);
    g_ptr_array_unref(regions->polygons);
    g_ptr_array_unref(regions->labels);
    g_hash_table_unref(regions->numbers);
    wp_vector_clear(&regions->boxes);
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

typedef struct {
    GEOSContextHandle_t geos;
    GEOSGeometry *geometry;
    WpBox box; /* the same */
    bool is_point, partial;
    uint32_t only; /* or WP_NO_REGION for all */
    WpU32Vector *found;
} Probe;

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

static WpCoverage cover_by_polygon(const Polygon *polygon, const Probe *probe)
{
    if (polygon->shape) return wp_shape_cover(polygon->shape, probe->box);
    if (!GEOSPreparedIntersects_r(probe->geos, polygon->prepared, probe->geometry)) return WP_COVERAGE_NONE;
    return probe->is_point || GEOSPreparedContainsProperly_r(probe->geos, polygon->prepared, probe->geometry) == 1
               ? WP_COVERAGE_ALL
               : WP_COVERAGE_SOME;
}

static void test_polygon(void *item, void *data)
{
    const Polygon *polygon = item;
    Probe *probe = data;
    if (probe->partial || (probe->only != WP_NO_REGION && probe->only != polygon->region)) return;
    const WpCoverage coverage = cover_by_polygon(polygon, probe);
    if (coverage == WP_COVERAGE_ALL) add_rising(probe->found, polygon->region);
    probe->partial = coverage == WP_COVERAGE_SOME;
}

static bool probe_degrees(WpRegions *regions, uint32_t only, double west, double south, double east, double north,
                          WpU32Vector *found)
{
    WP_LOCKED(&regions->mutex);
    Probe probe = {.geos = regions->geos, .is_point = west == east && south == north, .only = only, .found = found};
    /* Widened, so that a box with no area is still a polygon. */
    probe.geometry = probe.is_point
                         ? GEOSGeom_createPointFromXY_r(probe.geos, west, south)
                         : GEOSGeom_createRectangle_r(probe.geos, west - 1e-8, south - 1e-8, east + 1e-8, north + 1e-8);
    WpPoint low, high;
    if (wp_point_from_degrees(west, south, &low) && wp_point_from_degrees(east, north, &high))
        probe.box = wp_box_of_edge((WpEdge){low, high});
    found->count = 0;
    GEOSSTRtree_query_r(probe.geos, regions->tree, probe.geometry, test_polygon, &probe);
    GEOSGeom_destroy_r(probe.geos, probe.geometry);
    return !probe.partial;
}

static bool probe_box(WpRegions *regions, uint32_t only, WpBox box, WpU32Vector *found)
{
    return probe_degrees(regions, only, wp_degrees(box.west), wp_degrees(box.south), wp_degrees(box.east),
                         wp_degrees(box.north), found);
}

WpCoverage wp_regions_cover(WpRegions *regions, uint32_t region, WpBox box)
{
    if (wp_box_is_empty(wp_box_intersection(box, wp_regions_box(regions, region)))) return WP_COVERAGE_NONE;
    WP_AUTO_VECTOR WpU32Vector found = {0};
    const bool settled = probe_box(regions, region, box, &found);
    return found.count ? WP_COVERAGE_ALL : settled ? WP_COVERAGE_NONE : WP_COVERAGE_SOME;
}

bool wp_regions_find(WpRegions *regions, WpBox box, WpU32Vector *found)
{
    return probe_box(regions, WP_NO_REGION, box, found);
}

uint32_t wp_regions_first_at(WpRegions *regions, double lon, double lat)
{
    WP_AUTO_VECTOR WpU32Vector found = {0};
    if (isfinite(lon) && isfinite(lat)) probe_degrees(regions, WP_NO_REGION, lon, lat, lon, lat, &found);
    return found.count ? found.items[0] : WP_NO_REGION;
}
