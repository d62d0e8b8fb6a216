/* Best-first search: always open the node that could hold the nearest place. */
#include "index/queries.h"
#include "index/walk.h"

enum { UNOPENED_PART = UINT32_MAX };

typedef struct {
    double nearest;
    uint32_t segment_filter; /* or UNOPENED_PART, with the part in node.index */
    WpTreeNode node;
} Candidate;

typedef struct {
    WpIndex *index;
    const WpQuery *query;
    WpHits *hits;
    WP_VECTOR(Candidate) queue;                 /* a heap, the nearest first */
    WP_VECTOR(WpSegmentFilter) segment_filters; /* one for each part that was opened */
    WpWorkMeter meter;
    int64_t reach_mm;
    double from, to; /* the haversines that can still matter */
} Search;

static void search_clear(Search *search)
{
    for (size_t i = 0; i < search->segment_filters.count; i++)
        wp_segment_filter_clear(search->segment_filters.items + i);
    wp_vector_clear(&search->segment_filters);
    wp_vector_clear(&search->queue);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void consider(Search *search, const WpSphereBox *bounds, uint32_t segment_filter, WpTreeNode node)
{
    const double nearest = wp_sphere_box_nearest(bounds, &search->query->origin);
    if (nearest > search->to ||
        (search->from > 0 && wp_sphere_box_farthest(bounds, &search->query->origin) < search->from))
        return;
    (void)wp_vector_reserve(&search->queue, 1);
    size_t at = search->queue.count++;
    Candidate *heap = search->queue.items;
    for (; at && heap[(at - 1) / 2].nearest > nearest; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = (Candidate){.nearest = nearest, .segment_filter = segment_filter, .node = node};
}

static bool take_nearest(Search *search, Candidate *taken)
{
    Candidate *heap = search->queue.items;
    if (!search->queue.count || heap[0].nearest > search->to) return false;
    *taken = heap[0];
    const size_t count = --search->queue.count;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += heap[child + 1].nearest < heap[child].nearest;
        if (heap[child].nearest >= heap[count].nearest) break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return true;
}

static void offer_rows(Search *search, const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate)
{
    uint32_t rows[WP_LISTED_ROWS_MAX];
    double haversines[WP_LISTED_ROWS_MAX];
    const WpBatch *batch = &segment_filter->segment->batch;
    const uint32_t count = wp_segment_filter_list(segment_filter, node, estimate, rows);
    for (uint32_t i = 0; i < count; i += estimate.clause < 0 ? 8 : 1) {
        __builtin_prefetch(&batch->ids[rows[i]]);
        __builtin_prefetch(&batch->kinds[rows[i]]);
        __builtin_prefetch(&batch->shape_starts[rows[i]]);
        __builtin_prefetch(&batch->tag_starts[rows[i]]);
    }
    wp_walk_estimate(&search->query->origin, batch, rows, count, haversines);
    for (uint32_t i = 0; i < count; i++) {
        const WpShape *shape = wp_batch_shape(batch, rows[i]);
        if (shape ? wp_box_haversine_bound(shape->box, &search->query->origin) > search->to
                  : haversines[i] > search->to || haversines[i] < search->from)
            continue;
        search->meter.steps += shape ? WP_SHAPE_STEPS : 0;
        wp_hits_offer(search->hits, search->query, batch, rows[i]);
    }
    const int64_t reach_mm = wp_hits_reach_mm(search->hits, search->query);
    if (reach_mm < search->reach_mm) search->to = wp_haversine_range_at(reach_mm).above;
    search->reach_mm = reach_mm;
}

/* Returns the steps of work that it took. */
static size_t open_node(Search *search, Candidate candidate)
{
    const WpSegmentFilter *segment_filter = search->segment_filters.items + candidate.segment_filter;
    const WpMatchEstimate estimate = wp_segment_filter_estimate(segment_filter, candidate.node);
    if (!estimate.at_most) return 1;
    if (estimate.listable) {
        offer_rows(search, segment_filter, candidate.node, estimate);
        return estimate.at_most;
    }
    wp_walk_prefetch(segment_filter->segment, candidate.node, estimate.clause < 0);
    const uint32_t end = wp_tree_node_children_end(segment_filter->segment, candidate.node);
    for (WpTreeNode child = wp_tree_node_first_child(candidate.node); child.index < end; child.index++)
        consider(search, wp_tree_node_bounds(segment_filter->segment, child), candidate.segment_filter, child);
    return 1 << WP_FANOUT_BITS;
}

static bool open_part(Search *search, Candidate *candidate, const WpDeadline *deadline, GError **error)
{
    const WpSegment *segment = wp_index_segment(search->index, candidate->node.index, deadline, error);
    if (!segment) return false;
    candidate->segment_filter = search->segment_filters.count;
    candidate->node = wp_segment_root(segment);
    wp_segment_filter_init(wp_vector_reserve(&search->segment_filters, 1), segment, search->query->filter,
                           &search->meter);
    search->segment_filters.count++;
    return true;
}

bool wp_index_nearest(WpIndex *index, const WpQuery *query, WpHits *hits, const WpDeadline *deadline, GError **error)
{
    g_auto(Search)
        search = {.index = index,
                  .query = query,
                  .hits = hits,
                  .meter = {.deadline = deadline},
                  .reach_mm = query->radius_mm,
                  .to = wp_haversine_range_at(query->radius_mm).above,
                  .from = query->after.distance_mm < 0 ? -1 : wp_haversine_range_at(query->after.distance_mm).below};
    (void)wp_vector_reserve(&search.queue, 40);
    (void)wp_vector_reserve(&hits->heap, query->limit);
    for (uint32_t part = 0; part < wp_index_layer(index)->part_count; part++) {
        const WpSphereBox *bounds = wp_index_part_bounds(index, part);
        if (!wp_filter_excludes(query->filter, bounds->box))
            consider(&search, bounds, UNOPENED_PART, (WpTreeNode){.level = 0, .index = part});
    }

    for (Candidate candidate; take_nearest(&search, &candidate);)
        if ((candidate.segment_filter == UNOPENED_PART && !open_part(&search, &candidate, deadline, error)) ||
            !wp_work_spend(&search.meter, open_node(&search, candidate), error))
            return false;
    wp_hits_sort(hits);
    return true;
}
