/* Makes valid polygons and lines out of paths as they were mapped, which may be in pieces, cross themselves, or cross
 * the antimeridian. An edge whose ends are over 180 degrees apart goes the short way round. Any thread may call. */
#pragma once
#include "geo/shape.h"

/* Which parts of the plane a set of rings encloses. */
typedef enum {
    WP_FILL_EVEN_ODD, /* those inside an odd number of rings, so a ring in a ring is a hole */
    WP_FILL_UNION,    /* those inside any ring */
} WpFillRule;

/* Joins the pieces end to end into rings, and appends the polygons that those enclose to `out`. Outer rings go
 * anticlockwise and holes clockwise. It appends nothing, and returns false, if the pieces do not close, enclose
 * nothing, or cross each other too often to be repaired. */
bool wp_assemble_area(const WpPaths *pieces, WpFillRule rule, WpPaths *out);

/* The same for at least one closed ring on the plane, where no edge goes the short way round. */
bool wp_assemble_rings(const WpPaths *rings, WpFillRule rule, WpPaths *out);

/* Appends each piece to `out` as a line, cut in two wherever it crosses the antimeridian. */
void wp_assemble_lines(const WpPaths *pieces, WpPaths *out);

/* As wp_assemble_area, but it returns false unless the pieces are one short ring that needs no repair. */
bool wp_assemble_small_ring(const WpPaths *pieces, WpPaths *out);

/* Appends a point to the line that is not ended yet. If that crosses the antimeridian, it goes on as a new one. */
void wp_line_add_point(WpPaths *out, WpPoint point);
