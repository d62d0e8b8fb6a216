/* Depth-first through every node that may hold a match. */
#include "index/queries.h"
#include "index/walk.h"

typedef struct {
    WpIndex *index;
    const WpQuery *query;
    WpFilterPlan *plan;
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
    wp_walk_prefetch_shapes(batch, rows, count);
    wp_walk_estimate(&scan->query->origin, batch, rows, count, haversines);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        const WpShape *shape = wp_batch_shape(batch, rows[i]);
        bool inside = haversines[i] <= scan->ring.above;
        if (shape) {
            inside = wp_shape_is_within(shape, &scan->query->origin, scan->query->radius_mm, scan->ring);
            scan->visitor->meter.steps += WP_SHAPE_STEPS;
        } else if (G_UNLIKELY(inside && haversines[i] >= scan->ring.below)) {
            inside = wp_distance_mm(&scan->query->origin, batch->points[rows[i]]) <= scan->query->radius_mm;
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

static bool visit_upper(Scan *scan, const WpIndexNode *node, WpCoverage circle, GError **error)
{
    WpScanVisitor *visitor = scan->visitor;
    if (visitor->done || node->last < visitor->from.segment) return true;
    if (circle != WP_COVERAGE_ALL) circle = circle_cover(scan, &node->bounds);
    if (circle == WP_COVERAGE_NONE || wp_filter_plan_excludes(scan->plan, node) ||
        (circle == WP_COVERAGE_ALL && !scan->query->filter->children && node->rows <= UINT32_MAX && visitor->take_box &&
         visitor->take_box(visitor, node->bounds.box, node->rows)))
        return true;
    if (!wp_work_spend(&visitor->meter, 1 << WP_FANOUT_BITS, error)) return false;
    if (!wp_index_node_is_segment(node)) {
        const WpIndexNode *children = wp_index_children(scan->index, node, visitor->meter.deadline, error);
        for (uint32_t i = 0; children && i < node->child_count; i++)
            if (!visit_upper(scan, &children[i], circle, error)) return false;
        return children != NULL;
    }
    const WpSegment *segment = wp_index_segment(scan->index, node, visitor->meter.deadline, error);
    if (!segment) return false;
    if (node->first > visitor->from.segment) visitor->from = (WpRowPosition){.segment = node->first};
    scan->plan->lists.count = scan->plan->bound_clauses.count = 0;
    const WpSegmentFilter segment_filter = wp_segment_filter_bind(scan->plan, segment);
    return visit(scan, &segment_filter, wp_segment_root(segment), (Settled){.circle = circle}, error);
}

bool wp_index_scan(WpIndex *index, const WpQuery *query, WpScanVisitor *visitor, const WpDeadline *deadline,
                   GError **error)
{
    g_auto(WpFilterPlan) plan = {0};
    Scan scan = {.index = index,
                 .query = query,
                 .plan = &plan,
                 .ring = wp_haversine_range_at(query->radius_mm),
                 .visitor = visitor};
    visitor->meter = (WpWorkMeter){.deadline = deadline};
    return !wp_index_root(index) || (wp_filter_plan_init(&plan, index, query->filter, &visitor->meter, error) &&
                                     visit_upper(&scan, wp_index_root(index), WP_COVERAGE_SOME, error));
}
