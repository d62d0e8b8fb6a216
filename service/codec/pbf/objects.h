/* The objects of one block: nodes in columns, and ways and relations still packed. They come from either of two
 * decoders that must agree. */
#pragma once
#include "base/error.h"
#include "codec/pbf/arena.h"
#include "model/place.h"

typedef struct {
    uint32_t node;         /* its position in the columns */
    uint32_t first, count; /* its stretch of `tags` */
} WpPbfTagged;

typedef struct {
    uint32_t key, value; /* positions in the string table, not yet checked */
} WpPbfTag;

/* Starts as {0}. */
typedef struct {
    WpBytes ids, lons, lats; /* int64_t; coordinates before granularity and offset */
    WpBytes versions;        /* int32_t; only wp_pbf_group_unpack fills it */
    WpBytes tagged;          /* WpPbfTagged */
    WpBytes tags;            /* WpPbfTag */
    WpBytes ways, relations; /* WpSpan */
} WpPbfObjects;

void wp_pbf_objects_reset(WpPbfObjects *objects);
void wp_pbf_objects_clear(WpPbfObjects *objects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPbfObjects, wp_pbf_objects_clear)

static inline size_t wp_pbf_node_count(const WpPbfObjects *objects)
{
    return WP_BYTES_COUNT(&objects->ids, int64_t);
}

static inline size_t wp_pbf_shape_count(const WpPbfObjects *objects, WpKind kind)
{
    return WP_BYTES_COUNT(kind == WP_KIND_WAY ? &objects->ways : &objects->relations, WpSpan);
}

static inline WpSpan wp_pbf_shape_at(const WpPbfObjects *objects, WpKind kind, size_t index)
{
    return ((const WpSpan *)(kind == WP_KIND_WAY ? objects->ways : objects->relations).data)[index];
}

/* Appends any group's objects, through protobuf-c. */
WP_MUST_USE bool wp_pbf_group_unpack(WpSpan group, WpArena *arena, WpPbfObjects *objects, GError **error);

/* Appends a group of dense nodes, of ways or of relations, as every common writer lays them out. For anything else,
 * damage included, it changes nothing and returns false. */
WP_MUST_USE bool wp_pbf_group_scan(WpSpan group, WpPbfObjects *objects);
