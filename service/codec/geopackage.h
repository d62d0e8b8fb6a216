/* Writes places as a GeoPackage 1.2 of one layer, through SQLite. */
#pragma once
#include "codec/place_format.h"

/* The names of its own columns, which no tag's column may have. */
#define WP_GEOPACKAGE_COLUMNS "fid geom id category_name tags"

typedef struct WpGeopackage WpGeopackage;

/* Makes a new file. It borrows the format. */
WP_MUST_USE WpGeopackage *wp_geopackage_new(const char *path, const char *layer, const char *description,
                                            const WpPlaceFormat *format, GError **error);
void wp_geopackage_free(WpGeopackage *package);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpGeopackage, wp_geopackage_free)

WP_MUST_USE bool wp_geopackage_add(WpGeopackage *package, const WpHit *hit, GError **error);
WP_MUST_USE bool wp_geopackage_finish(WpGeopackage *package, GError **error);
