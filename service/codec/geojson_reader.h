/* Reads GeoJSON of any size as a stream, through YAJL: a FeatureCollection, a Feature or a bare geometry, or several of
 * those in a list, on lines or after record separators. */
#pragma once
#include "base/error.h"
#include "geo/geometry.h"

/* One feature. It lasts for the callback, which may change it. */
typedef struct {
    uint64_t number; /* from 1 */
    WpBytes tags; /* its properties, packed, under distinct lower-case keys. A nested one is JSON text, and a null one
                     is empty. */
    WpBytes id;   /* its member of that name, as text */
    WpGeometry geometry;
    const char *fault; /* what is wrong with the geometry, or NULL */
    const char *crs;   /* such as EPSG:3067, if the file names another system than degrees; otherwise NULL */
} WpFeature;

typedef bool WpFeatureCallback(void *context, WpFeature *feature, GError **error);

typedef struct WpGeojsonReader WpGeojsonReader;

/* A feature may have so many positions. */
WpGeojsonReader *wp_geojson_reader_new(size_t positions_max, WpFeatureCallback *take, void *context);
void wp_geojson_reader_free(WpGeojsonReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpGeojsonReader, wp_geojson_reader_free)

/* The `crs` of the features. A file may name it only at its end, so those that were handed over may have lacked it. */
const char *wp_geojson_reader_crs(const WpGeojsonReader *reader);

/* Takes text in pieces of any size, which it may change, and an empty one at the end. */
WP_MUST_USE bool wp_geojson_reader_feed(WpGeojsonReader *reader, WpBytes *text, GError **error);
