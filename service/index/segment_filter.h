/* A filter bound to one segment. It rules whole nodes of the tree in or out, and lists the matches in small ones. */
#pragma once
#include "index/segment.h"
#include "model/filter.h"

enum { WP_LISTED_ROWS_MAX = WP_BLOCK_ROWS };

/* A range of a WpSegmentFilter's posting lists that stands for one filter. */
typedef struct {
    uint32_t first, end;
    bool overlapping; /* a row may be in two of the lists */
} WpClause;

/* A query's filter, translated into one segment's posting lists. */
typedef struct {
    const WpSegment *segment;
    WpWorkMeter *meter;
    WP_VECTOR(WpPostings) lists;
    WP_VECTOR(WpClause) clauses;        /* a match is in some list of every clause */
    WpU32Vector grams;                  /* the hashes that the block of a match has */
    WP_VECTOR(const WpFilter *) checks; /* the filters that the postings do not decide */
} WpSegmentFilter;

/* What is known of the matches in a tree node without reading its rows. */
typedef struct {
    uint32_t at_most; /* matches */
    bool exact;       /* there are just so many */
    bool listable;    /* wp_segment_filter_list is now cheaper than going down */
    int clause;       /* the one with the fewest rows here, or -1 */
} WpMatchEstimate;

/* `all` is an AND. The segment filter borrows it, and charges its work to the meter. */
void wp_segment_filter_init(WpSegmentFilter *segment_filter, const WpSegment *segment, const WpFilter *all,
                            WpWorkMeter *meter);
void wp_segment_filter_clear(WpSegmentFilter *segment_filter);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSegmentFilter, wp_segment_filter_clear)

WpMatchEstimate wp_segment_filter_estimate(const WpSegmentFilter *segment_filter, WpTreeNode node);

/* The matching rows of a listable node, rising. */
uint32_t wp_segment_filter_list(const WpSegmentFilter *segment_filter, WpTreeNode node, WpMatchEstimate estimate,
                                uint32_t rows[WP_LISTED_ROWS_MAX]);
