/* A Web Mercator tile as a grid of cells. */
#pragma once
#include "geo/box.h"

enum { WP_TILE_ZOOM_MAX = 22, WP_TILE_CELLS = 128 };

typedef struct {
    unsigned zoom;
    uint32_t x, y;
    int32_t row_tops[WP_TILE_CELLS + 1]; /* row r has the latitudes up to row_tops[r] and above row_tops[r + 1] */
    WpBox box;                           /* exactly the points of this tile */
} WpTile;

/* x and y are below 2^zoom. */
WpTile wp_tile_at(unsigned zoom, uint32_t x, uint32_t y);

/* For a longitude in the tile's box. */
static inline unsigned wp_tile_column(const WpTile *tile, int32_t lon_e7)
{
    const uint64_t east_e7 = (uint64_t)((int64_t)lon_e7 + WP_LON_MAX_E7);
    const uint64_t column = (east_e7 * WP_TILE_CELLS << tile->zoom) / (2 * (uint64_t)WP_LON_MAX_E7);
    return MIN(column - (uint64_t)tile->x * WP_TILE_CELLS, WP_TILE_CELLS - 1);
}

/* For a latitude in the tile's box. */
static inline unsigned wp_tile_row(const WpTile *tile, int32_t lat_e7)
{
    unsigned row = 0;
#pragma GCC unroll 7
    for (unsigned step = WP_TILE_CELLS / 2; step; step /= 2)
        row += tile->row_tops[row + step] >= lat_e7 ? step : 0;
    return row;
}
