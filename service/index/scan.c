/* Depth-first through every node that may hold a match. */
#include "index/queries.h"
#include "index/walk.h"

typedef struct {
    const WpQuery *query;
    WpHaversineRange ring;
    WpScanVisitor *visitor;
} Scan;

static WpCoverage circle_cover(const Scan *scan, const WpSphereBox *bounds)
{
    if (scan->query->radius_mm >= WP_ANYWHERE_MM) return WP_COVERAGE_ALL;
    if (wp_sphere_box_nearest(bounds, &scan->query->origin) > scan->ring.above) return WP_COVERAGE_NONE;
    return wp_sphere_box_farthest(bounds, &scan->query->origin) < scan->ring.below ? WP_COVERAGE_ALL : WP_COVERAGE_SOME;
}

static uint32_t keep_in_circle(const Scan *scan, const WpBatch *batch, uint32_t *rows, uint32_t count)
{
    double haversines[WP_LISTED_ROWS_MAX];
    wp_walk_estimate(&scan->query->origin, batch, rows, count, haversines);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const WpShape *shape = wp_batch_shape(batch, rows[i]);
        bool inside =
            (shape ? wp_box_haversine_bound(shape->box, &scan->query->origin) : haversines[i]) <= scan->ring.above;
        if (G_UNLIKELY(inside && (shape || haversines[i] >= scan->ring.below))) {
            inside = wp_batch_distance_mm(batch, rows[i], &scan->query->origin) <= scan->query->radius_mm;
            scan->visitor->meter.steps += shape ? WP_SHAPE_STEPS : 0;
        }
        rows[kept] = rows[i];
        kept += inside;
    }
    return kept;
}

/* What a parent has already settled for all of its rows. */
typedef struct {
    WpCoverage circle;
    bool all_match;
} Settled;

static bool visit(Scan *scan, const WpSegmentFilter *segment_filter, WpTreeNode node, Settled settled, GError **error)
{
    const WpSegment *segment = segment_filter->segment;
    const WpSphereBox *bounds = wp_tree_node_bounds(segment, node);
    WpScanVisitor *visitor = scan->visitor;
    const uint32_t end_row = wp_tree_node_end_row(segment, node), size = end_row - wp_tree_node_first_row(node);
    if (visitor->done || end_row <= visitor->from.row) return true;
    if (settled.circle != WP_COVERAGE_ALL) settled.circle = circle_cover(scan, bounds);
    if (settled.circle == WP_COVERAGE_NONE) return true;
    const WpMatchEstimate estimate =
        settled.all_match ? (WpMatchEstimate){.at_most = size, .exact = true, .listable = node.level == 0, .clause = -1}
                          : wp_segment_filter_estimate(segment_filter, node);
    if (!estimate.at_most || (estimate.exact && settled.circle == WP_COVERAGE_ALL && visitor->take_box &&
                              visitor->take_box(visitor, bounds->box, estimate.at_most)))
        return true;
    if (estimate.listable) {
        uint32_t rows[WP_LISTED_ROWS_MAX], count = wp_segment_filter_list(segment_filter, node, estimate, rows);
        if (settled.circle != WP_COVERAGE_ALL) count = keep_in_circle(scan, &segment->batch, rows, count);
        if (!wp_work_spend(&visitor->meter, estimate.at_most, error)) return false;
        visitor->take_rows(visitor, bounds->box, &segment->batch, rows, count);
        return true;
    }
    settled.all_match = estimate.exact && estimate.at_most == size;
    wp_walk_prefetch(segment, node, settled.all_match);
    const uint32_t end = wp_tree_node_children_end(segment, node);
    for (WpTreeNode child = wp_tree_node_first_child(node); child.index < end; child.index++)
        if (!visit(scan, segment_filter, child, settled, error)) return false;
    return wp_work_spend(&visitor->meter, 1 << WP_FANOUT_BITS, error);
}

bool wp_index_scan(WpIndex *index, const WpQuery *query, WpScanVisitor *visitor, const WpDeadline *deadline,
                   GError **error)
{
    Scan scan = {.query = query, .ring = wp_haversine_range_at(query->radius_mm), .visitor = visitor};
    visitor->meter = (WpWorkMeter){.deadline = deadline};
    const WpLayerInfo *layer = wp_index_layer(index);
    for (uint32_t part = visitor->from.part; part < layer->part_count && !visitor->done;
         visitor->from = (WpRowPosition){.part = ++part}) {
        const WpSphereBox *bounds = wp_index_part_bounds(index, part);
        const WpCoverage cover = circle_cover(&scan, bounds);
        if (cover == WP_COVERAGE_NONE || wp_filter_excludes(query->filter, bounds->box)) continue;
        if (cover == WP_COVERAGE_ALL && !query->filter->children && visitor->take_box &&
            visitor->take_box(visitor, bounds->box, layer->parts[part].rows))
            continue;
        const WpSegment *segment = wp_index_segment(index, part, deadline, error);
        if (!segment) return false;
        g_auto(WpSegmentFilter) segment_filter = {0};
        wp_segment_filter_init(&segment_filter, segment, query->filter, &visitor->meter);
        if (!wp_work_spend(&visitor->meter, 1, error) ||
            !visit(&scan, &segment_filter, wp_segment_root(segment), (Settled){.circle = cover}, error))
            return false;
    }
    return true;
}
