/* A ferry line or one stray node can stretch a dataset's box far beyond where its places are. */
#include "index/index.h"
#include <stdlib.h>

enum { SAMPLES = 2000, LEFT_OUT_PERCENT = 1 };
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

json_t *wp_segments_focus(const WpSegments *segments, uint64_t rows)
{
    int64_t lats[SAMPLES], lons[SAMPLES], eastward[SAMPLES];
    size_t count = 0;
    const uint64_t step = rows / SAMPLES + 1;
    for (uint64_t i = 0, row = 0; i < segments->count; row -= segments->items[i++]->batch.rows) {
        const WpSegment *segment = segments->items[i];
        for (; row < segment->batch.rows; row += step, count++) {
            lats[count] = segment->batch.points[row].lat_e7;
            lons[count] = segment->batch.points[row].lon_e7;
            eastward[count] = (lons[count] + TURN_E7) % TURN_E7;
        }
    }
    if (!count) return json_null();
    int64_t lat[2], lon[2], across[2];
    middle_range(lats, count, lat);
    middle_range(lons, count, lon);
    middle_range(eastward, count, across);
    /* Fiji is narrow only when it is measured across the antimeridian. */
    for (int i = 0, crosses = 2 * (across[1] - across[0]) < lon[1] - lon[0]; i < 2 && crosses; i++)
        lon[i] = across[i] > WP_LON_MAX_E7 ? across[i] - TURN_E7 : across[i];
    return json_pack("[f, f, f, f]", wp_degrees(lon[0]), wp_degrees(lat[0]), wp_degrees(lon[1]), wp_degrees(lat[1]));
}
