/* The query's filter keeps the scan to the nodes of the tree that the journey comes near. */
#include "index/queries.h"

enum { POINT_STEPS = 16, SHAPE_STEPS = 256 };

/* The state of one scan. */
typedef struct {
    WpScanVisitor visitor;
    const WpQuery *query;
    WpHits *hits;
} Along;

static void offer_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                       uint32_t count)
{
    const Along *along = (Along *)visitor;
    for (uint32_t i = 0; i < count; i++) {
        wp_hits_offer(along->hits, along->query, batch, rows[i]);
        visitor->meter.steps += wp_batch_shape(batch, rows[i]) ? SHAPE_STEPS : POINT_STEPS;
    }
}

bool wp_index_along(WpIndex *index, const WpQuery *query, WpHits *hits, const WpDeadline *deadline, GError **error)
{
    Along along = {.visitor = {.take_rows = offer_rows}, .query = query, .hits = hits};
    if (!wp_index_scan(index, query, &along.visitor, deadline, error)) return false;
    wp_hits_sort(hits);
    return true;
}
