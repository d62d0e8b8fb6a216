/* Nearly every area is one ring that does not touch itself, and is taken as it is. So are rings that do not touch each
 * other. For any others, GEOS cuts the plane into the faces between the rings, and the fill rule chooses among those.
 * That needs no roles and no valid input. */
#define GEOS_USE_ONLY_R_API
#include "geo/assembler.h"
#include "geo/contacts.h"
#include "geo/nesting.h"
#include <geos_c.h>
#include <math.h>

static bool crosses_antimeridian(WpEdge edge)
{
    return llabs((int64_t)edge.to.lon_e7 - edge.from.lon_e7) > WP_LON_MAX_E7;
}

/* Where such an edge reaches the antimeridian, on the side that it starts from. */
static WpPoint exit_point(WpEdge edge)
{
    const int32_t meridian = edge.from.lon_e7 > 0 ? WP_LON_MAX_E7 : -WP_LON_MAX_E7;
    const double before = fabs((double)meridian - edge.from.lon_e7), after = fabs((double)meridian + edge.to.lon_e7);
    const double along = before ? before / (before + after) : 0;
    return (WpPoint){meridian, (int32_t)llrint(edge.from.lat_e7 + along * ((double)edge.to.lat_e7 - edge.from.lat_e7))};
}

void wp_line_add_point(WpPaths *out, WpPoint point)
{
    const WpEdge edge = {wp_paths_is_open(out) ? out->points.items[out->points.count - 1] : point, point};
    if (crosses_antimeridian(edge)) {
        const WpPoint exit = exit_point(edge);
        wp_paths_add_point(out, exit);
        wp_paths_end(out, WP_PATH_LINE);
        wp_paths_add_point(out, (WpPoint){-exit.lon_e7, exit.lat_e7});
    }
    wp_paths_add_point(out, point);
}

void wp_assemble_lines(const WpPaths *pieces, WpPaths *out)
{
    const WpPoint *points = pieces->points.items;
    for (size_t path = 0, i = 0; path < pieces->paths.count; path++) {
        const size_t end = pieces->paths.items[path].end;
        size_t first = i;
        for (i++; i < end; i++) {
            if (!crosses_antimeridian((WpEdge){points[i - 1], points[i]})) continue;
            wp_paths_add_points(out, points + first, i - first);
            wp_line_add_point(out, points[i]);
            first = i;
        }
        wp_paths_add_points(out, points + first, end - first);
        wp_paths_end(out, WP_PATH_LINE);
    }
}

/* Ends the path as a ring that goes the way of its role. It drops one that encloses nothing, and then returns false. */
static bool end_ring(WpPaths *out, WpPathRole role)
{
    const size_t start = wp_path_start(out->paths.items, out->paths.count), count = out->points.count - start;
    WpPoint *ring = out->points.items + start;
    const double area = wp_ring_signed_area(ring, count);
    for (size_t i = 0; i < count / 2 && (area > 0) != (role == WP_PATH_OUTER); i++) {
        const WpPoint first = ring[i];
        ring[i] = ring[count - 1 - i];
        ring[count - 1 - i] = first;
    }
    if (!area) out->points.count = start;
    wp_paths_end(out, role);
    return area != 0;
}

/* Where the ring crosses the antimeridian, it is led to its nearer pole, along that, and back on the other side. Two
 * such detours cancel out. A single one encloses the pole, as the ring does on the globe. */
static void add_ring(const WpPoints *ring, WpFillRule rule, WpPaths *rings)
{
    double lat_sum = 0;
    WP_FOR_EACH (point, ring)
        lat_sum += point->lat_e7;
    const int32_t pole = lat_sum < 0 ? -WP_LAT_MAX_E7 : WP_LAT_MAX_E7;
    for (size_t i = 0; i < ring->count; i++) {
        const WpEdge edge = {ring->items[i - (i > 0)], ring->items[i]};
        if (crosses_antimeridian(edge)) {
            const WpPoint exit = exit_point(edge);
            const WpPoint detour[] = {exit, {exit.lon_e7, pole}, {-exit.lon_e7, pole}, {-exit.lon_e7, exit.lat_e7}};
            for (size_t corner = 0; corner < G_N_ELEMENTS(detour); corner++)
                wp_paths_add_point(rings, detour[corner]);
        }
        wp_paths_add_point(rings, edge.to);
    }
    /* For a union they must all go one way, or two that overlap would cancel out. */
    if (rule == WP_FILL_UNION)
        end_ring(rings, WP_PATH_OUTER);
    else
        wp_paths_end(rings, WP_PATH_OUTER);
}

/* One end of a piece. The number is twice the piece's, plus one for its last point. */
typedef struct {
    WpPoint point;
    uint32_t number;
} End;

static int compare_ends(const void *left, const void *right)
{
    const End *a = left, *b = right;
    const int order = wp_point_compare(a->point, b->point);
    if (order) return order;
    return a->number < b->number ? -1 : 1;
}

/* Finds for each end another on the same spot. A closed piece's ends are each other's. */
static bool pair_ends(const WpPaths *pieces, uint32_t *partners)
{
    WP_AUTO_VECTOR WP_VECTOR(End) open = {0};
    for (uint32_t piece = 0; piece < pieces->paths.count; piece++) {
        const WpPoint first = pieces->points.items[wp_path_start(pieces->paths.items, piece)],
                      last = pieces->points.items[pieces->paths.items[piece].end - 1];
        partners[2 * piece] = 2 * piece + 1;
        partners[2 * piece + 1] = 2 * piece;
        if (wp_point_equal(first, last)) continue;
        wp_vector_push(&open, (End){.point = first, .number = 2 * piece});
        wp_vector_push(&open, (End){.point = last, .number = 2 * piece + 1});
    }
    wp_vector_sort(&open, compare_ends);
    for (size_t i = 0; i < open.count; i += 2) {
        if (!wp_point_equal(open.items[i].point, open.items[i + 1].point)) return false;
        partners[open.items[i].number] = open.items[i + 1].number;
        partners[open.items[i + 1].number] = open.items[i].number;
    }
    return true;
}

static bool join_rings(const WpPaths *pieces, WpFillRule rule, WpPaths *rings)
{
    enum { USED = UINT32_MAX };
    g_autofree uint32_t *partners = g_new(uint32_t, 2 * pieces->paths.count);
    if (!pair_ends(pieces, partners)) return false;
    WP_AUTO_VECTOR WpPoints ring = {0};
    (void)wp_vector_reserve(&ring, pieces->points.count);
    (void)wp_vector_reserve(&rings->points, pieces->points.count);
    for (uint32_t first = 0; first < pieces->paths.count; first++) {
        ring.count = 0;
        for (uint32_t entry = 2 * first, next; partners[entry] != USED; entry = next) {
            const uint32_t start = wp_path_start(pieces->paths.items, entry / 2),
                           end = pieces->paths.items[entry / 2].end;
            for (uint32_t i = 0; i < end - start; i++)
                wp_vector_push(&ring, pieces->points.items[entry % 2 ? end - 1 - i : start + i]);
            next = partners[entry ^ 1];
            partners[entry] = partners[entry ^ 1] = USED;
        }
        if (ring.count >= 4) add_ring(&ring, rule, rings);
    }
    return rings->paths.count > 0;
}

static GEOSGeometry *lines_of(GEOSContextHandle_t geos, const WpShape *rings)
{
    g_autofree GEOSGeometry **lines = g_new(GEOSGeometry *, rings->path_count);
    const WpShapePoints points = wp_shape_points(rings);
    unsigned count = 0;
    for (uint32_t path = 0; path < rings->path_count; path++) {
        const uint32_t start = wp_path_start(rings->paths, path), size = rings->paths[path].end - start;
        if (size < 2) continue;
        GEOSCoordSequence *sequence = GEOSCoordSeq_create_r(geos, size, 2);
        for (uint32_t i = 0; i < size; i++)
            GEOSCoordSeq_setXY_r(geos, sequence, i, wp_shape_point(points, start + i).lon_e7,
                                 wp_shape_point(points, start + i).lat_e7);
        lines[count++] = GEOSGeom_createLineString_r(geos, sequence);
    }
    return GEOSGeom_createCollection_r(geos, GEOS_MULTILINESTRING, lines, count);
}

static bool is_filled(GEOSContextHandle_t geos, const GEOSGeometry *face, const WpShape *rings, WpFillRule rule)
{
    GEOSGeometry *inside = GEOSPointOnSurface_r(geos, face);
    double x, y;
    const bool found = inside && GEOSGeomGetX_r(geos, inside, &x) == 1 && GEOSGeomGetY_r(geos, inside, &y) == 1;
    GEOSGeom_destroy_r(geos, inside);
    const int winding = found ? wp_shape_winding(rings, x, y) : 0;
    return rule == WP_FILL_UNION ? winding != 0 : winding % 2 != 0;
}

/* Takes the geometry over, and gives its union. NULL, which GEOS gives when it fails, is passed on. */
static GEOSGeometry *unite(GEOSContextHandle_t geos, GEOSGeometry *geometry)
{
    GEOSGeometry *united = geometry ? GEOSUnaryUnion_r(geos, geometry) : NULL;
    GEOSGeom_destroy_r(geos, geometry);
    return united;
}

static GEOSGeometry *fill(GEOSContextHandle_t geos, const WpShape *rings, WpFillRule rule, bool touching)
{
    /* The union of lines has a node wherever they meet. */
    GEOSGeometry *lines = touching ? unite(geos, lines_of(geos, rings)) : lines_of(geos, rings);
    GEOSGeometry *faces = lines ? GEOSPolygonize_r(geos, (const GEOSGeometry *[]){lines}, 1) : NULL;
    GEOSGeom_destroy_r(geos, lines);
    if (!faces) return NULL;
    WP_AUTO_VECTOR WP_VECTOR(GEOSGeometry *) filled = {0};
    for (int i = 0; i < GEOSGetNumGeometries_r(geos, faces); i++) {
        const GEOSGeometry *face = GEOSGetGeometryN_r(geos, faces, i);
        if (is_filled(geos, face, rings, rule)) wp_vector_push(&filled, GEOSGeom_clone_r(geos, face));
    }
    GEOSGeom_destroy_r(geos, faces);
    GEOSGeometry *area = GEOSGeom_createCollection_r(geos, GEOS_MULTIPOLYGON, filled.items, filled.count);
    return filled.count > 1 && (touching || rule == WP_FILL_UNION) ? unite(geos, area) : area;
}

static bool add_geos_ring(GEOSContextHandle_t geos, const GEOSGeometry *ring, WpPathRole role, WpPaths *out)
{
    const GEOSCoordSequence *sequence = ring ? GEOSGeom_getCoordSeq_r(geos, ring) : NULL;
    unsigned size = 0;
    if (sequence) GEOSCoordSeq_getSize_r(geos, sequence, &size);
    for (unsigned i = 0; i < size; i++) {
        double x, y;
        GEOSCoordSeq_getXY_r(geos, sequence, i, &x, &y);
        wp_paths_add_point(out, (WpPoint){(int32_t)llrint(x), (int32_t)llrint(y)});
    }
    return size && end_ring(out, role);
}

static void add_filled(const WpShape *rings, WpFillRule rule, bool touching, WpPaths *out)
{
    GEOSContextHandle_t geos = GEOS_init_r();
    GEOSGeometry *area = fill(geos, rings, rule, touching);
    /* The normal form makes the bytes independent of the order in which GEOS found the faces. */
    const int count = area && GEOSNormalize_r(geos, area) == 0 ? GEOSGetNumGeometries_r(geos, area) : 0;
    for (int i = 0; i < count; i++) {
        const GEOSGeometry *polygon = GEOSGetGeometryN_r(geos, area, i);
        if (!add_geos_ring(geos, GEOSGetExteriorRing_r(geos, polygon), WP_PATH_OUTER, out)) continue;
        for (int hole = 0; hole < GEOSGetNumInteriorRings_r(geos, polygon); hole++)
            add_geos_ring(geos, GEOSGetInteriorRingN_r(geos, polygon, hole), WP_PATH_HOLE, out);
    }
    GEOSGeom_destroy_r(geos, area);
    GEOS_finish_r(geos);
}

static bool add_simple_ring(const WpPaths *ring, WpPaths *out)
{
    memcpy(wp_vector_reserve(&out->points, ring->points.count), ring->points.items,
           ring->points.count * sizeof(WpPoint));
    out->points.count += ring->points.count;
    return end_ring(out, WP_PATH_OUTER);
}

bool wp_assemble_rings(const WpPaths *rings, WpFillRule rule, WpPaths *out)
{
    const int64_t contacts = wp_count_contacts(rings);
    if (!contacts && rings->paths.count == 1) return add_simple_ring(rings, out);
    WP_AUTO_VECTOR WpU32Vector words = {0};
    const WpShape *shape = wp_shape_pack_edges(rings, &words);
    const size_t before = out->paths.count;
    if (!contacts && rule == WP_FILL_EVEN_ODD && wp_nest_rings(shape, rings->points.items, out)) return true;
    if (contacts >= 0) add_filled(shape, rule, contacts > 0, out);
    return out->paths.count > before;
}

/* Most buildings are one short ring that never meets itself, and need no joining. */
static bool is_small_simple_ring(const WpPaths *paths)
{
    enum { POINTS_MAX = 64 };
    const WpPoint *points = paths->points.items;
    const size_t count = paths->points.count;
    if (paths->paths.count != 1 || count < 4 || count > POINTS_MAX || !wp_point_equal(points[0], points[count - 1]))
        return false;
    for (size_t i = 1; i < count; i++)
        if (crosses_antimeridian((WpEdge){points[i - 1], points[i]})) return false;
    return !wp_count_contacts(paths);
}

bool wp_assemble_small_ring(const WpPaths *pieces, WpPaths *out)
{
    return is_small_simple_ring(pieces) && add_simple_ring(pieces, out);
}

bool wp_assemble_area(const WpPaths *pieces, WpFillRule rule, WpPaths *out)
{
    if (wp_assemble_small_ring(pieces, out)) return true;
    g_auto(WpPaths) rings = {0};
    return pieces->paths.count && join_rings(pieces, rule, &rings) && wp_assemble_rings(&rings, rule, out);
}
