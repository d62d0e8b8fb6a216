/* Helpers for the two searches of the tree, in nearest.c and scan.c. */
#pragma once
#include "base/deadline.h"
#include "index/segment_filter.h"

/* Estimates the haversine of each listed row's point. */
static inline void wp_walk_estimate(const WpOrigin *origin, const WpBatch *batch, const uint32_t *rows, uint32_t count,
                                    double haversines[WP_LISTED_ROWS_MAX])
{
    for (uint32_t done = 0; done < count; done += WP_HAVERSINE_BATCH) {
        WpPoint points[WP_HAVERSINE_BATCH];
        for (uint32_t i = 0; i < WP_HAVERSINE_BATCH; i++)
            points[i] = batch->points[rows[MIN(done + i, count - 1)]];
        wp_haversines(origin, points, haversines + done);
    }
}

/* What measuring the distance to a shape costs on a WpWorkMeter. */
enum { WP_SHAPE_STEPS = 8 };

/* A query's time goes mostly to waiting for memory, so what is about to be read is asked for all at once. */
static inline void wp_walk_prefetch(const WpSegment *segment, WpTreeNode parent, bool points_too)
{
    enum { LINE = 64 };
    const char *bounds = (const char *)wp_tree_node_bounds(segment, wp_tree_node_first_child(parent));
    for (size_t at = 0; at <= sizeof(WpSphereBox) << WP_FANOUT_BITS; at += LINE)
        __builtin_prefetch(bounds + at);
    const char *points = (const char *)&segment->batch.points[wp_tree_node_first_row(parent)];
    for (size_t at = 0; points_too && parent.level == 1 && at < sizeof(WpPoint) << (WP_LEAF_BITS + WP_FANOUT_BITS);
         at += LINE)
        __builtin_prefetch(points + at);
}

static inline void wp_walk_prefetch_shapes(const WpBatch *batch, const uint32_t *rows, uint32_t count)
{
    for (uint32_t i = 0; wp_batch_has_shapes(batch) && i < count; i++)
        __builtin_prefetch(batch->shapes + batch->shape_starts[rows[i]]);
}
