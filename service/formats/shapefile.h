/* A zipped shapefile of polygons, read through shapelib. */
#pragma once
#include "base/json.h"
#include "base/source.h"

/* Returns a GeoJSON FeatureCollection whose properties are all strings. Unpacks into `folder`. `encoding` is that of
 * the attributes, or NULL to believe the file. */
WP_MUST_USE json_t *wp_shapefile_read(const WpSource *zip, const char *folder, const char *encoding, GError **error);
