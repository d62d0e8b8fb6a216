/* Places in stored order, and by id. */
#include "index/queries.h"

typedef struct {
    WpScanVisitor visitor;
    WpHits *hits;
    uint32_t limit;
    WpRowPosition *next;
} Page;

static void add_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                     uint32_t count)
{
    Page *page = (Page *)visitor;
    for (uint32_t i = 0; i < count && !visitor->done; i++) {
        if (rows[i] < visitor->from.row) continue;
        visitor->done = wp_hits_count(page->hits) == page->limit;
        if (visitor->done)
            *page->next = (WpRowPosition){.part = visitor->from.part, .row = rows[i]};
        else
            wp_vector_push(&page->hits->heap, (WpHit){.key = {.distance_mm = -1}, .batch = batch, .row = rows[i]});
    }
}

bool wp_index_list(WpIndex *index, const WpQuery *query, WpRowPosition *position, bool *more, WpHits *hits,
                   const WpDeadline *deadline, GError **error)
{
    Page page = {
        .visitor = {.take_rows = add_rows, .from = *position}, .hits = hits, .limit = query->limit, .next = position};
    if (!wp_index_scan(index, query, &page.visitor, deadline, error)) return false;
    *more = page.visitor.done;
    return true;
}

bool wp_index_find(WpIndex *index, WpKind kind, int64_t id, WpHit *hit, const WpDeadline *deadline, GError **error)
{
    *hit = (WpHit){.key = {.distance_mm = -1}};
    for (size_t part = 0; part < wp_index_layer(index)->part_count && !hit->batch; part++) {
        const WpSegment *segment = wp_deadline_may_block(deadline, error) && wp_deadline_check(deadline, error)
                                       ? wp_index_segment(index, part, deadline, error)
                                       : NULL;
        if (!segment) return false;
        const WpBatch *batch = &segment->batch;
        uint32_t at = 0;
        for (uint32_t count = batch->rows; count; count /= 2)
            at += batch->ids[segment->rows_by_id[at + count / 2]] < id ? count - count / 2 : 0;
        for (; at < batch->rows && batch->ids[segment->rows_by_id[at]] == id && !hit->batch; at++) {
            hit->row = segment->rows_by_id[at];
            if (batch->kinds[hit->row] == kind) hit->batch = batch;
        }
    }
    return true;
}
