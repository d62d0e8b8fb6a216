/* Counts in a tile's cells, as a 256-pixel PNG that is clear where they are zero. */
#pragma once
#include "base/bytes.h"
#include "geo/tile.h"

void wp_density_png_add(WpBytes *out, const uint32_t counts[WP_TILE_CELLS * WP_TILE_CELLS]);
