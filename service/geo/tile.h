/* A Web Mercator tile as a grid of cells. */
#pragma once
#include "geo/box.h"

enum { WP_TILE_ZOOM_MAX = 22, WP_TILE_CELLS = 128, WP_TILE_STRIPS = 2048 };

/* A map tile, with the tables that find a point's cell in it quickly. */
typedef struct {
    unsigned zoom;
    uint32_t x, y;
    int32_t row_tops[WP_TILE_CELLS + 1];     /* row r has the latitudes up to row_tops[r] and above row_tops[r + 1] */
    int32_t column_wests[WP_TILE_CELLS + 1]; /* each column's first longitude */
    WpBox box;                               /* exactly the points of this tile */
    /* The box in even strips from the north, each with the first row that it touches. None is taller than a row. */
    unsigned strip_bits;
    uint8_t strip_rows[WP_TILE_STRIPS];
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
    const unsigned row = tile->strip_rows[(uint32_t)(tile->box.north - lat_e7) >> tile->strip_bits];
    return row + (tile->row_tops[row + 1] >= lat_e7);
}
