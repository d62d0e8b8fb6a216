/* Places as a layer of a Mapbox Vector Tile. */
#pragma once
#include "codec/place_format.h"
#include "geo/tile_shape.h"

/* Appends the layer to a tile, unless it is empty. It has the hits from the first on, less any that would take it over
 * `size_max` bytes. */
WP_MUST_USE bool wp_mvt_add_layer(WpBytes *out, const WpTile *tile, WpLayer layer, const WpHits *hits,
                                  const WpPlaceFormat *format, size_t size_max, const WpDeadline *deadline,
                                  GError **error);
