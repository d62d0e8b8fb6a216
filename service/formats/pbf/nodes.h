/* The nodes of one block, in columns, from either of two decoders that must agree. */
#pragma once
#include "base/error.h"
#include "formats/pbf/arena.h"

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
    size_t other_objects;    /* ways and relations */
} WpPbfNodes;

void wp_pbf_nodes_reset(WpPbfNodes *nodes);
void wp_pbf_nodes_clear(WpPbfNodes *nodes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpPbfNodes, wp_pbf_nodes_clear)

static inline size_t wp_pbf_nodes_count(const WpPbfNodes *nodes)
{
    return WP_BYTES_COUNT(&nodes->ids, int64_t);
}

/* Appends any group's nodes, through protobuf-c. */
WP_MUST_USE bool wp_pbf_group_unpack(WpSpan group, WpArena *arena, WpPbfNodes *nodes, GError **error);

/* Appends a group of dense nodes as every common writer lays them out. For anything else, damage included, it changes
 * nothing and returns false. */
WP_MUST_USE bool wp_pbf_group_scan(WpSpan group, WpPbfNodes *nodes);
