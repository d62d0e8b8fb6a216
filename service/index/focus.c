/* A ferry line or one stray node can stretch a dataset's box far beyond where its places are. */
#include "index/index.h"
#include "index/queries.h"
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SAMPLES = 4000, LEFT_OUT_PERCENT = 1 };
#define TURN_E7 (2 * (int64_t)WP_LON_MAX_E7)

static int rising(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static void middle_range(int64_t *values, size_t count, int64_t range[2])
{
    qsort(values, count, sizeof *values, rising);
    range[0] = values[count * LEFT_OUT_PERCENT / 100];
    range[1] = values[count - 1 - count * LEFT_OUT_PERCENT / 100];
}

/* Some of the points. They are chosen by their own bits, so that the order of the rows does not count. */
typedef struct {
    WpScanVisitor visitor;
    uint64_t highest_hash;
    WpI64Vector lats, lons, eastward;
} Sample;

static void sample_clear(Sample *self)
{
    wp_vector_clear(&self->lats);
    wp_vector_clear(&self->lons);
    wp_vector_clear(&self->eastward);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sample, sample_clear)

static void take_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count)
{
    Sample *self = (Sample *)visitor;
    for (uint32_t i = 0; i < count; i++) {
        const WpPoint point = batch->points[rows[i]];
        if (XXH3_64bits(&point, sizeof point) > self->highest_hash) continue;
        wp_vector_push(&self->lats, point.lat_e7);
        wp_vector_push(&self->lons, point.lon_e7);
        wp_vector_push(&self->eastward, (point.lon_e7 + TURN_E7) % TURN_E7);
    }
}

json_t *wp_index_focus(WpIndex *index, const WpDeadline *deadline, GError **error)
{
    const WpLayerInfo *layer = wp_index_layer(index);
    g_auto(Sample) sample = {.visitor = {.take_rows = take_rows}, .highest_hash = UINT64_MAX};
    for (uint64_t expected = layer->rows; expected > SAMPLES; expected /= 2)
        sample.highest_hash /= 2;
    g_auto(WpQuery) all = wp_query_of_all();
    if (!wp_index_scan(index, &all, &sample.visitor, deadline, error)) return NULL;
    if (!sample.lats.count) return wp_box_json(layer->box);
    int64_t lat[2], lon[2], across[2];
    middle_range(sample.lats.items, sample.lats.count, lat);
    middle_range(sample.lons.items, sample.lons.count, lon);
    middle_range(sample.eastward.items, sample.eastward.count, across);
    /* Fiji is narrow only when it is measured across the antimeridian. */
    const bool crosses = 2 * (across[1] - across[0]) < lon[1] - lon[0];
    for (int i = 0; crosses && i < 2; i++)
        lon[i] = across[i] > WP_LON_MAX_E7 ? across[i] - TURN_E7 : across[i];
    return json_pack("[f, f, f, f]", wp_degrees(lon[0]), wp_degrees(lat[0]), wp_degrees(lon[1]), wp_degrees(lat[1]));
}
