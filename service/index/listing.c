/* Places in stored order. The version and each tier of its changes are in that order, so with changes they are merged.
 */
#include "index/queries.h"

WpRowOrder wp_row_order(const WpBatch *batch, uint32_t row)
{
    const WpPlaceView place = {.point = batch->points[row], .shape = wp_batch_shape(batch, row)};
    return (WpRowOrder){wp_place_sort_key(&place), wp_batch_kind(batch, row), wp_batch_id(batch, row)};
}

int wp_row_order_compare(WpRowOrder a, WpRowOrder b)
{
    if (a.key != b.key) return a.key < b.key ? -1 : 1;
    return a.kind != b.kind ? (int)a.kind - (int)b.kind : (a.id > b.id) - (a.id < b.id);
}

typedef WP_VECTOR(const WpIndexNode *) Branches;

/* The tops of the version's tree and of the tiers'. */
static Branches list_branches(WpIndex *index)
{
    Branches tops = {0};
    const WpLayerChanges *changes = wp_index_changes(index);
    if (wp_index_root(wp_index_base(index))) wp_vector_push(&tops, wp_index_root(wp_index_base(index)));
    for (unsigned tier = 0; changes && tier < changes->tier_count; tier++)
        if (changes->tiers[tier].top) wp_vector_push(&tops, changes->tiers[tier].top);
    return tops;
}

/* Finds the first row beneath a node that does not come before `order`, and adds the rows before that to *before. */
static bool seek(WpIndex *index, const WpIndexNode *node, WpRowOrder order, WpRowPosition *position, uint64_t *before,
                 const WpDeadline *deadline, GError **error)
{
    while (!wp_index_node_is_segment(node)) {
        const WpIndexNode *children = wp_index_children(index, node, deadline, error);
        if (!children) return false;
        uint32_t chosen = 0;
        for (uint32_t end = node->child_count; chosen + 1 < end;) {
            const uint32_t middle = (chosen + end) / 2;
            const WpIndexNode *first = wp_index_segment_node(index, children[middle].first, deadline, error);
            const WpSegment *segment = first ? wp_index_segment(index, first, deadline, error) : NULL;
            if (!segment) return false;
            if (wp_row_order_compare(wp_row_order(&segment->batch, 0), order) <= 0)
                chosen = middle;
            else
                end = middle;
        }
        for (uint32_t i = 0; i < chosen; i++)
            *before += wp_index_node_rows(index, &children[i]);
        node = &children[chosen];
    }
    const WpSegment *segment = wp_index_segment(index, node, deadline, error);
    if (!segment) return false;
    uint32_t row = 0;
    for (uint32_t count = segment->batch.rows; count; count /= 2)
        row += wp_row_order_compare(wp_row_order(&segment->batch, row + count / 2), order) < 0 ? count - count / 2 : 0;
    *position = (WpRowPosition){segment->id, row};
    *before += row - wp_gone_between(wp_index_gone(index, segment->id), 0, row);
    return true;
}

bool wp_index_home_segment(WpIndex *index, WpRowOrder order, const WpSegment **segment, const WpDeadline *deadline,
                           GError **error)
{
    const WpIndexNode *node = wp_index_root(wp_index_base(index));
    WpRowPosition position;
    *segment = NULL;
    if (!node) return true;
    if (!seek(index, node, order, &position, &(uint64_t){0}, deadline, error)) return false;
    node = wp_index_segment_node(index, position.segment, deadline, error);
    if (node) *segment = wp_index_segment(index, node, deadline, error);
    return *segment != NULL;
}

typedef struct {
    WpScanVisitor visitor;
    WpHits *hits;
    size_t end; /* the count of hits at which it stops */
    WpSegmentId last;
} Page;

static void add_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                     uint32_t count)
{
    Page *page = (Page *)visitor;
    visitor->done = visitor->from.segment > page->last;
    for (uint32_t i = 0; i < count && !visitor->done; i++) {
        if (rows[i] < visitor->from.row) continue;
        wp_vector_push(&page->hits->heap, (WpHit){.key = {.distance_mm = -1}, .batch = batch, .row = rows[i]});
        visitor->done = wp_hits_count(page->hits) == page->end;
    }
}

/* Appends one match more than the limit, if there are so many. */
static bool list_from(WpIndex *index, const WpQuery *query, WpRowPosition from, WpSegmentId last, WpHits *hits,
                      const WpDeadline *deadline, GError **error)
{
    Page page = {.visitor = {.take_rows = add_rows, .from = from},
                 .hits = hits,
                 .end = wp_hits_count(hits) + query->limit + 1,
                 .last = last};
    return wp_index_scan(index, query, &page.visitor, deadline, error);
}

static bool comes_before(const WpHit *a, const WpHit *b)
{
    return wp_row_order_compare(wp_row_order(a->batch, a->row), wp_row_order(b->batch, b->row)) < 0;
}

/* Merges two lists that are in stored order, and keeps the first `most` rows. */
static void merge(WpHits *hits, const WpHits *more, size_t most)
{
    g_auto(WpHits) before = *hits;
    *hits = (WpHits){0};
    const size_t old_count = wp_hits_count(&before), more_count = wp_hits_count(more);
    for (size_t old = 0, added = 0; old + added < MIN(old_count + more_count, most);) {
        const bool takes_old =
            added == more_count || (old < old_count && comes_before(wp_hits_at(&before, old), wp_hits_at(more, added)));
        const WpHit *hit = takes_old ? wp_hits_at(&before, old++) : wp_hits_at(more, added++);
        wp_vector_push(&hits->heap, *hit);
    }
}

static bool list_merged(WpIndex *index, const WpQuery *query, WpRowOrder from, WpHits *hits, const WpDeadline *deadline,
                        GError **error)
{
    WP_AUTO_VECTOR Branches branches = list_branches(index);
    const bool is_first_page = wp_row_order_compare(from, (WpRowOrder){0}) == 0;
    /* The smallest come first, so that the rows of the largest are merged only once. */
    for (size_t i = branches.count; i-- > 0;) {
        const WpIndexNode *top = branches.items[i];
        WpRowPosition position = {.segment = top->first};
        g_auto(WpHits) own = {0};
        if ((!is_first_page && !seek(index, top, from, &position, &(uint64_t){0}, deadline, error)) ||
            !list_from(index, query, position, top->last, &own, deadline, error))
            return false;
        merge(hits, &own, (size_t)query->limit + 1);
    }
    return true;
}

bool wp_index_list(WpIndex *index, const WpQuery *query, WpRowOrder *position, bool *more, WpHits *hits,
                   const WpDeadline *deadline, GError **error)
{
    const bool has_changes = wp_index_changes(index);
    const WpRowPosition from = {.segment = MIN(position->key, UINT32_MAX), .row = CLAMP(position->id, 0, UINT32_MAX)};
    if (has_changes ? !list_merged(index, query, *position, hits, deadline, error)
                    : !list_from(index, query, from, UINT32_MAX, hits, deadline, error))
        return false;
    *more = wp_hits_count(hits) > query->limit;
    if (!*more) return true;
    const WpHit *next = wp_hits_at(hits, --hits->heap.count);
    *position = has_changes ? wp_row_order(next->batch, next->row)
                            : (WpRowOrder){.key = wp_segment_of(next->batch)->id, .id = next->row};
    return true;
}

/* The middle row has the highest key that at most half of the rows come before. */
static bool find_middle_with_changes(WpIndex *index, WpPoint *point, const WpDeadline *deadline, GError **error)
{
    WP_AUTO_VECTOR Branches branches = list_branches(index);
    WpRowOrder middle = {.id = INT64_MIN};
    for (uint64_t bit = (uint64_t)1 << 63; bit; bit /= 2) {
        uint64_t before = 0;
        WP_FOR_EACH (top, &branches)
            if (!seek(index, *top, (WpRowOrder){.key = middle.key | bit, .id = INT64_MIN}, &(WpRowPosition){0}, &before,
                      deadline, error))
                return false;
        if (before <= wp_index_layer(index)->rows / 2) middle.key |= bit;
    }
    g_auto(WpQuery) first = wp_query_of_all();
    g_auto(WpHits) hits = {0};
    first.limit = 0;
    if (!list_merged(index, &first, middle, &hits, deadline, error)) return false;
    WP_FOR_EACH (hit, &hits.heap)
        *point = hit->batch->points[hit->row];
    return true;
}

bool wp_index_middle(WpIndex *index, WpPoint *point, const WpDeadline *deadline, GError **error)
{
    *point = (WpPoint){0};
    const WpIndexNode *node = wp_index_root(index);
    if (!node) return true;
    if (wp_index_changes(index)) {
        _Atomic WpPoint *known = (_Atomic WpPoint *)&wp_index_changes(index)->middle;
        *point = *known;
        if (!wp_point_equal(*point, (WpPoint){0})) return true;
        if (!find_middle_with_changes(index, point, deadline, error)) return false;
        *known = *point;
        return true;
    }
    uint64_t row = node->rows / 2;
    while (node && !wp_index_node_is_segment(node))
        for (node = wp_index_children(index, node, deadline, error); node && row >= node->rows; node++)
            row -= node->rows;
    const WpSegment *segment = node ? wp_index_segment(index, node, deadline, error) : NULL;
    if (segment) *point = segment->batch.points[row];
    return segment != NULL;
}
