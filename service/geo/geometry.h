/* A geometry as a file has it, in any coordinates, and how it becomes a point and a shape. */
#pragma once
#include "geo/outline.h"
#include "geo/shape.h"

/* A position in a file's own coordinates, the east first. */
typedef struct {
    double x, y;
} WpXy;

/* Rings and lines, as in a WpShape, but in any order. A point is a line of one position. It starts as {0}. */
typedef struct {
    WP_VECTOR(WpXy) positions;
    WP_VECTOR(WpPath) paths;
} WpGeometry;

void wp_geometry_clear(WpGeometry *geometry);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpGeometry, wp_geometry_clear)

static inline void wp_geometry_reset(WpGeometry *geometry)
{
    geometry->positions.count = geometry->paths.count = 0;
}

/* Ends the path that the last positions make up, if there are any. */
void wp_geometry_end(WpGeometry *geometry, WpPathRole role);

/* The number of the first path after the polygon or the line that begins at `path`. */
size_t wp_geometry_piece_end(const WpGeometry *geometry, size_t path);

/* Appends those paths, in degrees. A longitude may go on past 180. False if a position is off the globe. */
bool wp_geometry_add_paths(const WpGeometry *geometry, size_t first, size_t end, WpPaths *out);

/* Reads well-known text, with or without PostGIS's SRID=4326; before it. */
bool wp_geometry_read_wkt(WpGeometry *geometry, WpSpan text);

/* Scratch space for making shapes. It starts as {0}. */
typedef struct {
    WpPaths pieces, lines, paths;
    WpOutline outline;
    WpU32Vector words;
    bool incomplete; /* some polygon of the last geometry is kept as lines */
} WpShapeMaker;

void wp_shape_maker_clear(WpShapeMaker *maker);

/* The geometry is in degrees, and has from 1 to WP_SHAPE_POINTS_MAX positions. The shape lasts until the next call, and
 * is NULL for one point. False if a position is off the globe. */
bool wp_shape_make(WpShapeMaker *maker, const WpGeometry *geometry, WpPoint *point, const WpShape **shape);

/* A point inside the shape's area, or else halfway along its longest line. */
WpPoint wp_shape_inner_point(const WpShape *shape, WpOutline *scratch);
