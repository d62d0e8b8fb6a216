/* The reader for files of regions. */
#pragma once
#include "ingest/gdal.h"

/* Returns the FeatureCollection that wp_regions_new takes. `label` names the property that labels the polygons, or is
 * NULL for the one that would name a row. */
WP_MUST_USE json_t *wp_read_regions(const WpConversion *file, const char *label, GError **error);
