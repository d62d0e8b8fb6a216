/* The objects of one block: nodes in columns, and ways and relations still packed. They come from either of two
 * decoders that must agree. */
#pragma once
#include "base/error.h"
#include "codec/pbf/arena.h"
#include "model/place.h"

/* Says which tags one node has. */
typedef struct {
    uint32_t node;         /* its position in the columns */
    uint32_t first, count; /* its stretch of `tags` */
} WpPbfTagged;

/* One tag, as two positions in the block's string table. */
typedef struct {
    uint32_t key, value; /* positions in the string table, not yet checked */
} WpPbfTag;

/* Gives bits below 2^15 for a tag's key. It is asked at most once for each string of a block. */
typedef struct {
    unsigned (*bits_of)(const void *context, WpSpan key);
    const void *context;
} WpKeyClassifier;

/* The decoded contents of one block. It starts as {0}. */
typedef struct {
    WpI64Vector ids, lons, lats; /* the coordinates are before granularity and offset */
    WP_VECTOR(int32_t) versions; /* wp_pbf_group_scan fills it only `with_versions` */
    bool with_versions;
    WP_VECTOR(WpPbfTagged) tagged;
    WP_VECTOR(WpPbfTag) tags;
    WpSpans ways, relations; /* their messages */
} WpPbfObjects;

void wp_pbf_objects_reset(WpPbfObjects *objects);
void wp_pbf_objects_clear(WpPbfObjects *objects);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPbfObjects, wp_pbf_objects_clear)

static inline size_t wp_pbf_node_count(const WpPbfObjects *objects)
{
    return objects->ids.count;
}

static inline size_t wp_pbf_object_count(const WpPbfObjects *objects, WpKind kind)
{
    if (kind == WP_KIND_NODE) return wp_pbf_node_count(objects);
    return (kind == WP_KIND_WAY ? objects->ways : objects->relations).count;
}

static inline WpSpan wp_pbf_shape_at(const WpPbfObjects *objects, WpKind kind, size_t index)
{
    return (kind == WP_KIND_WAY ? objects->ways : objects->relations).items[index];
}

/* Appends any group's objects, through protobuf-c. */
WP_MUST_USE bool wp_pbf_group_unpack(WpSpan group, WpArena *arena, WpPbfObjects *objects, GError **error);

/* Appends a group of dense nodes, of ways or of relations, as every common writer lays them out. For anything else,
 * damage included, it changes nothing and returns false. */
WP_MUST_USE bool wp_pbf_group_scan(WpSpan group, WpPbfObjects *objects);
