/* Helpers for the two searches of the tree, in nearest.c and scan.c. */
#pragma once
#include "index/index.h"
#include "index/segment_filter.h"

/* Bounds on the haversine of each listed row. */
typedef struct {
    WpBox boxes[WP_LISTED_ROWS_MAX];
    float nearest[WP_LISTED_ROWS_MAX], farthest[WP_LISTED_ROWS_MAX];
} WpRowBounds;

void wp_walk_bound_rows(const WpOrigin *origin, const WpSegment *segment, const uint32_t *rows, uint32_t count,
                        WpRowBounds *bounds);

/* What measuring the distance to a shape costs on a WpWorkMeter. */
enum { WP_SHAPE_STEPS = 8 };

G_STATIC_ASSERT(1 << WP_FANOUT_BITS == WP_BOX_BATCH);

/* Prefetches the start of a row's shape. Where that lies should be in the cache by now. */
static inline void wp_walk_prefetch_shape(const WpBatch *batch, uint32_t row)
{
    const uint32_t *words = batch->shapes + wp_packed_at(batch->shape_starts, row);
    __builtin_prefetch(words);
    __builtin_prefetch(words + 16);
}

/* Prefetches what opening a segment reads first. */
static inline void wp_walk_prefetch_segment(const WpIndexNode *node)
{
    const WpSegment *segment = atomic_load_explicit(&node->segment, memory_order_relaxed);
    if (!segment) return;
    __builtin_prefetch(segment);
    __builtin_prefetch(&segment->batch.points);
    __builtin_prefetch(&segment->batch.shapes);
}

/* A query's time goes mostly to waiting for memory. So once a node is likely to be opened, what that reads is
 * prefetched. */
static inline void wp_walk_prefetch(const WpSegment *segment, WpTreeNode node, bool rows_too)
{
    enum { LINE = 64 };
    const uint32_t row = wp_tree_node_first_row(node);
    if (!node.level && !rows_too) return;
    const char *next = node.level ? (const char *)wp_tree_node_bounds(segment, wp_tree_node_first_child(node))
                                  : (const char *)&segment->batch.points[row];
    for (size_t line = 0; line < (node.level ? 3 : 2); line++)
        __builtin_prefetch(next + line * LINE);
    if (!node.level && segment->has_shapes) __builtin_prefetch(&segment->reaches[row]);
}
