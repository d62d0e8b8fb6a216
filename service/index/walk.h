/* Helpers for the two searches of the tree, in nearest.c and scan.c. */
#pragma once
#include "base/deadline.h"
#include "index/segment_filter.h"

/* Bounds on the haversine of each listed row. */
typedef struct {
    WpBox boxes[WP_LISTED_ROWS_MAX];
    float nearest[WP_LISTED_ROWS_MAX], farthest[WP_LISTED_ROWS_MAX];
} WpRowBounds;

static inline void wp_walk_bound_rows(const WpOrigin *origin, const WpSegment *segment, const uint32_t *rows,
                                      uint32_t count, WpRowBounds *bounds)
{
    for (uint32_t done = 0; done < count; done += WP_BOX_BATCH) {
        for (uint32_t i = done; i < done + WP_BOX_BATCH; i++)
            bounds->boxes[i] = wp_segment_row_box(segment, rows[MIN(i, count - 1)]);
        wp_boxes_nearest(origin, bounds->boxes + done, bounds->nearest + done);
        wp_boxes_farthest(origin, bounds->boxes + done, bounds->farthest + done);
    }
}

/* What measuring the distance to a shape costs on a WpWorkMeter. */
enum { WP_SHAPE_STEPS = 8 };

G_STATIC_ASSERT(1 << WP_FANOUT_BITS == WP_BOX_BATCH);

/* A query's time goes mostly to waiting for memory. So once a node is likely to be opened, what that reads is asked
 * for. */
static inline void wp_walk_prefetch(const WpSegment *segment, WpTreeNode node, bool rows_too)
{
    enum { LINE = 64 };
    const uint32_t row = wp_tree_node_first_row(node);
    const char *next = node.level ? (const char *)wp_tree_node_bounds(segment, wp_tree_node_first_child(node))
                       : segment->has_shapes ? (const char *)&segment->row_boxes[row]
                                             : (const char *)&segment->batch.points[row];
    const size_t lines = node.level ? 3 : !rows_too ? 0 : segment->has_shapes ? 4 : 2;
    for (size_t line = 0; line < lines; line++)
        __builtin_prefetch(next + line * LINE);
}
