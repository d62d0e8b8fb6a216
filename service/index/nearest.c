/* Best-first search: always open the node that could hold the nearest place. */
#include "index/queries.h"
#include "index/walk.h"

enum { UNOPENED_PART = UINT32_MAX };

typedef struct {
    double nearest;
    uint32_t sieve; /* or UNOPENED_PART, with the part in node.index */
    WpNode node;
} Candidate;

typedef struct {
    WpIndex *index;
    const WpQuery *query;
    WpHits *hits;
    WP_VECTOR(Candidate) queue; /* a heap, the nearest first */
    WP_VECTOR(WpSieve) sieves;  /* one for each part that was opened */
    WpWorkMeter meter;
    int64_t reach_mm;
    double from, to; /* the haversines that can still matter */
} Search;

static void search_clear(Search *search)
{
    for (size_t i = 0; i < search->sieves.count; i++)
        wp_sieve_clear(search->sieves.items + i);
    wp_vector_clear(&search->sieves);
    wp_vector_clear(&search->queue);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static void consider(Search *search, const WpBounds *bounds, uint32_t sieve, WpNode node)
{
    const double nearest = wp_bounds_nearest(bounds, &search->query->origin);
    if (nearest > search->to || (search->from > 0 && wp_bounds_farthest(bounds, &search->query->origin) < search->from))
        return;
    (void)wp_vector_reserve(&search->queue, 1);
    size_t at = search->queue.count++;
    Candidate *heap = search->queue.items;
    for (; at && heap[(at - 1) / 2].nearest > nearest; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = (Candidate){nearest, sieve, node};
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

static void offer_rows(Search *search, const WpSieve *sieve, WpNode node, WpLook look)
{
    uint32_t rows[WP_SIEVE_ROWS_MAX];
    double haversines[WP_SIEVE_ROWS_MAX];
    const WpTable *table = &sieve->segment->table;
    const uint32_t count = wp_sieve_list(sieve, node, look, rows);
    for (uint32_t i = 0; i < count; i += look.clause < 0 ? 8 : 1) {
        __builtin_prefetch(&table->ids[rows[i]]);
        __builtin_prefetch(&table->kinds[rows[i]]);
        __builtin_prefetch(&table->tag_starts[rows[i]]);
    }
    wp_walk_estimate(&search->query->origin, table, rows, count, haversines);
    for (uint32_t i = 0; i < count; i++)
        if (haversines[i] <= search->to && haversines[i] >= search->from)
            wp_hits_offer(search->hits, search->query, table, rows[i]);
    const int64_t reach_mm = wp_hits_reach_mm(search->hits, search->query);
    if (reach_mm < search->reach_mm) search->to = wp_ring_at(reach_mm).above;
    search->reach_mm = reach_mm;
}

/* Returns the steps of work that it took. */
static size_t open_node(Search *search, Candidate candidate)
{
    const WpSieve *sieve = search->sieves.items + candidate.sieve;
    const WpLook look = wp_sieve_look(sieve, candidate.node);
    if (!look.at_most) return 1;
    if (look.listable) {
        offer_rows(search, sieve, candidate.node, look);
        return look.at_most;
    }
    wp_walk_prefetch(sieve->segment, candidate.node, look.clause < 0);
    const uint32_t end = wp_node_children_end(sieve->segment, candidate.node);
    for (WpNode child = wp_node_first_child(candidate.node); child.index < end; child.index++)
        consider(search, wp_node_bounds(sieve->segment, child), candidate.sieve, child);
    return 1 << WP_FANOUT_BITS;
}

static bool open_part(Search *search, Candidate *candidate, const WpWatch *watch, GError **error)
{
    const WpSegment *segment = wp_index_segment(search->index, candidate->node.index, watch, error);
    if (!segment) return false;
    candidate->sieve = search->sieves.count;
    candidate->node = wp_segment_root(segment);
    wp_sieve_init(wp_vector_reserve(&search->sieves, 1), segment, search->query->filter, &search->meter);
    search->sieves.count++;
    return true;
}

bool wp_index_nearest(WpIndex *index, const WpQuery *query, WpHits *hits, const WpWatch *watch, GError **error)
{
    g_auto(Search) search = {index,
                             query,
                             hits,
                             .meter = {watch},
                             .reach_mm = query->radius_mm,
                             .to = wp_ring_at(query->radius_mm).above,
                             .from = query->after.distance_mm < 0 ? -1 : wp_ring_at(query->after.distance_mm).below};
    (void)wp_vector_reserve(&search.queue, 40);
    (void)wp_vector_reserve(&hits->heap, query->limit);
    for (uint32_t part = 0; part < wp_index_manifest(index)->part_count; part++) {
        const WpBounds *bounds = wp_index_part_bounds(index, part);
        if (!wp_filter_excludes(query->filter, bounds->box))
            consider(&search, bounds, UNOPENED_PART, (WpNode){0, part});
    }

    for (Candidate candidate; take_nearest(&search, &candidate);)
        if ((candidate.sieve == UNOPENED_PART && !open_part(&search, &candidate, watch, error)) ||
            !wp_work_spend(&search.meter, open_node(&search, candidate), error))
            return false;
    wp_hits_sort(hits);
    return true;
}
