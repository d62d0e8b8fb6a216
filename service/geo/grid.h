/* A coarse picture of a wide shape. Most positions in such a shape's box are far from its edges, and one look at the
 * grid then saves a search through those. */
#pragma once
#include "geo/paths.h"

enum { WP_GRID_SIDE = 32 };

/* A word for each row of cells from the south, with a bit for each cell from the west. */
typedef struct {
    struct {
        uint32_t edges, inside;
    } rows[WP_GRID_SIDE];
} WpGrid;

/* `bounds` is the box around the paths. */
void wp_grid_draw(WpGrid *grid, WpBox bounds, const WpPaths *paths);

/* How much of a box, which meets the bounds, the shape holds. It is WP_COVERAGE_SOME wherever an edge may be near. */
WpCoverage wp_grid_cover(const WpGrid *grid, WpBox bounds, WpBox box);
