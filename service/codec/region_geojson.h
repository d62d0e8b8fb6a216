/* The one form that a set of regions is stored in, whatever it came as. */
#pragma once
#include "base/json.h"

/* From a FeatureCollection, a Feature or a bare geometry, to a FeatureCollection of MultiPolygons whose only property
 * is "label". `field` names the property to label by, in any case; NULL means "name". */
WP_MUST_USE json_t *wp_region_geojson_normalize(json_t *geojson, const char *field, const char *bare_label,
                                                GError **error);
