/* A shape as one vector tile shows it: projected, simplified for the zoom, and clipped. */
#pragma once
#include "geo/shape.h"
#include "geo/tile.h"

/* A tile's side in its own units, and how far beyond it shapes go on, so that no outline is drawn at its edge. */
enum { WP_TILE_EXTENT = 4096, WP_TILE_MARGIN = 64 };

/* A position in those units, from the tile's north-west corner. It is held in a WpPoint, with x as the longitude. */
WpPoint wp_tile_point(const WpTile *tile, WpPoint point);

/* The box around the tile and its margin. */
WpBox wp_tile_buffered_box(const WpTile *tile);

/* The longer side of a box, in those units. */
double wp_tile_size_of(const WpTile *tile, WpBox box);

/* Appends what is left of the shape's area, or else of its lines. Polygons are valid, and an outer ring has a positive
 * area in the tile's units. */
void wp_tile_clip(const WpTile *tile, const WpShape *shape, bool area, WpPaths *out);
