/* A query's filter as terms to look up. It is made once, and then bound to each segment that the query opens. */
#pragma once
#include "index/directory.h"
#include "index/index.h"
#include "model/filter.h"

/* A key, a pair with exactly a value, a pair as `tag=` matches it, or a category. */
typedef enum { WP_TERM_KEY, WP_TERM_VALUE, WP_TERM_TAG, WP_TERM_CATEGORY } WpTermType;

/* Something that segments have a posting list for. */
typedef struct {
    WpTermType type;
    uint32_t start, size; /* in the plan's text; for a category, `start` is its number */
    WpSegmentList segments;
} WpFilterTerm;

/* A range of terms, or of posting lists, that stands for one filter. */
typedef struct {
    uint32_t first, end;
    bool overlapping; /* a row may be in two of the lists */
} WpClause;

/* It starts as {0}. */
typedef struct {
    const WpIndex *index;
    WpWorkMeter *meter;
    WpBytes text;
    WP_VECTOR(WpFilterTerm) terms;
    WP_VECTOR(WpClause) clauses;        /* a match has some term of every clause */
    WpU32Vector grams;                  /* the hashes that the block of a match has */
    WP_VECTOR(const WpFilter *) checks; /* the filters that the postings do not decide */
    const char *text_sought;            /* the longest that the names must hold, or NULL */
    WpSegmentId directory_end;          /* the directory covers the segments with a lower id; 0 if there is none */
    /* Room for the segment filters. */
    WP_VECTOR(WpPostings) lists;
    WP_VECTOR(WpClause) bound_clauses;
} WpFilterPlan;

/* `all` is an AND. The plan borrows it, and charges its work to the meter. */
WP_MUST_USE bool wp_filter_plan_init(WpFilterPlan *plan, WpIndex *index, const WpFilter *all, WpWorkMeter *meter,
                                     GError **error);
void wp_filter_plan_clear(WpFilterPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpFilterPlan, wp_filter_plan_clear)

/* Whether the node's box or the directory shows that it has no match. */
bool wp_filter_plan_excludes(const WpFilterPlan *plan, const WpIndexNode *node);
