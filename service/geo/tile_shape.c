#define GEOS_USE_ONLY_R_API
#include "geo/tile_shape.h"
#include "geo/geometry.h"
#include <geos_c.h>
#include <math.h>

/* A quarter of a pixel, in a tile of 512. */
#define TOLERANCE 2.0
/* The poles are infinitely far in Web Mercator. */
#define LAT_MAX 89.0

enum { LOW = -WP_TILE_MARGIN, HIGH = WP_TILE_EXTENT + WP_TILE_MARGIN };

typedef WP_VECTOR(GEOSGeometry *) Geometries;

static WpXy project(const WpTile *tile, WpPoint point)
{
    const double tiles = ldexp(1, (int)tile->zoom),
                 lat = CLAMP(wp_degrees(point.lat_e7), -LAT_MAX, LAT_MAX) * G_PI / 180;
    return (WpXy){((wp_degrees(point.lon_e7) + 180) / 360 * tiles - tile->x) * WP_TILE_EXTENT,
                  ((1 - asinh(tan(lat)) / G_PI) / 2 * tiles - tile->y) * WP_TILE_EXTENT};
}

WpPoint wp_tile_point(const WpTile *tile, WpPoint point)
{
    const WpXy at = project(tile, point);
    return (WpPoint){(int32_t)CLAMP(round(at.x), 0, WP_TILE_EXTENT), (int32_t)CLAMP(round(at.y), 0, WP_TILE_EXTENT)};
}

WpBox wp_tile_buffered_box(const WpTile *tile)
{
    /* A unit is never more degrees from north to south than from west to east. */
    const WpBox box = tile->box;
    const int64_t margin = ((int64_t)box.east - box.west) * WP_TILE_MARGIN / WP_TILE_EXTENT + 1;
    return (WpBox){(int32_t)MAX(box.west - margin, -WP_LON_MAX_E7), (int32_t)(box.south - margin),
                   (int32_t)MIN(box.east + margin, WP_LON_MAX_E7), (int32_t)(box.north + margin)};
}

double wp_tile_size_of(const WpTile *tile, WpBox box)
{
    const WpXy low = project(tile, (WpPoint){box.west, box.north}),
               high = project(tile, (WpPoint){box.east, box.south});
    return fmax(high.x - low.x, high.y - low.y);
}

static GEOSCoordSequence *sequence_of(GEOSContextHandle_t geos, const WpTile *tile, const WpShape *shape, uint32_t path)
{
    const uint32_t start = wp_path_start(shape->paths, path), count = shape->paths[path].end - start;
    GEOSCoordSequence *sequence = GEOSCoordSeq_create_r(geos, count, 2);
    for (uint32_t i = 0; i < count; i++) {
        const WpXy at = project(tile, wp_shape_point(wp_shape_points(shape), start + i));
        GEOSCoordSeq_setXY_r(geos, sequence, i, at.x, at.y);
    }
    return sequence;
}

static GEOSGeometry *projected(GEOSContextHandle_t geos, const WpTile *tile, const WpShape *shape, bool area)
{
    WP_AUTO_VECTOR Geometries pieces = {0}, rings = {0};
    for (uint32_t path = 0; path < shape->path_count; path++) {
        const uint32_t count = shape->paths[path].end - wp_path_start(shape->paths, path);
        if ((shape->paths[path].role != WP_PATH_LINE) != area || count < 2) continue;
        GEOSGeometry *line = (area ? GEOSGeom_createLinearRing_r
                                   : GEOSGeom_createLineString_r)(geos, sequence_of(geos, tile, shape, path));
        if (line) wp_vector_push(area ? &rings : &pieces, line);
        if (!rings.count || (path + 1 < shape->path_count && shape->paths[path + 1].role == WP_PATH_HOLE)) continue;
        wp_vector_push(&pieces, GEOSGeom_createPolygon_r(geos, rings.items[0], rings.items + 1, rings.count - 1));
        rings.count = 0;
    }
    return GEOSGeom_createCollection_r(geos, area ? GEOS_MULTIPOLYGON : GEOS_MULTILINESTRING, pieces.items,
                                       pieces.count);
}

static void add_path(GEOSContextHandle_t geos, const GEOSGeometry *line, WpPathRole role, WpPaths *out)
{
    const GEOSCoordSequence *sequence = GEOSGeom_getCoordSeq_r(geos, line);
    unsigned count = 0;
    char is_positive = false;
    GEOSCoordSeq_getSize_r(geos, sequence, &count);
    const bool reversed = role != WP_PATH_LINE && GEOSCoordSeq_isCCW_r(geos, sequence, &is_positive) &&
                          is_positive != (role == WP_PATH_OUTER);
    for (unsigned i = 0; i < count; i++) {
        double x, y;
        GEOSCoordSeq_getXY_r(geos, sequence, reversed ? count - 1 - i : i, &x, &y);
        wp_paths_add_point(out, (WpPoint){(int32_t)lrint(x), (int32_t)lrint(y)});
    }
    wp_paths_end(out, role);
}

/* Clipping an area can also leave lines and points, where it only touches the edge. */
static void add_pieces(GEOSContextHandle_t geos, const GEOSGeometry *geometry, bool area, WpPaths *out)
{
    const int type = GEOSisEmpty_r(geos, geometry) ? GEOS_POINT : GEOSGeomTypeId_r(geos, geometry);
    for (int i = 0; type > GEOS_POLYGON && i < GEOSGetNumGeometries_r(geos, geometry); i++)
        add_pieces(geos, GEOSGetGeometryN_r(geos, geometry, i), area, out);
    if (type == GEOS_LINESTRING && !area) add_path(geos, geometry, WP_PATH_LINE, out);
    if (type != GEOS_POLYGON) return;
    add_path(geos, GEOSGetExteriorRing_r(geos, geometry), WP_PATH_OUTER, out);
    for (int i = 0; i < GEOSGetNumInteriorRings_r(geos, geometry); i++)
        add_path(geos, GEOSGetInteriorRingN_r(geos, geometry, i), WP_PATH_HOLE, out);
}

static void replace(GEOSContextHandle_t geos, GEOSGeometry **geometry, GEOSGeometry *result)
{
    GEOSGeom_destroy_r(geos, *geometry);
    *geometry = result;
}

static bool is_within_frame(GEOSContextHandle_t geos, const GEOSGeometry *geometry)
{
    double west, south, east, north;
    return !GEOSisEmpty_r(geos, geometry) && GEOSGeom_getExtent_r(geos, geometry, &west, &south, &east, &north) &&
           MIN(west, south) >= LOW && MAX(east, north) <= HIGH;
}

static int round_position(double *x, double *y, void *unused G_GNUC_UNUSED)
{
    *x = rint(*x);
    *y = rint(*y);
    return true;
}

/* Snapping keeps an area valid, but takes several times as long as all the rest. Most areas need no clipping, and are
 * still valid once their positions are simply rounded. */
static GEOSGeometry *clip_area(GEOSContextHandle_t geos, GEOSGeometry **area)
{
    GEOSGeometry *result =
        is_within_frame(geos, *area) ? GEOSGeom_transformXY_r(geos, *area, round_position, NULL) : NULL;
    if (result && GEOSisValid_r(geos, result) == 1) return result;
    if (GEOSisValid_r(geos, *area) != 1) replace(geos, area, GEOSBuffer_r(geos, *area, 0, 1));
    GEOSGeometry *frame = GEOSGeom_createRectangle_r(geos, LOW, LOW, HIGH, HIGH);
    replace(geos, &result, *area ? GEOSIntersectionPrec_r(geos, *area, frame, 1) : NULL);
    GEOSGeom_destroy_r(geos, frame);
    return result;
}

void wp_tile_clip(const WpTile *tile, const WpShape *shape, bool area, WpPaths *out)
{
    GEOSContextHandle_t geos = GEOS_init_r();
    GEOSGeometry *geometry = projected(geos, tile, shape, area);
    /* The whole is simplified before it is clipped, so that neighbouring tiles meet. */
    if (geometry) replace(geos, &geometry, GEOSSimplify_r(geos, geometry, TOLERANCE));
    /* Snapping a line would cut it wherever it crosses itself, and only an area can become invalid by rounding. */
    if (geometry) {
        GEOSGeometry *clipped =
            area ? clip_area(geos, &geometry) : GEOSClipByRect_r(geos, geometry, LOW, LOW, HIGH, HIGH);
        replace(geos, &geometry, clipped);
    }
    if (geometry) add_pieces(geos, geometry, area, out);
    GEOSGeom_destroy_r(geos, geometry);
    GEOS_finish_r(geos);
}
