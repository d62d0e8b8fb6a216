/* Best-first search: always open the node, or measure the row, that could be the nearest. Until enough places are
 * found, rows wait in the queue as nodes do, so that few are measured in vain. */
#include "base/heap.h"
#include "index/queries.h"
#include "index/walk.h"

/* A wide shape, such as a coast, often surrounds the origin without coming near. It is deferred until the search has
 * gone about 1.3 km, since by then enough nearer places may be known to rule it out cheaply. It is then looked for four
 * times as far each time. */
#define DEFERRED_HAVERSINE 1e-8
enum { WIDENING = 16, HORIZON_STEP = 8, SURE_MAX = 32 };

/* About 40 m, and 130 km. */
#define FIRST_HORIZON 1e-11
#define FAR_HAVERSINE 1e-4

typedef enum { UPPER_NODE, TREE_NODE, ROW } CandidateType;

typedef struct {
    double nearest;
    union {
        const WpIndexNode *upper;
        struct {
            uint32_t segment_filter;
            uint16_t level, index; /* of a tree node; for a row, `index` is its number */
        };
    };
    CandidateType type;
} Candidate;

typedef struct {
    WpIndex *index;
    const WpQuery *query;
    WpHits *hits;
    /* Most candidates are never reached, so only those within the horizon are put in order. */
    WP_VECTOR(Candidate) queue; /* a heap, the nearest first */
    WP_VECTOR(Candidate) beyond;
    double horizon;
    WP_VECTOR(Candidate) around; /* nodes that hold the origin, and so come before all others, the last one first */
    WP_VECTOR(Candidate) deferred;
    size_t prefetched;                          /* how many of those have been prefetched */
    WP_VECTOR(WpSegmentFilter) segment_filters; /* one for each segment that was opened */
    WpFilterPlan plan;
    WpWorkMeter meter;
    int64_t reach_mm;
    double from, to; /* the haversines that can still matter */
    /* The least haversines of the sure matches, rising. With a small limit, they lower `to` before any is measured. */
    float sure[SURE_MAX];
} Search;

static void search_clear(Search *search)
{
    wp_filter_plan_clear(&search->plan);
    wp_vector_clear(&search->segment_filters);
    wp_vector_clear(&search->queue);
    wp_vector_clear(&search->beyond);
    wp_vector_clear(&search->around);
    wp_vector_clear(&search->deferred);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static inline bool is_nearer(const Candidate *a, const Candidate *b)
{
    return a->nearest < b->nearest;
}
WP_DEFINE_HEAP(nearest_first, Candidate, is_nearer)

static inline const WpBatch *batch_of(const Search *search, Candidate candidate)
{
    return &search->segment_filters.items[candidate.segment_filter].segment->batch;
}

/* The candidate is likely to be opened, so this prefetches what opening it will read. */
static inline void push(Search *search, Candidate candidate)
{
    if (candidate.type == UPPER_NODE) {
        wp_walk_prefetch_segment(candidate.upper);
    } else if (candidate.type == TREE_NODE) {
        wp_walk_prefetch(search->segment_filters.items[candidate.segment_filter].segment,
                         (WpTreeNode){candidate.level, candidate.index}, !search->plan.clauses.count);
    } else {
        const WpBatch *batch = batch_of(search, candidate);
        __builtin_prefetch(wp_packed_address(batch->ids, candidate.index));
        __builtin_prefetch(wp_packed_address(batch->kinds, candidate.index));
        __builtin_prefetch(wp_packed_address(batch->tag_starts, candidate.index));
    }
    if (candidate.nearest <= 0 && candidate.type != ROW)
        wp_vector_push(&search->around, candidate);
    else
        wp_heap_push(nearest_first, &search->queue, candidate);
}

static inline void enqueue(Search *search, Candidate candidate)
{
    if (candidate.nearest <= MIN(search->horizon, search->to)) {
        push(search, candidate);
        return;
    }
    *wp_vector_reserve(&search->beyond, 1) = candidate;
    search->beyond.count += candidate.nearest <= search->to;
}

/* Moves the horizon out until the queue has something, or nothing is left that can matter. */
static void widen(Search *search)
{
    double nearest = INFINITY;
    WP_FOR_EACH (candidate, &search->beyond)
        nearest = MIN(nearest, candidate->nearest);
    search->horizon = MAX(search->horizon, HORIZON_STEP * nearest);
    const size_t count = search->beyond.count;
    search->beyond.count = 0;
    for (size_t i = 0; i < count; i++)
        enqueue(search, search->beyond.items[i]);
}

/* Each wide shape takes several reads that wait for each other, so those of all the shapes go side by side. */
static void prefetch_deferred(const Search *search)
{
    const Candidate *first = search->deferred.items + search->prefetched,
                    *end = search->deferred.items + search->deferred.count;
    for (const Candidate *row = first; row < end; row++)
        wp_walk_prefetch_shape(batch_of(search, *row), row->index);
    for (const Candidate *row = first; row < end; row++) {
        const WpShape *shape = wp_batch_shape(batch_of(search, *row), row->index);
        if (shape) wp_shape_prefetch(shape, search->query->origin.box);
    }
}

static bool take_next(Search *search, Candidate *taken)
{
    if (search->around.count) {
        *taken = search->around.items[--search->around.count];
        return true;
    }
    if (!search->queue.count && search->beyond.count) widen(search);
    const Candidate *heap = search->queue.items;
    if (search->deferred.count && (!search->queue.count || heap[0].nearest > MIN(search->to, DEFERRED_HAVERSINE))) {
        prefetch_deferred(search);
        *taken = search->deferred.items[search->prefetched = --search->deferred.count];
        return true;
    }
    if (!search->queue.count || heap[0].nearest > search->to) return false;
    *taken = wp_heap_pop(nearest_first, &search->queue);
    return true;
}

/* Notes rows that are sure to be offered, by the most that their haversines can be. A heap would spend its time on
 * branches that cannot be predicted. */
static void note_sure(Search *search, const float *haversines, uint32_t count)
{
    const size_t limit = search->query->limit;
    float *sure = search->sure;
    for (uint32_t i = 0; i < count; i++) {
        float rest = haversines[i];
        if (rest >= sure[limit - 1]) continue;
        for (size_t at = 0; at < limit; at++) {
            const float held = sure[at];
            sure[at] = MIN(held, rest);
            rest = MAX(held, rest);
        }
    }
    if (sure[limit - 1] < INFINITY) search->to = MIN(search->to, wp_haversine_surely_beyond(sure[limit - 1]));
}

static void list_rows(Search *search, Candidate of_node, WpTreeNode node, WpMatchEstimate estimate)
{
    uint32_t rows[WP_LISTED_ROWS_MAX];
    WpRowBounds bounds;
    const WpSegmentFilter *segment_filter = search->segment_filters.items + of_node.segment_filter;
    const WpBatch *batch = &segment_filter->segment->batch;
    const WpOrigin *origin = &search->query->origin;
    const uint32_t count = wp_segment_filter_list(segment_filter, node, estimate, rows);
    wp_walk_bound_rows(origin, segment_filter->segment, rows, count, &bounds);
    /* On a later page, a row may turn out to be one that was given before. */
    if (search->query->after.distance_mm < 0 && !search->query->only_areas && search->query->limit &&
        search->query->limit <= SURE_MAX)
        note_sure(search, bounds.farthest, count);
    for (uint32_t i = 0; i < count; i++) {
        const double nearest = bounds.nearest[i];
        if (nearest > search->to || bounds.farthest[i] < search->from) continue;

        __builtin_prefetch(wp_packed_address(batch->shape_starts, rows[i]));
        const Candidate row = {
            .nearest = nearest, .type = ROW, .segment_filter = of_node.segment_filter, .index = rows[i]};
        if (nearest < DEFERRED_HAVERSINE && wp_box_is_wide(bounds.boxes[i]))
            wp_vector_push(&search->deferred, row);
        else
            enqueue(search, row);
    }
}

static void measure_row(Search *search, Candidate candidate)
{
    const WpQuery *query = search->query;
    const WpBatch *batch = batch_of(search, candidate);
    const WpShape *shape = wp_batch_shape(batch, candidate.index);
    if (candidate.nearest > search->to || (query->only_areas && !(shape && wp_shape_has_area(shape)))) return;
    const double within = MIN(search->to, WIDENING * MAX(DEFERRED_HAVERSINE, candidate.nearest));
    const int64_t distance_mm = shape ? wp_shape_distance_within_mm(shape, &query->origin, within)
                                      : wp_distance_mm(&query->origin, batch->points[candidate.index]);
    search->meter.steps += shape ? WP_SHAPE_STEPS : 0;
    if (distance_mm < 0) {
        candidate.nearest = within;
        if (within < search->to) enqueue(search, candidate);
        return;
    }
    wp_hits_offer_at(search->hits, query, batch, candidate.index, distance_mm);
    /* A reply will need these. */
    __builtin_prefetch(wp_packed_address(batch->tags, wp_packed_at(batch->tag_starts, candidate.index)));
    __builtin_prefetch(wp_packed_address(batch->category_starts, candidate.index));
    const int64_t reach_mm = wp_hits_reach_mm(search->hits, query);
    if (reach_mm < search->reach_mm) search->to = MIN(search->to, wp_haversine_range_at(reach_mm).above);
    search->reach_mm = reach_mm;
}

static void open_node(Search *search, Candidate candidate)
{
    const WpSegmentFilter *segment_filter = search->segment_filters.items + candidate.segment_filter;
    const WpTreeNode node = {.level = candidate.level, .index = candidate.index};
    const WpMatchEstimate estimate = wp_segment_filter_estimate(segment_filter, node);
    if (!estimate.at_most) return;
    search->meter.steps += estimate.listable ? estimate.at_most : 1 << WP_FANOUT_BITS;
    if (estimate.listable) {
        list_rows(search, candidate, node, estimate);
        return;
    }
    const WpSegment *segment = segment_filter->segment;
    WpTreeNode child = wp_tree_node_first_child(node);
    float nearest[WP_BOX_BATCH], farthest[WP_BOX_BATCH] = {0};
    wp_boxes_nearest(&search->query->origin, wp_tree_node_bounds(segment, child), nearest);
    if (search->from > 0) wp_boxes_farthest(&search->query->origin, wp_tree_node_bounds(segment, child), farthest);
    for (uint32_t i = 0, end = wp_tree_node_children_end(segment, node); child.index < end; i++, child.index++) {
        if (search->from > 0 && farthest[i] < search->from) continue;
        enqueue(search, (Candidate){.nearest = nearest[i],
                                    .type = TREE_NODE,
                                    .segment_filter = candidate.segment_filter,
                                    .level = child.level,
                                    .index = child.index});
    }
}

/* The bounds on a batch of boxes are quick, but loose for one that is large and far away. */
static void list_children(Search *search, const WpIndexNode *node, const WpIndexNode *children)
{
    const WpOrigin *origin = &search->query->origin;
    float nearest[WP_BOX_BATCH];
    wp_boxes_nearest(origin, node->child_boxes, nearest);
    /* Wide shapes are stored last, and are best opened last. */
    for (uint32_t i = node->child_count; i-- > 0;)
        if (search->from <= 0 || wp_sphere_box_farthest(&children[i].bounds, origin) >= search->from)
            enqueue(search, (Candidate){.nearest = nearest[i], .type = UPPER_NODE, .upper = &children[i]});
    search->meter.steps += node->child_count;
}

static bool open_upper(Search *search, Candidate candidate, GError **error)
{
    const WpDeadline *deadline = search->meter.deadline;
    const WpIndexNode *node = candidate.upper;
    if (wp_filter_plan_excludes(&search->plan, node)) return true;
    const double exact =
        candidate.nearest > FAR_HAVERSINE ? wp_sphere_box_nearest(&node->bounds, &search->query->origin) : 0;
    if (exact > candidate.nearest) {
        candidate.nearest = exact;
        enqueue(search, candidate);
        return true;
    }
    if (!wp_index_node_is_segment(node)) {
        const WpIndexNode *children = wp_index_children(search->index, node, deadline, error);
        if (children) list_children(search, node, children);
        return children != NULL;
    }
    const WpSegment *segment = wp_index_segment(search->index, node, deadline, error);
    if (!segment) return false;
    wp_vector_push(&search->segment_filters, wp_segment_filter_bind(&search->plan, segment));
    open_node(search, (Candidate){.segment_filter = search->segment_filters.count - 1,
                                  .level = wp_segment_root(segment).level});
    return true;
}

bool wp_index_nearest(WpIndex *index, const WpQuery *query, WpHits *hits, const WpDeadline *deadline, GError **error)
{
    g_auto(Search)
        search = {.index = index,
                  .query = query,
                  .hits = hits,
                  .horizon = FIRST_HORIZON,
                  .meter = {.deadline = deadline},
                  .reach_mm = query->radius_mm,
                  .to = wp_haversine_range_at(query->radius_mm).above,
                  .from = query->after.distance_mm < 0 ? -1 : wp_haversine_range_at(query->after.distance_mm).below};
    const WpIndexNode *root = wp_index_root(index);
    if (!root) return true;
    if (!wp_filter_plan_init(&search.plan, index, query->filter, &search.meter, error)) return false;

    for (size_t i = 0; i < SURE_MAX; i++)
        search.sure[i] = INFINITY;
    (void)wp_vector_reserve(&search.queue, 36);
    (void)wp_vector_reserve(&search.around, 36);
    (void)wp_vector_reserve(&search.beyond, 160);
    (void)wp_vector_reserve(&hits->heap, MIN(query->limit, 24));
    enqueue(&search, (Candidate){.type = UPPER_NODE, .upper = root});
    for (Candidate candidate; take_next(&search, &candidate);) {
        if (candidate.type == ROW) measure_row(&search, candidate);
        if (candidate.type == TREE_NODE) open_node(&search, candidate);
        if ((candidate.type == UPPER_NODE && !open_upper(&search, candidate, error)) ||
            !wp_work_spend(&search.meter, 1, error))
            return false;
    }
    wp_hits_sort(hits);
    return true;
}
