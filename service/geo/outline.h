/* The one point that stands for a line or an area. */
#pragma once
#include "base/bytes.h"
#include "geo/box.h"

/* The edges of an area, gathered to find a point inside it. Its paths need not be joined into rings, or be in any
 * order. It starts as {0}. */
typedef struct {
    WP_VECTOR(WpEdge) edges;
    WpPoints loose_ends;
    WP_VECTOR(double) crossings;
} WpOutline;

void wp_outline_reset(WpOutline *outline);
void wp_outline_clear(WpOutline *outline);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpOutline, wp_outline_clear)

void wp_outline_add_path(WpOutline *outline, const WpPoint *points, size_t count);

/* Whether the point is inside, by the even-odd rule. Gaps in the outline are first closed with straight edges. */
bool wp_outline_holds(WpOutline *outline, WpPoint point);

/* A point strictly inside, and in no hole. Gaps in the outline are first closed with straight edges. False if the area
 * is too thin to hold a point of seven decimals. */
bool wp_outline_inner_point(WpOutline *outline, WpPoint *point);

/* Halfway along a path of at least one point. */
WpPoint wp_path_midpoint(const WpPoint *points, size_t count);
