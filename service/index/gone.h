/* The rows of a layer's segments that changes have replaced or removed. The states of a dataset share the bits of the
 * segments in which they do not differ. */
#pragma once
#include "index/segment.h"

/* A bit for each row of one segment. Where this is NULL, no row is gone. */
typedef struct {
    uint32_t count;
    uint64_t bits[WP_SEGMENT_ROWS_MAX / 64];
} WpGoneRows;

static inline bool wp_row_is_gone(const WpGoneRows *gone, uint32_t row)
{
    return gone && row < WP_SEGMENT_ROWS_MAX && gone->bits[row / 64] >> row % 64 & 1;
}

/* How many are gone of the rows from `first` up to `end`, and of those in a list. */
uint32_t wp_gone_between(const WpGoneRows *gone, uint32_t first, uint32_t end);
uint32_t wp_gone_among(const WpGoneRows *gone, WpPostings list);

/* One segment with rows that are gone. */
typedef struct {
    WpSegmentId segment;
    bool is_shared;
    WpGoneRows *rows;
    uint64_t total; /* with those of the earlier segments */
} WpGoneSegment;

/* All of them, by rising id. It starts as {0}. */
typedef WP_VECTOR(WpGoneSegment) WpGone;

void wp_gone_clear(WpGone *gone);

/* To make a set, copy another, add rows or forget segments as often as needed, and then finish it. */
WpGone wp_gone_copy(const WpGone *gone);
void wp_gone_add(WpGone *gone, const WpSegment *segment, uint32_t row);
void wp_gone_forget_from(WpGone *gone, WpSegmentId first);
void wp_gone_finish(WpGone *gone);

const WpGoneRows *wp_gone_of(const WpGone *gone, WpSegmentId segment);

/* How many are gone in the segments from `first` through `last`. */
uint64_t wp_gone_count(const WpGone *gone, WpSegmentId first, WpSegmentId last);
