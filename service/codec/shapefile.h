/* A zipped shapefile of polygons, read through shapelib. */
#pragma once
#include "base/deadline.h"
#include "base/json.h"
#include "base/source.h"

/* How to read a shapefile, and within which limits. */
typedef struct {
    const char *folder;   /* to unpack into */
    const char *encoding; /* of the attributes, or NULL to believe the file */
    const char *label;    /* the field that is wanted, or NULL for the usual ones */
    uint64_t memory;
    const WpDeadline *deadline;
} WpShapefileOptions;

/* Returns a GeoJSON FeatureCollection whose properties are all strings. Only the first feature has them all. */
WP_MUST_USE json_t *wp_shapefile_read(const WpSource *zip, const WpShapefileOptions *options, GError **error);
