/* Sorting in Hive would start a Tez job. So a circle is fetched and sorted here, and resized until the answer is
 * certain. */
#include "cluster/hive/engine/private.h"
#include <math.h>

enum { FETCH_ROWS_MIN = 3000, ONE_FETCH_PLACES = 50000, WIDENING = 8 };
#define FIRST_WIDTH_MM 1e6 /* for ten places; towns have far more within a kilometre */
#define FILTERED_WIDTH_MM 1e7

static bool take_places(void *batch, const WpHiveRows *rows, GError **error)
{
    return wp_hive_read_places(rows, batch, error);
}

/* Hive's test of a shape or a category is rough, so each row is tested again here. */
static void rank_fetched(const WpHiveRange *range, const WpBatch *batch, WpHits *hits)
{
    WpQuery query = *range->query;
    query.radius_mm = range->to_mm;
    hits->heap.count = 0;
    for (uint32_t row = 0; row < batch->rows; row++)
        if (wp_filter_matches(query.filter, batch, row, &(WpWorkMeter){0})) wp_hits_offer(hits, &query, batch, row);
}

/* Finds the least and the greatest distance from the origin at which a row of the layer can lie. */
static void find_distance_bounds(const WpLayerInfo *layer, const WpOrigin *origin, int64_t *nearest_mm,
                                 int64_t *farthest_mm)
{
    double nearest = 1, farthest = 0;
    for (size_t part = 0; part < layer->part_count; part++) {
        const WpSphereBox bounds = wp_sphere_box_of(wp_part_bounds(&layer->parts[part]));
        nearest = MIN(nearest, wp_sphere_box_nearest(&bounds, origin));
        farthest = MAX(farthest, wp_sphere_box_farthest(&bounds, origin));
    }
    /* A metre is more than the estimates can be off by. */
    *nearest_mm = (int64_t)(2000 * WP_EARTH_RADIUS_M * asin(sqrt(CLAMP(nearest, 0, 1)))) - 1000;
    *farthest_mm = (int64_t)(2000 * WP_EARTH_RADIUS_M * asin(sqrt(CLAMP(farthest, 0, 1)))) + 1000;
}

static double first_width_mm(const WpLayerInfo *layer, const WpQuery *query, size_t row_limit)
{
    /* Each round costs a statement. Where the manifest shows that all of it is cheap to read, one is enough. */
    if (layer->rows <= (query->filter->children ? ONE_FETCH_PLACES : row_limit)) return (double)WP_ANYWHERE_MM;
    return (query->filter->children ? FILTERED_WIDTH_MM : FIRST_WIDTH_MM) * sqrt(query->limit / 10.0);
}

/* A search beside a journey, as its rows arrive. */
typedef struct {
    const WpQuery *query;
    WpBatchBuilder *kept;
} Along;

/* Boxes select far more than lies beside the journey, so only the best of each fetch are kept. */
static bool take_best(void *context, const WpHiveRows *rows, GError **error)
{
    const Along *along = context;
    g_auto(WpHits) hits = {.fetched = wp_batch_builder_new()};
    g_auto(WpBytes) tags = {0};
    if (!wp_hive_read_places(rows, hits.fetched, error)) return false;
    rank_fetched(&(WpHiveRange){.query = along->query, .to_mm = WP_ANYWHERE_MM}, wp_batch_builder_view(hits.fetched),
                 &hits);
    WP_FOR_EACH (hit, &hits.heap) {
        const WpPlaceView place = wp_batch_place(hit->batch, hit->row, &tags);
        if (!wp_batch_builder_add(along->kept, &place, error)) return false;
    }
    return true;
}

static bool find_along(WpHiveEngine *self, const WpHiveDialect *dialect, const WpHiveRange *range, WpHits *hits,
                       const WpDeadline *deadline, GError **error)
{
    g_auto(WpBytes) sql = {0};
    wp_hive_add_place_columns(dialect, true, range->layer->manifest->keyed, range->layer->has_shapes, &sql);
    wp_hive_add_from_where(self, range, &sql);
    Along along = {.query = range->query, .kept = hits->fetched = wp_batch_builder_new()};
    if (!wp_hive_select(self, range,
                        (WpHiveStatement){.sql = wp_bytes_text(&sql), .take_rows = take_best, .context = &along},
                        deadline, error))
        return false;
    rank_fetched(range, wp_batch_builder_view(hits->fetched), hits);
    wp_hits_sort(hits);
    return true;
}

bool wp_hive_near(WpEngine *engine, WpVersion *version, const WpQuery *query, WpHits *hits, const WpDeadline *deadline,
                  GError **error)
{
    WpHiveEngine *self = (WpHiveEngine *)engine;
    const WpHiveDialect *dialect =
        wp_deadline_may_block(deadline, error) ? wp_hive_dialect(self->hive, deadline, error) : NULL;
    if (!dialect) return false;
    const WpLayerInfo *layer = &version->manifest->layers[query->layer];
    if (query->journey)
        return find_along(self, dialect, &(WpHiveRange){.layer = layer, .query = query, .to_mm = WP_ANYWHERE_MM}, hits,
                          deadline, error);
    int64_t nearest_mm, farthest_mm;
    find_distance_bounds(layer, &query->origin, &nearest_mm, &farthest_mm);
    size_t row_limit = MAX(FETCH_ROWS_MIN, 4 * query->limit);
    double width_mm = first_width_mm(layer, query, row_limit);
    int64_t bound_mm = query->radius_mm; /* nothing beyond it can be in the answer */
    const int64_t start_mm = MAX(query->after.distance_mm, 0);
    WpHiveRange range = {.layer = layer, .query = query, .from_mm = start_mm};
    hits->fetched = wp_batch_builder_new();

    for (int64_t searched_mm = MAX(start_mm, nearest_mm);;) {
        range.to_mm = MIN(bound_mm, searched_mm + (int64_t)MIN(width_mm, (double)WP_ANYWHERE_MM));
        g_auto(WpBytes) sql = {0};
        wp_hive_add_place_columns(dialect, true, layer->manifest->keyed, layer->has_shapes, &sql);
        wp_hive_add_from_where(self, &range, &sql);
        wp_bytes_printf(&sql, " LIMIT %zu", row_limit + 1);
        wp_batch_builder_reset(hits->fetched);
        if (!wp_hive_select(
                self, &range,
                (WpHiveStatement){.sql = wp_bytes_text(&sql), .take_rows = take_places, .context = hits->fetched},
                deadline, error))
            return false;
        const WpBatch *fetched = wp_batch_builder_view(hits->fetched);
        rank_fetched(&range, fetched, hits);
        if (fetched->rows > row_limit) {
            /* Too many to be sure of having the nearest, but the ones seen bound the answer. More are allowed each
             * time, since they may all lie on one spot. */
            bound_mm = MIN(bound_mm, wp_hits_reach_mm(hits, query));
            width_mm = (double)(MIN(range.to_mm, MIN(bound_mm, farthest_mm)) - searched_mm) / 4 + 1;
            row_limit *= 2;
        } else if (wp_hits_count(hits) == query->limit || range.to_mm >= MIN(bound_mm, farthest_mm)) {
            wp_hits_sort(hits);
            return true;
        } else {
            searched_mm = range.to_mm;
            width_mm *= WIDENING;
        }
    }
}
