#include "index/datasets.h"

/* A query for one of the datasets, which leaves out what an earlier one has. It points into itself. */
typedef struct {
    WpFilter unlisted, all;
    WpQuery query;
    const WpDatasets *datasets;
    unsigned number;
    WpLayer layer;
    const WpDeadline *deadline;
    GError *error;
} Share;

static bool is_in_earlier(void *context, const WpBatch *batch, uint32_t row)
{
    Share *share = context;
    WpHit hit = {0};
    for (unsigned i = 0; i < share->number && !hit.batch && !share->error; i++)
        if (!wp_index_find(share->datasets->of[i].indexes[share->layer], wp_batch_kind(batch, row),
                           wp_batch_id(batch, row), &hit, share->deadline, &share->error))
            return true;
    return hit.batch || share->error;
}

static const WpLayerInfo *layer_of(const Share *share, unsigned number)
{
    return wp_index_layer(share->datasets->of[number].indexes[share->layer]);
}

/* Only the rows that reach into an earlier extract have to be looked up there. */
static const WpQuery *share_query(Share *share, const WpQuery *query)
{
    WpBox earlier = WP_BOX_EMPTY;
    for (unsigned i = 0; i < share->number; i++)
        if (!wp_manifest_is_table(layer_of(share, i)->manifest))
            earlier = wp_box_union(earlier, wp_box_union(layer_of(share, i)->box, layer_of(share, i)->shapes_box));
    share->query = *query;
    /* The earlier extract may have cut an outline that this one has whole. */
    if (wp_box_is_empty(earlier) || query->only_areas || wp_manifest_is_table(layer_of(share, share->number)->manifest))
        return &share->query;
    share->unlisted = (WpFilter){.type = WP_FILTER_UNLISTED,
                                 .next = query->filter->children,
                                 .extent = {.boxes = {earlier}, .count = 1},
                                 .is_listed = is_in_earlier,
                                 .list = share};
    share->all = (WpFilter){.type = WP_FILTER_AND, .children = &share->unlisted};
    share->query.filter = &share->all;
    return &share->query;
}

static bool finish(Share *share, bool is_answered, GError **error)
{
    g_autoptr(GError) cause = share->error;
    return is_answered && (!cause || wp_fail_with(error, &cause));
}

unsigned wp_datasets_number_of(const WpDatasets *datasets, const WpBatch *batch)
{
    unsigned number = datasets->count - 1;
    while (number && wp_index_layer(datasets->of[number].indexes[0])->manifest->dataset != batch->dataset)
        number--;
    return number;
}

static bool is_same_object(const WpHit *a, const WpHit *b)
{
    return a->key.kind != WP_KIND_ROW && a->key.kind == b->key.kind && a->key.id == b->key.id;
}

/* Both are in order. Of two that tie, the one that was there stays first. */
static void merge(WpHits *hits, const WpHits *more, const WpQuery *query)
{
    g_auto(WpHits) before = *hits;
    *hits = (WpHits){0};
    for (size_t old = 0, added = 0;
         hits->heap.count < query->limit && old + added < before.heap.count + more->heap.count;) {
        const bool takes_old = added == more->heap.count ||
                               (old < before.heap.count &&
                                wp_sort_key_compare(wp_hits_at(&before, old)->key, wp_hits_at(more, added)->key) <= 0);
        const WpHit *hit = takes_old ? wp_hits_at(&before, old++) : wp_hits_at(more, added++);
        bool is_repeated = false;
        for (size_t i = 0; query->only_areas && i < hits->heap.count; i++)
            is_repeated |= is_same_object(wp_hits_at(hits, i), hit);
        if (!is_repeated) wp_vector_push(&hits->heap, *hit);
    }
}

bool wp_datasets_nearest(const WpDatasets *datasets, WpLayer layer, const WpQuery *query, WpHits *hits,
                         const WpDeadline *deadline, GError **error)
{
    __auto_type find = query->journey ? wp_index_along : wp_index_nearest;
    if (!find(datasets->of[0].indexes[layer], query, hits, deadline, error)) return false;
    for (unsigned i = 1; i < datasets->count; i++) {
        Share share = {.datasets = datasets, .number = i, .layer = layer, .deadline = deadline};
        g_auto(WpHits) more = {0};
        share_query(&share, query);
        /* Two tables may each have a row with the very key that the page before ended on. */
        if (i > query->after_dataset && query->after.id > INT64_MIN) share.query.after.id--;
        if (!query->journey)
            share.query.radius_mm = hits->heap.count == query->limit
                                        ? wp_hits_at(hits, query->limit - 1)->key.distance_mm
                                        : query->radius_mm;
        if (!finish(&share, find(datasets->of[i].indexes[layer], &share.query, &more, deadline, error), error))
            return false;
        merge(hits, &more, query);
    }
    return true;
}

bool wp_datasets_scan(const WpDatasets *datasets, WpLayer layer, const WpQuery *query, WpScanVisitor *visitor,
                      const WpDeadline *deadline, GError **error)
{
    for (unsigned i = 0; i < datasets->count; i++) {
        Share share = {.datasets = datasets, .number = i, .layer = layer, .deadline = deadline};
        visitor->from = (WpRowPosition){0};
        if (!finish(&share,
                    wp_index_scan(datasets->of[i].indexes[layer], share_query(&share, query), visitor, deadline, error),
                    error))
            return false;
    }
    return true;
}

bool wp_datasets_count(const WpDatasets *datasets, const WpQuery *query, WpGroupCounts *counts,
                       const WpDeadline *deadline, GError **error)
{
    if (!wp_index_count(datasets->of[0].indexes[query->layer], query, counts, deadline, error)) return false;
    for (unsigned i = 1; i < datasets->count; i++) {
        Share share = {.datasets = datasets, .number = i, .layer = query->layer, .deadline = deadline};
        if (!finish(&share,
                    wp_index_count(datasets->of[i].indexes[query->layer], share_query(&share, query), counts, deadline,
                                   error),
                    error))
            return false;
    }
    return true;
}

bool wp_datasets_find(const WpDatasets *datasets, WpLayer layer, WpKind kind, int64_t id, WpHit *hit,
                      const WpDeadline *deadline, GError **error)
{
    *hit = (WpHit){0};
    for (unsigned i = 0; i < datasets->count && !hit->batch; i++)
        if (!wp_index_find(datasets->of[i].indexes[layer], kind, id, hit, deadline, error)) return false;
    return true;
}
