/* A coarse picture of a wide shape. Most positions in such a shape's box are far from its edges, and one look at the
 * grid then saves a search through those. */
#pragma once
#include "geo/paths.h"

/* The size of the grid of a shape with so many points, in 32-bit words. */
size_t wp_grid_words(uint32_t point_count);

/* `bounds` is the box around the paths. */
void wp_grid_draw(uint32_t *words, WpBox bounds, const WpPaths *paths);

/* How much of a box, which meets the bounds, the shape holds. It is WP_COVERAGE_SOME wherever an edge may be near. */
WpCoverage wp_grid_cover(const uint32_t *words, WpBox bounds, uint32_t point_count, WpBox box);

/* Prefetches what wp_grid_cover reads. */
void wp_grid_prefetch(const uint32_t *words, WpBox bounds, uint32_t point_count, WpBox box);
