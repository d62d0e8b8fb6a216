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
} Subquery;

static bool is_in_earlier(void *context, const WpBatch *batch, uint32_t row)
{
    Subquery *subquery = context;
    WpHit hit = {0};
    for (unsigned i = 0; i < subquery->number && !hit.batch && !subquery->error; i++)
        if (!wp_index_find(subquery->datasets->of[i].indexes[subquery->layer], wp_batch_kind(batch, row),
                           wp_batch_id(batch, row), &hit, subquery->deadline, &subquery->error))
            return true;
    return hit.batch || subquery->error;
}

static const WpLayerInfo *layer_of(const Subquery *subquery, unsigned number)
{
    return wp_index_layer(subquery->datasets->of[number].indexes[subquery->layer]);
}

/* Only the rows that reach into an earlier extract have to be looked up there. */
static const WpQuery *subquery_prepare(Subquery *subquery, const WpQuery *query)
{
    WpBox earlier = WP_BOX_EMPTY;
    for (unsigned i = 0; i < subquery->number; i++)
        if (!wp_manifest_is_table(layer_of(subquery, i)->manifest))
            earlier =
                wp_box_union(earlier, wp_box_union(layer_of(subquery, i)->box, layer_of(subquery, i)->shapes_box));
    subquery->query = *query;
    /* The earlier extract may have cut an outline that this one has whole. */
    if (wp_box_is_empty(earlier) || query->only_areas ||
        wp_manifest_is_table(layer_of(subquery, subquery->number)->manifest))
        return &subquery->query;
    subquery->unlisted = (WpFilter){.type = WP_FILTER_UNLISTED,
                                    .next = query->filter->children,
                                    .extent = {.boxes = {earlier}, .count = 1},
                                    .is_listed = is_in_earlier,
                                    .list = subquery};
    subquery->all = (WpFilter){.type = WP_FILTER_AND, .children = &subquery->unlisted};
    subquery->query.filter = &subquery->all;
    return &subquery->query;
}

static bool finish(Subquery *subquery, bool is_answered, GError **error)
{
    g_autoptr(GError) cause = subquery->error;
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
        Subquery subquery = {.datasets = datasets, .number = i, .layer = layer, .deadline = deadline};
        g_auto(WpHits) more = {0};
        subquery_prepare(&subquery, query);
        /* Two tables may each have a row with the very key that the page before ended on. */
        if (i > query->after_dataset && query->after.id > INT64_MIN) subquery.query.after.id--;
        if (!query->journey)
            subquery.query.radius_mm = hits->heap.count == query->limit
                                           ? wp_hits_at(hits, query->limit - 1)->key.distance_mm
                                           : query->radius_mm;
        if (!finish(&subquery, find(datasets->of[i].indexes[layer], &subquery.query, &more, deadline, error), error))
            return false;
        merge(hits, &more, query);
    }
    return true;
}

bool wp_datasets_scan(const WpDatasets *datasets, WpLayer layer, const WpQuery *query, WpScanVisitor *visitor,
                      const WpDeadline *deadline, GError **error)
{
    for (unsigned i = 0; i < datasets->count; i++) {
        Subquery subquery = {.datasets = datasets, .number = i, .layer = layer, .deadline = deadline};
        visitor->from = (WpRowPosition){0};
        if (!finish(&subquery,
                    wp_index_scan(datasets->of[i].indexes[layer], subquery_prepare(&subquery, query), visitor, deadline,
                                  error),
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
        Subquery subquery = {.datasets = datasets, .number = i, .layer = query->layer, .deadline = deadline};
        if (!finish(&subquery,
                    wp_index_count(datasets->of[i].indexes[query->layer], subquery_prepare(&subquery, query), counts,
                                   deadline, error),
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
