#include "model/query.h"
#include "base/heap.h"

WpQuery wp_query_of_all(void)
{
    return (WpQuery){.filter = wp_filter_new(WP_FILTER_AND),
                     .radius_mm = WP_ANYWHERE_MM,
                     .limit = WP_LIMIT_DEFAULT,
                     .after = {.distance_mm = -1}};
}

void wp_query_clear(WpQuery *query)
{
    g_clear_pointer(&query->filter, wp_filter_free);
    g_clear_pointer(&query->journey, wp_journey_free);
    wp_local_time_clear(&query->time);
}

bool wp_query_set_geometry(WpQuery *query, const char *text, GError **error)
{
    if (text && !g_str_equal(text, "point") && !g_str_equal(text, "shape"))
        return wp_fail(error, WP_ERROR_INVALID, "geometry: give point or shape, not \"%.20s\"", text);
    query->with_shapes = text ? g_str_equal(text, "shape") : query->layer != WP_LAYER_PLACES;
    for (WpFilter *filter = query->filter->children; filter; filter = filter->next)
        filter->by_shape = filter->type == WP_FILTER_BOX && query->with_shapes;
    return true;
}

void wp_query_set_journey(WpQuery *query, WpJourney *journey)
{
    WpFilter *along = wp_filter_new(WP_FILTER_ALONG);
    along->journey = query->journey = journey;
    query->radius_mm = WP_ANYWHERE_MM;
    wp_filter_add(query->filter, along);
}

bool wp_query_set_time(WpQuery *query, GError **error)
{
    if (!query->time_parameters.at) return true;
    if (!wp_local_time_resolve(&query->time, &query->time_parameters, error)) return false;
    for (WpFilter *filter = query->filter->children; filter; filter = filter->next)
        filter->time = query->time;
    return true;
}

void wp_hits_clear(WpHits *hits)
{
    wp_vector_clear(&hits->heap);
    g_clear_pointer(&hits->fetched, wp_batch_builder_free);
}

static bool precedes(WpSortKey a, WpSortKey b)
{
    return wp_sort_key_compare(a, b) < 0;
}

static inline bool is_farther(const WpHit *a, const WpHit *b)
{
    return precedes(b->key, a->key);
}
WP_DEFINE_HEAP(farthest_first, WpHit, is_farther)

static void offer(WpHits *hits, const WpQuery *query, WpHit hit)
{
    hit.key.id = wp_batch_id(hit.batch, hit.row);
    hit.key.kind = wp_batch_kind(hit.batch, hit.row);
    if (!precedes(query->after, hit.key)) return;
    if (wp_hits_count(hits) < query->limit)
        wp_heap_push(farthest_first, &hits->heap, hit);
    else if (precedes(hit.key, wp_hits_at(hits, 0)->key))
        wp_heap_replace_first(farthest_first, &hits->heap, hit);
}

void wp_hits_offer_at(WpHits *hits, const WpQuery *query, const WpBatch *batch, uint32_t row, int64_t distance_mm)
{
    if (distance_mm > wp_hits_reach_mm(hits, query)) return;
    const WpShape *shape = distance_mm ? NULL : wp_batch_shape(batch, row);
    offer(hits, query,
          (WpHit){.key = {.distance_mm = distance_mm, .area = shape ? wp_load_u32(&shape->area_m2) : 0},
                  .batch = batch,
                  .row = row});
}

void wp_hits_offer(WpHits *hits, const WpQuery *query, const WpBatch *batch, uint32_t row)
{
    WpPass pass;
    if (!query->journey)
        wp_hits_offer_at(hits, query, batch, row, wp_batch_distance_mm(batch, row, &query->origin));
    else if (wp_journey_pass(query->journey, batch->points[row], wp_batch_shape(batch, row), &pass))
        offer(hits, query,
              (WpHit){.key = {.distance_mm = pass.along_mm, .area = pass.distance_mm}, .batch = batch, .row = row});
}

int64_t wp_hits_reach_mm(const WpHits *hits, const WpQuery *query)
{
    return wp_hits_count(hits) == query->limit ? wp_hits_at(hits, 0)->key.distance_mm : query->radius_mm;
}

void wp_hits_sort(WpHits *hits)
{
    const size_t count = wp_hits_count(hits);
    while (hits->heap.count > 1) {
        const WpHit farthest = wp_heap_pop(farthest_first, &hits->heap);
        hits->heap.items[hits->heap.count] = farthest;
    }
    hits->heap.count = count;
}
