/* A filter bound to one segment. It rules whole nodes of the tree in or out, and lists the matches in small ones. */
#pragma once
#include "index/filter_plan.h"

enum { WP_LISTED_ROWS_MAX = WP_BLOCK_ROWS };

/* A plan's terms, as one segment's posting lists. Those lie in the plan. */
typedef struct {
    const WpFilterPlan *plan;
    const WpSegment *segment;
    const WpGoneRows *gone;
    uint32_t first_clause; /* among the plan's bound ones */
} WpSegmentFilter;

/* What is known of the matches in a tree node without reading its rows. */
typedef struct {
    uint32_t at_most; /* matches */
    bool exact;       /* there are just so many, if those that are gone are counted */
    bool listable;    /* wp_segment_filter_list is now cheaper than going down */
    int clause;       /* the one with the fewest rows here, or -1 */
} WpMatchEstimate;

WpSegmentFilter wp_segment_filter_bind(WpFilterPlan *plan, const WpSegment *segment);

WpMatchEstimate wp_segment_filter_estimate(const WpSegmentFilter *segment_filter, WpTreeNode node);

/* How many of an exact estimate's matches are gone. */
uint32_t wp_segment_filter_count_gone(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate);

/* The matching rows of a listable node, rising. */
uint32_t wp_segment_filter_list(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate,
                                uint32_t rows[WP_LISTED_ROWS_MAX]);
