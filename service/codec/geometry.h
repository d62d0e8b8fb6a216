/* A shape in the usual formats for geometry. One polygon, line or point is written as that, several of one kind as a
 * Multi type, and a mixture as a GeometryCollection. */
#pragma once
#include "base/bytes.h"
#include "geo/geometry.h"

/* Appends well-known binary, little-endian. With an `srid` other than 0, it is PostGIS's extended form. */
void wp_wkb_add(WpBytes *out, const WpShape *shape, uint32_t srid);
void wp_wkb_add_point(WpBytes *out, WpPoint point, uint32_t srid);

#define WP_TOO_MANY_POSITIONS "its geometry has over 2,000,000 positions"

/* Replaces the geometry with that of any well-known binary, less its heights. Returns NULL, or why the bytes are none.
 */
const char *wp_wkb_read_geometry(WpSpan wkb, WpGeometry *geometry);

/* Replaces the paths with those of what wp_wkb_add wrote. False unless the bytes are a geometry in degrees. */
bool wp_wkb_read(WpSpan wkb, WpPaths *paths);

/* These append a GeoJSON geometry object, and well-known text. */
void wp_geojson_add_shape(WpBytes *out, const WpShape *shape);
void wp_wkt_add(WpBytes *out, const WpShape *shape);
void wp_wkt_add_point(WpBytes *out, WpPoint point);
