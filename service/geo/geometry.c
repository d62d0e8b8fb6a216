#include "geo/geometry.h"
#include "geo/assembler.h"
#include <geos_c.h>
#include <math.h>

enum { WKT_DEPTH_MAX = 8 };
#define EDGE_SLACK 1e-6 /* rounding can leave a border just beyond the globe */

void wp_geometry_clear(WpGeometry *geometry)
{
    wp_vector_clear(&geometry->positions);
    wp_vector_clear(&geometry->paths);
}

void wp_geometry_end(WpGeometry *geometry, WpPathRole role)
{
    if (geometry->positions.count > wp_path_start(geometry->paths.items, geometry->paths.count))
        wp_vector_push(&geometry->paths, (WpPath){.end = geometry->positions.count, .role = role});
}

size_t wp_geometry_piece_end(const WpGeometry *geometry, size_t path)
{
    size_t end = path + 1;
    while (geometry->paths.items[path].role != WP_PATH_LINE && end < geometry->paths.count &&
           geometry->paths.items[end].role == WP_PATH_HOLE)
        end++;
    return end;
}

static bool to_point(WpXy xy, WpPoint *point)
{
    const double lon = fabs(xy.x) <= 180 + EDGE_SLACK ? CLAMP(xy.x, -180, 180) : xy.x - copysign(360, xy.x);
    return fabs(xy.x) <= 360 && fabs(xy.y) <= 90 + EDGE_SLACK &&
           wp_point_from_degrees(lon, CLAMP(xy.y, -90, 90), point);
}

bool wp_geometry_add_paths(const WpGeometry *geometry, size_t first, size_t end, WpPaths *out)
{
    for (size_t path = first; path < end; path++) {
        const WpPath its = geometry->paths.items[path];
        const uint32_t start = wp_path_start(geometry->paths.items, path);
        /* A ring that was left open is closed. */
        for (uint32_t i = start; i < its.end + (uint32_t)(its.role != WP_PATH_LINE); i++) {
            WpPoint point;
            if (!to_point(geometry->positions.items[i < its.end ? i : start], &point)) return false;
            wp_paths_add_point(out, point);
        }
        wp_paths_end(out, WP_PATH_LINE);
    }
    return true;
}

static void add_geos_path(GEOSContextHandle_t geos, const GEOSGeometry *path, WpPathRole role, WpGeometry *out)
{
    const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(geos, path);
    unsigned size = 0;
    GEOSCoordSeq_getSize_r(geos, sequence, &size);
    GEOSCoordSeq_copyToBuffer_r(geos, sequence, (double *)wp_vector_reserve(&out->positions, size), 0, 0);
    out->positions.count += size;
    wp_geometry_end(out, role);
}

static void add_geos(GEOSContextHandle_t geos, const GEOSGeometry *geometry, WpGeometry *out)
{
    const int type = GEOSGeomTypeId_r(geos, geometry);
    if (type < GEOS_POLYGON) add_geos_path(geos, geometry, WP_PATH_LINE, out);
    if (type == GEOS_POLYGON) add_geos_path(geos, GEOSGetExteriorRing_r(geos, geometry), WP_PATH_OUTER, out);
    for (int i = 0; type == GEOS_POLYGON && i < GEOSGetNumInteriorRings_r(geos, geometry); i++)
        add_geos_path(geos, GEOSGetInteriorRingN_r(geos, geometry, i), WP_PATH_HOLE, out);
    for (int i = 0; type > GEOS_POLYGON && i < GEOSGetNumGeometries_r(geos, geometry); i++)
        add_geos(geos, GEOSGetGeometryN_r(geos, geometry, i), out);
}

bool wp_geometry_read_wkt(WpGeometry *geometry, WpSpan text)
{
    /* GEOS recurses for each bracket. */
    for (size_t i = 0, depth = 0; i < text.size; i++)
        if ((depth += (text.data[i] == '(') - (text.data[i] == ')')) > WKT_DEPTH_MAX) return false;
    if (wp_span_starts_with(text, "SRID=4326;")) text = wp_span_after(text, strlen("SRID=4326;"));
    g_autofree char *copy = g_strndup(text.data, text.size);
    GEOSContextHandle_t geos = GEOS_init_r();
    GEOSWKTReader *reader = GEOSWKTReader_create_r(geos);
    GEOSGeometry *read = GEOSWKTReader_read_r(geos, reader, copy);
    wp_geometry_reset(geometry);
    if (read) add_geos(geos, read, geometry);
    GEOSGeom_destroy_r(geos, read);
    GEOSWKTReader_destroy_r(geos, reader);
    GEOS_finish_r(geos);
    return geometry->paths.count;
}

void wp_shape_maker_clear(WpShapeMaker *maker)
{
    wp_paths_clear(&maker->pieces);
    wp_paths_clear(&maker->lines);
    wp_paths_clear(&maker->paths);
    wp_outline_clear(&maker->outline);
    wp_vector_clear(&maker->words);
}

bool wp_shape_make(WpShapeMaker *maker, const WpGeometry *geometry, WpPoint *point, const WpShape **shape)
{
    *shape = NULL;
    maker->incomplete = false;
    if (geometry->positions.count == 1)
        return wp_point_from_degrees(geometry->positions.items->x, geometry->positions.items->y, point);
    wp_paths_reset(&maker->lines);
    wp_paths_reset(&maker->paths);
    for (size_t path = 0, end; path < geometry->paths.count; path = end) {
        end = wp_geometry_piece_end(geometry, path);
        const bool is_polygon = geometry->paths.items[path].role != WP_PATH_LINE;
        wp_paths_reset(&maker->pieces);
        if (is_polygon && !wp_geometry_add_paths(geometry, path, end, &maker->pieces)) return false;
        if (is_polygon && wp_assemble_area(&maker->pieces, WP_FILL_EVEN_ODD, &maker->paths)) continue;
        maker->incomplete |= is_polygon;
        if (!wp_geometry_add_paths(geometry, path, end, &maker->lines)) return false;
    }
    wp_assemble_lines(&maker->lines, &maker->paths);
    const size_t count = maker->paths.points.count;
    if (!count) return false;
    maker->incomplete |= count > WP_SHAPE_POINTS_MAX;
    *shape = count > 1 && count <= WP_SHAPE_POINTS_MAX ? wp_shape_pack(&maker->paths, &maker->words) : NULL;
    *point = *shape ? wp_shape_inner_point(*shape, &maker->outline) : maker->paths.points.items[0];
    return true;
}

WpPoint wp_shape_inner_point(const WpShape *shape, WpOutline *scratch)
{
    g_autofree WpPoint *points = g_new(WpPoint, shape->point_count);
    for (size_t i = 0; i < shape->point_count; i++)
        points[i] = wp_shape_point(wp_shape_points(shape), i);
    WpPoint point = points[0];
    uint32_t longest = 0;
    wp_outline_reset(scratch);
    for (uint32_t path = 0; path < shape->path_count; path++) {
        const uint32_t start = wp_path_start(shape->paths, path), count = shape->paths[path].end - start;
        if (shape->paths[path].role != WP_PATH_LINE) wp_outline_add_path(scratch, points + start, count);
        if (count > shape->paths[longest].end - wp_path_start(shape->paths, longest)) longest = path;
    }
    const uint32_t start = wp_path_start(shape->paths, longest);
    if (!wp_shape_has_area(shape)) return wp_path_midpoint(points + start, shape->paths[longest].end - start);
    return wp_outline_inner_point(scratch, &point) ? point : points[0];
}
