/* The first half of building a network: the rows of the roads' layer are cut into edges. */
#pragma once
#include "base/sort/sorter.h"
#include "index/cached_file.h"
#include "index/segment.h"
#include "travel/layout.h"

/* What the rows have given so far. Both sorters go to disk beyond their memory. It starts as {0}. */
typedef struct {
    WpSorter *groups;      /* WpEdgeGroups, by their ids */
    WpSorter *junctions;   /* WpJunctionRecords, by their cells and nodes */
    uint64_t spare_memory; /* what they leave for the second half */
} WpNetworkParts;

void wp_network_parts_init(WpNetworkParts *parts, WpBuildLimits limits);
void wp_network_parts_clear(WpNetworkParts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNetworkParts, wp_network_parts_clear)

/* Cuts the rows of one part, which come in stored order. Each thread may have one, for any part. */
typedef struct WpEdgeCutter WpEdgeCutter;

WpEdgeCutter *wp_edge_cutter_new(const WpNetworkParts *parts, unsigned thread, uint32_t part);
void wp_edge_cutter_free(WpEdgeCutter *cutter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpEdgeCutter, wp_edge_cutter_free)

/* A row that no import would write fails with WP_ERROR_DAMAGED. */
WP_MUST_USE bool wp_edge_cutter_add(WpEdgeCutter *cutter, const WpRoadView *road, GError **error);

/* Call it after the last row. */
WP_MUST_USE bool wp_edge_cutter_flush(WpEdgeCutter *cutter, GError **error);

/* The edges of some rows that follow each other, whose numbers and offsets count from the first. After them come their
 * boxes, the words of their records, and a byte for each with the bits of WpRoadNode's `holds`. */
typedef struct {
    uint32_t edge_count, word_count;
    WpRoadEdge edges[];
} WpEdgeGroup;

static inline const WpBox *wp_group_boxes(const WpEdgeGroup *group)
{
    return (const WpBox *)(group->edges + group->edge_count);
}

static inline const uint32_t *wp_group_words(const WpEdgeGroup *group)
{
    return (const uint32_t *)(wp_group_boxes(group) + group->edge_count);
}

static inline const uint8_t *wp_group_holds(const WpEdgeGroup *group)
{
    return (const uint8_t *)(wp_group_words(group) + group->word_count);
}

typedef enum { WP_ONE_END, WP_TWO_ENDS, WP_BARRIER, WP_RESTRICTION } WpJunctionRecordType;

/* Something that is at a junction. A WpStoredRestriction follows one of that type. */
typedef struct {
    int64_t node; /* its OSM id, since a bridge may have a node on the very spot of one below it */
    WpSegmentId group;
    uint32_t type : 2;
    uint32_t value : 30; /* an end in the group, the first of two that follow each other, or a barrier's modes */
} WpJunctionRecord;

typedef struct {
    int64_t from;
    WpTurnRule rule;
} WpStoredRestriction;
