/* Places as the Photon geocoder gives them, and its filters on those. */
#pragma once
#include "base/json.h"
#include "model/address.h"
#include "model/parameters.h"

/* A new GeoJSON feature. The name may be NULL. */
json_t *wp_photon_feature(const WpHit *hit, WpLayer layer, const char *name, const WpPostalAddress *address);

/* Whether a feature passes the parameters `osm_tag`, `include`, `exclude`, `layer` and `countrycode`. Any others are
 * ignored. */
bool wp_photon_feature_passes(const json_t *feature, const WpParameter *parameters, size_t count);
