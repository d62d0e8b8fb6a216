/* Places in stored order, and by id. */
#include "index/queries.h"

typedef struct {
    WpVisitor visitor;
    WpHits *hits;
    uint32_t limit;
    WpPosition *next;
} Page;

static void add_rows(WpVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpTable *table, const uint32_t *rows,
                     uint32_t count)
{
    Page *page = (Page *)visitor;
    for (uint32_t i = 0; i < count && !visitor->done; i++) {
        if (rows[i] < visitor->from.row) continue;
        visitor->done = wp_hits_count(page->hits) == page->limit;
        if (visitor->done)
            *page->next = (WpPosition){visitor->from.part, rows[i]};
        else
            wp_vector_push(&page->hits->heap, (WpHit){{.distance_mm = -1}, table, rows[i]});
    }
}

bool wp_index_list(WpIndex *index, const WpQuery *query, WpPosition *position, bool *more, WpHits *hits,
                   const WpWatch *watch, GError **error)
{
    Page page = {{.take_rows = add_rows, .from = *position}, hits, query->limit, position};
    if (!wp_index_scan(index, query, &page.visitor, watch, error)) return false;
    *more = page.visitor.done;
    return true;
}

bool wp_index_find(WpIndex *index, WpKind kind, int64_t id, WpHit *hit, const WpWatch *watch, GError **error)
{
    *hit = (WpHit){{.distance_mm = -1}};
    for (size_t part = 0; part < wp_index_manifest(index)->part_count && !hit->table; part++) {
        const WpSegment *segment = wp_watch_may_block(watch, error) && wp_watch_check(watch, error)
                                       ? wp_index_segment(index, part, watch, error)
                                       : NULL;
        if (!segment) return false;
        const WpTable *table = &segment->table;
        while (hit->row < table->rows && (table->ids[hit->row] != id || table->kinds[hit->row] != kind))
            hit->row++;
        if (hit->row < table->rows)
            hit->table = table;
        else
            hit->row = 0;
    }
    return true;
}
