/* Chooses the rows of a vector tile. */
#include "base/sort/radix.h"
#include "geo/tile_shape.h"
#include "index/queries.h"
#include "model/importance.h"

enum { SIDE = 32, CELLS = SIDE * SIDE, COMPACT_AT = 4 };
/* In a tile with more rows than this, only the notable ones are all looked at, and so many others in each cell. */
enum { CROWDED = 50000, SAMPLED = 64 };

/* A row that may be chosen. */
typedef struct {
    const WpBatch *batch;
    uint64_t identity; /* from its id and its kind */
    uint32_t row, cell;
    float score;
} Candidate;

/* The state of choosing. */
typedef struct {
    WpScanVisitor visitor;
    const WpTile *tile;
    const WpQuery *query;
    WP_VECTOR(Candidate) candidates;
    bool is_sampling;
    uint32_t seen[CELLS];
    float floors[CELLS]; /* a cell that has had to drop a row takes none that is no better */
} Sampling;

static uint32_t cell_of(const WpTile *tile, int32_t lon_e7, int32_t lat_e7)
{
    enum { SCALE = WP_TILE_CELLS / SIDE };
    return wp_tile_row(tile, CLAMP(lat_e7, tile->box.south, tile->box.north)) / SCALE * SIDE +
           wp_tile_column(tile, CLAMP(lon_e7, tile->box.west, tile->box.east)) / SCALE;
}

#define MAIN_ROADS "motorway", "trunk", "primary"

static float score_of(const WpBatch *batch, uint32_t row, WpLayer layer)
{
    static const char *const roads[] = {MAIN_ROADS, "secondary", "tertiary", "unclassified", "residential"};
    if (layer != WP_LAYER_STREETS)
        return 1 + wp_importance(batch, row, layer).notability + (wp_batch_search(batch, row).data ? 0.2F : 0);
    const char *road = wp_batch_text(batch, row, "highway");
    size_t order = 0;
    while (order < G_N_ELEMENTS(roads) && !(road && *road == *roads[order] && g_str_equal(road, roads[order])))
        order++;
    return (float)(1 + G_N_ELEMENTS(roads) - order);
}

/* Scores are positive, so their bits are in the same order as they are. */
static uint32_t best_first(float score)
{
    uint32_t bits;
    memcpy(&bits, &score, sizeof bits);
    return ~bits;
}

/* Puts the candidates in their final order, each once, and drops those beyond the limit. That order is by the rank
 * within the cell, then by the score, and then by the id. Each sort keeps the order of the one before among equals. */
static void compact(Sampling *self)
{
    const size_t total = self->candidates.count;
    g_autofree Candidate *all = g_memdup2(self->candidates.items, total * sizeof *all);
    g_autofree WpSortEntry *order = g_new(WpSortEntry, total + 1);
    for (size_t i = 0; i < total; i++)
        order[i] = (WpSortEntry){.key = all[i].identity, .record = &all[i]};
    wp_radix_sort(order, total);
    size_t count = 0;
    for (size_t i = 0; i < total; i++) {
        const Candidate *candidate = order[i].record, *before = count ? order[count - 1].record : NULL;
        if (!before || before->batch != candidate->batch || before->row != candidate->row)
            order[count++] = (WpSortEntry){.key = best_first(candidate->score), .record = candidate};
    }
    wp_radix_sort(order, count);
    uint32_t ranks[CELLS] = {0};
    for (size_t i = 0; i < count; i++)
        order[i].key = ranks[((const Candidate *)order[i].record)->cell]++;
    wp_radix_sort(order, count);
    self->candidates.count = 0;
    for (size_t i = 0; i < count; i++) {
        const Candidate *candidate = order[i].record;
        if (i < self->query->limit)
            wp_vector_push(&self->candidates, *candidate);
        else
            self->floors[candidate->cell] = MAX(self->floors[candidate->cell], candidate->score);
    }
}

static bool skip_box(WpScanVisitor *visitor, WpBox box, uint32_t count G_GNUC_UNUSED)
{
    const Sampling *self = (Sampling *)visitor;
    const uint32_t cell = cell_of(self->tile, box.west, box.north);
    return self->is_sampling && self->seen[cell] >= SAMPLED && cell == cell_of(self->tile, box.east, box.south);
}

static void take_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count)
{
    Sampling *self = (Sampling *)visitor;
    for (uint32_t i = 0; i < count; i++) {
        const WpPoint point = batch->points[rows[i]];
        const uint32_t cell = cell_of(self->tile, point.lon_e7, point.lat_e7);
        if ((!wp_batch_shape(batch, rows[i]) && !wp_box_contains(self->tile->box, wp_box_of_point(point))) ||
            (self->is_sampling && self->seen[cell]++ >= SAMPLED))
            continue;
        const float score = score_of(batch, rows[i], self->query->layer);
        if (score <= self->floors[cell]) continue;
        const uint64_t identity = (uint64_t)wp_batch_id(batch, rows[i]) * WP_KIND_COUNT + wp_batch_kind(batch, rows[i]);
        wp_vector_push(&self->candidates,
                       (Candidate){.batch = batch, .identity = identity, .row = rows[i], .cell = cell, .score = score});
    }
    if (self->candidates.count > (size_t)COMPACT_AT * self->query->limit) compact(self);
}

static bool scan(Sampling *self, WpIndex *index, const WpQuery *query, const WpDeadline *deadline, GError **error)
{
    self->visitor = (WpScanVisitor){.take_box = skip_box, .take_rows = take_rows};
    return wp_index_scan(index, query, &self->visitor, deadline, error);
}

/* The postings lead straight to these. */
static bool scan_notable(Sampling *self, WpIndex *index, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpFilter) notable = wp_filter_new(WP_FILTER_OR);
    if (self->query->layer == WP_LAYER_STREETS)
        wp_filter_add(notable, wp_filter_new_tag("highway", (const char *[]){MAIN_ROADS, NULL}));
    else
        for (const char *const *key = (const char *const[]){"place", "population", "wikidata", "admin_level", NULL};
             *key; key++)
            wp_filter_add(notable, wp_filter_new_tag(*key, NULL));
    /* It is put before the query's own filters, which it only borrows. */
    notable->next = self->query->filter->children;
    WpQuery narrower = *self->query;
    narrower.filter = &(WpFilter){.type = WP_FILTER_AND, .children = notable};
    return scan(self, index, &narrower, deadline, error);
}

bool wp_index_sample(WpIndex *index, WpQuery *query, const WpTile *tile, WpHits *hits, const WpDeadline *deadline,
                     GError **error)
{
    WpFilter *box = wp_filter_new(WP_FILTER_BOX);
    box->extent = (WpExtent){.boxes = {wp_tile_buffered_box(tile)}, .count = 1};
    box->by_shape = true;
    wp_filter_add(query->filter, box);
    g_auto(WpGroupCounts) counts = {0};
    g_autofree Sampling *self = g_new0(Sampling, 1);
    self->tile = tile;
    self->query = query;
    bool done = wp_index_count(index, query, &counts, deadline, error) &&
                (counts.count <= CROWDED || scan_notable(self, index, deadline, error));
    self->is_sampling = counts.count > CROWDED;
    done = done && scan(self, index, query, deadline, error);
    compact(self);
    WP_FOR_EACH (candidate, &self->candidates)
        wp_vector_push(&hits->heap,
                       (WpHit){.key = {.distance_mm = -1}, .batch = candidate->batch, .row = candidate->row});
    wp_vector_clear(&self->candidates);
    return done;
}
