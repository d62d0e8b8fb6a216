#include "index/search.h"

typedef struct {
    WpVisitor visitor;
    const WpTile *tile;
    uint32_t *counts;
} Density;

static unsigned cell_of(const WpTile *tile, int32_t lon_e7, int32_t lat_e7)
{
    return wp_tile_row(tile, lat_e7) * WP_TILE_CELLS + wp_tile_column(tile, lon_e7);
}

/* A whole subtree that lies in one cell is added by its count, which is what keeps low zooms cheap. */
static bool add_box(WpVisitor *visitor, WpBox box, uint32_t count)
{
    const Density *density = (Density *)visitor;
    const WpTile *tile = density->tile;
    const unsigned column = wp_tile_column(tile, box.west);
    if (column != wp_tile_column(tile, box.east)) return false;
    const unsigned row = wp_tile_row(tile, box.north);
    if (box.south <= tile->row_tops[row + 1]) return false;
    density->counts[row * WP_TILE_CELLS + column] += count;
    return true;
}

static void add_rows(WpVisitor *visitor, const WpTable *table, const uint32_t *rows, uint32_t count)
{
    const Density *density = (Density *)visitor;
    for (uint32_t i = 0; i < count; i++)
        density->counts[cell_of(density->tile, table->points[rows[i]].lon_e7, table->points[rows[i]].lat_e7)]++;
}

bool wp_index_density(WpIndex *index, WpQuery *query, const WpTile *tile, uint32_t *counts, const WpWatch *watch,
                      GError **error)
{
    WpFilter *box = wp_filter_new(WP_FILTER_BOX);
    box->extent = (WpExtent){{tile->box}, 1};
    wp_filter_add(query->filter, box);
    Density density = {{add_box, add_rows}, tile, counts};
    return wp_index_scan(index, query, &density.visitor, watch, error);
}
