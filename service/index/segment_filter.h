/* A filter bound to one segment. It rules whole nodes of the tree in or out, and lists the matches in small ones. */
#pragma once
#include "index/segment.h"
#include "model/filter.h"

enum { WP_SIEVE_ROWS_MAX = WP_BLOCK_ROWS };

/* A range of a WpSieve's posting lists that stands for one filter. */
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
} WpSieve;

/* What is known of a node without looking at its rows. */
typedef struct {
    uint32_t at_most; /* matches */
    bool exact;       /* there are just so many */
    bool listable;    /* wp_sieve_list is now cheaper than going down */
    int clause;       /* the one with the fewest rows here, or -1 */
} WpLook;

/* `all` is an AND. The sieve borrows it, and charges its work to the meter. */
void wp_sieve_init(WpSieve *sieve, const WpSegment *segment, const WpFilter *all, WpWorkMeter *meter);
void wp_sieve_clear(WpSieve *sieve);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSieve, wp_sieve_clear)

WpLook wp_sieve_look(const WpSieve *sieve, WpNode node);

/* The matching rows of a listable node, rising. */
uint32_t wp_sieve_list(const WpSieve *sieve, WpNode node, WpLook look, uint32_t rows[WP_SIEVE_ROWS_MAX]);
