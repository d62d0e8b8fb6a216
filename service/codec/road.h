/* One row of the roads' layer: a way's line, a barrier or a turn restriction. docs/format.md describes its columns. */
#pragma once
#include "base/varint.h"
#include "model/place.h"

typedef enum {
    WP_ROAD_COLUMN_NAME,
    WP_ROAD_COLUMN_TAGS,
    WP_ROAD_COLUMN_LINE,
    WP_ROAD_COLUMN_JUNCTIONS,
    WP_ROAD_COLUMNS
} WpRoadColumn;

/* A row whose bytes belong to somebody else. */
typedef struct {
    WpKind kind;
    int64_t id;
    WpSpan of[WP_ROAD_COLUMNS];
} WpRoadView;

/* The same, packed so that it can be sorted. */
typedef struct {
    int64_t id;
    uint32_t kind, sizes[WP_ROAD_COLUMNS];
    char bytes[];
} WpRoad;

size_t wp_road_record_size(const WpRoadView *view);
void wp_road_record_write(WpRoad *road, const WpRoadView *view);
WpRoadView wp_road_view(const WpRoad *road);

/* Orders two WpSortEntry of roads that have the same key. */
int wp_compare_roads(const void *left, const void *right);

/* Appends one point or more as Tiny Well-known Binary with seven decimals. It takes a fifth of the bytes of WKB, and is
 * no work to compress. */
void wp_twkb_add(WpBytes *out, const WpPoint *points, size_t count);

/* Gives the first point of such bytes, and leaves the rest for wp_twkb_next. False if they are anything else. */
bool wp_twkb_begin(WpSpan *bytes, WpPoint *first);

/* Moves a point on by the next pair of differences. */
static inline bool wp_twkb_next(WpSpan *rest, WpPoint *point)
{
    uint64_t east, north;
    if (!wp_varint_take(rest, &east) || !wp_varint_take(rest, &north)) return false;
    *point = (WpPoint){(int32_t)((uint32_t)point->lon_e7 + (uint32_t)wp_zigzag_decode(east)),
                       (int32_t)((uint32_t)point->lat_e7 + (uint32_t)wp_zigzag_decode(north))};
    return true;
}

/* A point of a line at which another road, a barrier or a restriction may be. */
typedef struct {
    uint64_t index;
    int64_t node; /* its OSM id */
} WpRoadJunction;

/* Each is written as its difference from the one before, which for the first is {0}. */
static inline void wp_junction_add(WpBytes *out, WpRoadJunction before, WpRoadJunction junction)
{
    wp_varint_add(out, junction.index - before.index);
    wp_varint_add(out, wp_zigzag_encode((int64_t)((uint64_t)junction.node - (uint64_t)before.node)));
}

static inline bool wp_junction_next(WpSpan *rest, WpRoadJunction *junction)
{
    uint64_t index, node;
    if (!wp_varint_take(rest, &index) || !wp_varint_take(rest, &node)) return false;
    *junction = (WpRoadJunction){junction->index + index,
                                 (int64_t)((uint64_t)junction->node + (uint64_t)wp_zigzag_decode(node))};
    return true;
}
