#include "codec/located_way.h"

#include "base/varint.h"
#include <stdlib.h>

enum { ID, LON, LAT, COLUMNS };

void wp_located_way_add(WpBytes *out, const WpLocatedWay *way)
{
    wp_varint_add(out, wp_zigzag_encode(way->id));
    wp_varint_add(out, way->is_missing ? 0 : way->count + 1);
    uint64_t before[COLUMNS] = {0};
    for (size_t i = 0; i < way->count; i++) {
        const uint64_t values[COLUMNS] = {way->nodes[i], way->points[i].lon_e7, way->points[i].lat_e7};
        for (int column = 0; column < COLUMNS; before[column] = values[column], column++)
            wp_varint_add(out, wp_zigzag_encode((int64_t)(values[column] - before[column])));
    }
}

static void add_record(WpBytes *records, WpObjectRecord head, const WpPbfObject *content)
{
    wp_object_record_write(wp_bytes_extend(records, wp_object_record_size(content)), head, content);
}

/* `records` is NULL to pass over them. */
static bool take_nodes(WpSpan *block, uint64_t count, WpPbfObject *way, WpBytes *records)
{
    uint64_t values[COLUMNS] = {0};
    for (way->refs.count = 0; count; count--) {
        for (uint64_t column = 0, step; column < COLUMNS; column++) {
            if (!wp_varint_take(block, &step)) return false;
            values[column] += wp_zigzag_decode(step);
        }
        if (!records) continue;
        WpPoint point = {(int32_t)values[LON], (int32_t)values[LAT]};
        const bool is_missing = !wp_box_contains(WP_BOX_WORLD, wp_box_of_point(point));
        wp_vector_push(&way->refs, (int64_t)values[ID]);
        add_record(records, (WpObjectRecord){.id = (int64_t)values[ID], .kind = WP_KIND_NODE, .is_deleted = is_missing},
                   &(WpPbfObject){.points = {.items = &point, .count = !is_missing}});
    }
    return true;
}

static int compare_ids(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

bool wp_located_ways_read(WpSpan block, const WpI64Vector *sorted_ids, WpBytes *records)
{
    g_auto(WpPbfObject) way = {0};
    for (uint64_t zigzag, count; block.size;) {
        if (!wp_varint_take(&block, &zigzag) || !wp_varint_take(&block, &count)) return false;
        const int64_t id = wp_zigzag_decode(zigzag);
        const bool is_wanted = bsearch(&id, sorted_ids->items, sorted_ids->count, sizeof id, compare_ids);
        if (!take_nodes(&block, count ? count - 1 : 0, &way, is_wanted ? records : NULL)) return false;
        if (is_wanted) add_record(records, (WpObjectRecord){.id = id, .kind = WP_KIND_WAY, .is_deleted = !count}, &way);
    }
    return true;
}
