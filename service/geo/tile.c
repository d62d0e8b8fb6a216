#include "geo/tile.h"
#include <math.h>

enum { CELL_BITS = 7 };
G_STATIC_ASSERT(1 << CELL_BITS == WP_TILE_CELLS);

/* The first longitude of column x of 2^zoom. */
static int64_t west_of(unsigned zoom, uint64_t x)
{
    return (int64_t)((x * 2 * WP_LON_MAX_E7 + ((uint64_t)1 << zoom) - 1) >> zoom) - WP_LON_MAX_E7;
}

WpTile wp_tile_at(unsigned zoom, uint32_t x, uint32_t y)
{
    WpTile tile = {.zoom = zoom, .x = x, .y = y};
    for (int row = 0; row <= WP_TILE_CELLS; row++) {
        const double down = ldexp(y + (double)row / WP_TILE_CELLS, -(int)zoom);
        tile.row_tops[row] = (int32_t)floor(atan(sinh(G_PI * (1 - 2 * down))) * (180 / G_PI) * 1e7);
    }
    for (int column = 0; column <= WP_TILE_CELLS; column++)
        tile.column_wests[column] = (int32_t)west_of(zoom + CELL_BITS, (uint64_t)x * WP_TILE_CELLS + column);
    const int64_t next_west = west_of(zoom, (uint64_t)x + 1);
    tile.box = (WpBox){(int32_t)west_of(zoom, x), tile.row_tops[WP_TILE_CELLS] + 1,
                       (int32_t)(next_west - (next_west < WP_LON_MAX_E7)), tile.row_tops[0]};
    const uint32_t height = (uint32_t)(tile.box.north - tile.box.south);
    while (height >> tile.strip_bits >= WP_TILE_STRIPS)
        tile.strip_bits++;
    for (uint32_t strip = 0, row = 0; strip <= height >> tile.strip_bits; strip++) {
        while (tile.row_tops[row + 1] >= tile.box.north - (int32_t)(strip << tile.strip_bits))
            row++;
        tile.strip_rows[strip] = (uint8_t)row;
    }
    return tile;
}
