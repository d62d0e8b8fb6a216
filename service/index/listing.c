/* Places in stored order. */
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
            *page->next = (WpRowPosition){.segment = visitor->from.segment, .row = rows[i]};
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
