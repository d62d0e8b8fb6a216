#include "codec/road.h"
#include "base/sort/radix.h"

/* The first byte of TWKB has the type, and above it the decimals in zigzag. The second has flags, and none is set. */
enum { POINT = 1 | 14 << 4, LINE = 2 | 14 << 4, POINT_BYTES_MAX = 10 };

size_t wp_road_record_size(const WpRoadView *view)
{
    size_t size = offsetof(WpRoad, bytes);
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++)
        size += view->of[column].size;
    return size;
}

void wp_road_record_write(WpRoad *road, const WpRoadView *view)
{
    road->id = view->id;
    road->kind = view->kind;
    char *out = road->bytes;
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; column++)
        out = mempcpy(out, view->of[column].data, road->sizes[column] = view->of[column].size);
}

WpRoadView wp_road_view(const WpRoad *road)
{
    WpRoadView view = {.kind = road->kind, .id = road->id};
    const char *at = road->bytes;
    for (WpRoadColumn column = 0; column < WP_ROAD_COLUMNS; at += road->sizes[column++])
        view.of[column] = (WpSpan){at, road->sizes[column]};
    return view;
}

int wp_compare_roads(const void *left, const void *right)
{
    const WpRoad *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    if (a->kind != b->kind) return a->kind < b->kind ? -1 : 1;
    if (a->id != b->id) return a->id < b->id ? -1 : 1;
    /* They are two lines of one way. */
    const WpRoadView view = wp_road_view(a);
    const int order = memcmp(a->sizes, b->sizes, sizeof a->sizes);
    return order ? order : memcmp(a->bytes, b->bytes, wp_road_record_size(&view) - offsetof(WpRoad, bytes));
}

static inline char *put_difference(char *out, int32_t from, int32_t to)
{
    uint64_t value = wp_zigzag_encode((int64_t)to - from);
    for (; G_UNLIKELY(value >= 1 << 14); value >>= 7)
        *out++ = (char)(value | 128);
    /* Whether it takes one more byte or two cannot be predicted. */
    const bool has_two = value >= 128;
    out[0] = (char)((value & 127) | has_two << 7);
    out[1] = (char)(value >> 7);
    return out + 1 + has_two;
}

void wp_twkb_add(WpBytes *out, const WpPoint *points, size_t count)
{
    wp_bytes_add(out, (const uint8_t[]){count > 1 ? LINE : POINT, 0}, 2);
    if (count > 1) wp_varint_add(out, count);
    char *at = wp_bytes_reserve(out, count * POINT_BYTES_MAX);
    WpPoint before = {0};
    for (size_t i = 0; i < count; before = points[i++])
        at = put_difference(put_difference(at, before.lon_e7, points[i].lon_e7), before.lat_e7, points[i].lat_e7);
    out->size = at - out->data;
}

bool wp_twkb_begin(WpSpan *bytes, WpPoint *first)
{
    const uint8_t type = bytes->size > 2 && !bytes->data[1] ? bytes->data[0] : 0;
    if (type != POINT && type != LINE) return false;
    *bytes = wp_span_after(*bytes, 2);
    *first = (WpPoint){0};
    return (type == POINT || wp_varint_take(bytes, &(uint64_t){0})) && wp_twkb_next(bytes, first);
}
