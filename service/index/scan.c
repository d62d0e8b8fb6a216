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

static void cover_children(const Scan *scan, const WpBox *boxes, WpCoverage of_parent, WpCoverage covers[WP_BOX_BATCH])
{
    float nearest[WP_BOX_BATCH], farthest[WP_BOX_BATCH];
    for (int i = 0; i < WP_BOX_BATCH; i++)
        covers[i] = WP_COVERAGE_ALL;
    if (of_parent == WP_COVERAGE_ALL) return;
    wp_boxes_nearest(&scan->query->origin, boxes, nearest);
    wp_boxes_farthest(&scan->query->origin, boxes, farthest);
    for (int i = 0; i < WP_BOX_BATCH; i++)
        covers[i] = nearest[i] > scan->ring.above    ? WP_COVERAGE_NONE
                    : farthest[i] < scan->ring.below ? WP_COVERAGE_ALL
                                                     : WP_COVERAGE_SOME;
}

static uint32_t keep_in_circle(const Scan *scan, const WpSegment *segment, uint32_t *rows, uint32_t count)
{
    const WpQuery *query = scan->query;
    WpRowBounds bounds;
    if (count) __builtin_prefetch(wp_packed_address(segment->batch.shape_starts, rows[0]));
    wp_walk_bound_rows(&query->origin, segment, rows, count, &bounds);
    uint32_t kept = 0, unsure[WP_LISTED_ROWS_MAX], unsure_count = 0;
    for (uint32_t i = 0; segment->has_shapes && i < count; i++) {
        unsure[unsure_count] = rows[i];
        unsure_count += (bounds.nearest[i] <= scan->ring.above) & (bounds.farthest[i] >= scan->ring.below);
    }
    for (uint32_t i = 0; i < unsure_count; i++)
        wp_walk_prefetch_shape(&segment->batch, unsure[i]); // NOLINT(clang-analyzer-core.CallAndMessage): it was set.
    for (uint32_t i = 0; unsure_count > 1 && i < unsure_count; i++) {
        const WpShape *shape = wp_batch_shape(&segment->batch, unsure[i]);
        if (shape) wp_shape_prefetch(shape, query->origin.box);
    }
    for (uint32_t i = 0; i < count; i++) {
        bool inside = bounds.nearest[i] <= scan->ring.above;
        if (G_UNLIKELY(inside & (bounds.farthest[i] >= scan->ring.below))) {
            const WpShape *shape = wp_batch_shape(&segment->batch, rows[i]);
            inside = shape ? wp_shape_is_within(shape, &query->origin, query->radius_mm, scan->ring)
                           : wp_distance_mm(&query->origin, segment->batch.points[rows[i]]) <= query->radius_mm;
            scan->visitor->meter.steps += WP_SHAPE_STEPS;
        }
        rows[kept] = rows[i];
        kept += inside;
    }
    return kept;
}

/* What a node's parent has already settled for all of its rows. */
typedef struct {
    WpCoverage circle;
    bool all_match;
} Settled;

/* Whether the visitor has taken so many matches by their box, or there are none. */
static bool offer_box(WpScanVisitor *visitor, WpBox box, uint64_t count)
{
    return !count || (count <= UINT32_MAX && visitor->take_box(visitor, box, count));
}

static bool visit(Scan *scan, const WpSegmentFilter *segment_filter, WpTreeNode node, Settled settled, GError **error)
{
    const WpSegment *segment = segment_filter->segment;
    const WpBox box = *wp_tree_node_bounds(segment, node);
    WpScanVisitor *visitor = scan->visitor;
    const uint32_t end_row = wp_tree_node_end_row(segment, node), size = end_row - wp_tree_node_first_row(node);
    if (visitor->done || end_row <= visitor->from.row) return true;

    const WpMatchEstimate estimate =
        settled.all_match ? (WpMatchEstimate){.at_most = size, .exact = true, .listable = node.level == 0, .clause = -1}
                          : wp_segment_filter_estimate(segment_filter, node);
    if (!estimate.at_most ||
        (estimate.exact && settled.circle == WP_COVERAGE_ALL && visitor->take_box &&
         offer_box(visitor, box,
                   estimate.at_most -
                       (segment_filter->gone ? wp_segment_filter_count_gone(segment_filter, node, estimate) : 0))))
        return true;
    if (estimate.listable) {
        uint32_t rows[WP_LISTED_ROWS_MAX], count = wp_segment_filter_list(segment_filter, node, estimate, rows);
        if (settled.circle != WP_COVERAGE_ALL) count = keep_in_circle(scan, segment, rows, count);
        if (!wp_work_spend(&visitor->meter, estimate.at_most, error)) return false;
        visitor->take_rows(visitor, box, &segment->batch, rows, count);
        return true;
    }
    settled.all_match = estimate.exact && estimate.at_most == size;
    const WpTreeNode first = wp_tree_node_first_child(node);
    const uint32_t count = wp_tree_node_children_end(segment, node) - first.index;
    WpCoverage covers[WP_BOX_BATCH];
    cover_children(scan, wp_tree_node_bounds(segment, first), settled.circle, covers);
    for (uint32_t i = 0; i < count; i++)
        if (covers[i] == WP_COVERAGE_SOME)
            wp_walk_prefetch(segment, (WpTreeNode){first.level, first.index + i}, settled.all_match);

    /* A plain count takes the children that are all inside by their size alone. */
    const bool takes_sizes = settled.all_match && visitor->needs_only_count;
    for (uint32_t i = 0; i < count; i++) {
        const WpTreeNode child = {first.level, first.index + i};
        const bool is_taken = takes_sizes & (covers[i] == WP_COVERAGE_ALL);
        const uint32_t from = wp_tree_node_first_row(child), to = wp_tree_node_end_row(segment, child);
        visitor->counted += is_taken ? to - from : 0;
        if (segment_filter->gone && is_taken) visitor->counted -= wp_gone_between(segment_filter->gone, from, to);
        if (((covers[i] != WP_COVERAGE_NONE) & !is_taken) &&
            !visit(scan, segment_filter, child, (Settled){covers[i], settled.all_match}, error))
            return false;
    }
    return wp_work_spend(&visitor->meter, 1 << WP_FANOUT_BITS, error);
}

/* `circle` is what a quick look at the node's box has shown. */
static bool visit_upper(Scan *scan, const WpIndexNode *node, WpCoverage circle, GError **error)
{
    WpScanVisitor *visitor = scan->visitor;
    if (visitor->done || node->last < visitor->from.segment) return true;
    if (circle != WP_COVERAGE_ALL) circle = circle_cover(scan, &node->bounds);
    if (circle == WP_COVERAGE_NONE || wp_filter_plan_excludes(scan->plan, node) ||
        (circle == WP_COVERAGE_ALL && !scan->query->filter->children && visitor->take_box &&
         offer_box(visitor, node->bounds.box, wp_index_node_rows(scan->index, node))))
        return true;
    if (!wp_work_spend(&visitor->meter, 1 << WP_FANOUT_BITS, error)) return false;
    if (!wp_index_node_is_segment(node)) {
        const WpIndexNode *children = wp_index_children(scan->index, node, visitor->meter.deadline, error);
        if (!children) return false;
        WpCoverage covers[WP_BOX_BATCH];
        cover_children(scan, node->child_boxes, circle, covers);
        for (uint32_t i = 0; i < node->child_count; i++)
            if (covers[i] == WP_COVERAGE_SOME) wp_walk_prefetch_segment(&children[i]);
        for (uint32_t i = 0; i < node->child_count; i++)
            if (covers[i] != WP_COVERAGE_NONE && !visit_upper(scan, &children[i], covers[i], error)) return false;
        return true;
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
