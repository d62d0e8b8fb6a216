/* Derives a segment from a batch. */
#pragma once
#include "index/segment.h"

/* The arrays that a segment adds to its batch, or has in a smaller form. It starts as {0}. */
typedef struct {
    WpSegment segment;
    WP_VECTOR(uint64_t) ids, pairs, grams;
    WpU32Vector key_slots, item_slots;
    WP_VECTOR(WpBox) bounds;
    WP_VECTOR(WpRowReach) reaches;
    WpDictionaryBuilder items;
    WpU32Vector item_starts, pair_items; /* the items of each pair */
    WpU32Vector pair_uses, posting_starts;
    WP_VECTOR(uint16_t) postings;
    uint32_t common_pairs[WP_COMMON_PAIRS + 1];
} WpSegmentBuilder;

void wp_segment_builder_clear(WpSegmentBuilder *builder);

/* The batch is the view of a WpBatchBuilder. The segment is valid until either builder changes. */
WpSegment *wp_segment_build(WpSegmentBuilder *builder, const WpBatch *batch);
