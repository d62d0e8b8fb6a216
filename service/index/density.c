#include "index/queries.h"

typedef struct {
    WpScanVisitor visitor;
    const WpTile *tile;
    uint32_t *counts;
} Density;

static unsigned cell_of(const WpTile *tile, int32_t lon_e7, int32_t lat_e7)
{
    return wp_tile_row(tile, lat_e7) * WP_TILE_CELLS + wp_tile_column(tile, lon_e7);
}

/* A whole subtree that lies in one cell is added by its count, which is what keeps low zooms cheap. */
static bool add_box(WpScanVisitor *visitor, WpBox box, uint32_t count)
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

static void add_rows(WpScanVisitor *visitor, WpBox box, const WpBatch *batch, const uint32_t *rows, uint32_t count)
{
    const Density *density = (Density *)visitor;
    const WpTile *tile = density->tile;
    if (!count) return;
    box = wp_box_intersection(box, tile->box);
    const unsigned column = wp_tile_column(tile, box.west), row = wp_tile_row(tile, box.north);
    if (MAX(column, row) + 2 > WP_TILE_CELLS || box.east >= tile->column_wests[column + 2] ||
        box.south <= tile->row_tops[row + 2]) {
        for (uint32_t i = 0; i < count; i++)
            density->counts[cell_of(tile, batch->points[rows[i]].lon_e7, batch->points[rows[i]].lat_e7)]++;
        return;
    }
    /* At a low zoom nearly every leaf that comes here lies across just one line each way. */
    const int32_t meridian = tile->column_wests[column + 1], parallel = tile->row_tops[row + 1];
    uint32_t east = 0, south = 0, both = 0;
    for (uint32_t i = 0; i < count; i++) {
        const WpPoint point = batch->points[rows[i]];
        east += point.lon_e7 >= meridian;
        south += point.lat_e7 <= parallel;
        both += (point.lon_e7 >= meridian) & (point.lat_e7 <= parallel);
    }
    uint32_t *cell = &density->counts[row * WP_TILE_CELLS + column];
    cell[0] += count - east - south + both;
    cell[1] += east - both;
    cell[WP_TILE_CELLS] += south - both;
    cell[WP_TILE_CELLS + 1] += both;
}

bool wp_index_density(WpIndex *index, WpQuery *query, const WpTile *tile, uint32_t *counts, const WpDeadline *deadline,
                      GError **error)
{
    WpFilter *box = wp_filter_new(WP_FILTER_BOX);
    box->extent = (WpExtent){.boxes = {tile->box}, .count = 1};
    wp_filter_add(query->filter, box);
    Density density = {.visitor = {.take_box = add_box, .take_rows = add_rows}, .tile = tile, .counts = counts};
    return wp_index_scan(index, query, &density.visitor, deadline, error);
}
