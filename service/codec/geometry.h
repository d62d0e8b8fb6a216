/* A shape in the usual formats for geometry. One polygon, line or point is written as that, several of one kind as a
 * Multi type, and a mixture as a GeometryCollection. */
#pragma once
#include "base/bytes.h"
#include "geo/shape.h"

/* Appends well-known binary, little-endian. With an `srid` other than 0, it is PostGIS's extended form. */
void wp_wkb_add(WpBytes *out, const WpShape *shape, uint32_t srid);
void wp_wkb_add_point(WpBytes *out, WpPoint point, uint32_t srid);

/* Replaces the paths with those of what wp_wkb_add wrote without an SRID. It returns false for any other bytes. */
bool wp_wkb_read(WpSpan wkb, WpPaths *paths);

/* These append a GeoJSON geometry object, and well-known text. */
void wp_geojson_add_shape(WpBytes *out, const WpShape *shape);
void wp_wkt_add(WpBytes *out, const WpShape *shape);
void wp_wkt_add_point(WpBytes *out, WpPoint point);
