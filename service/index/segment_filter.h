/* A filter bound to one segment. It rules whole nodes of the tree in or out, and lists the matches in small ones. */
#pragma once
#include "index/segment.h"
#include "model/filter.h"

enum { WP_SIEVE_ROWS_MAX = WP_BLOCK_ROWS };

typedef struct {
    const WpSegment *segment;
    WpWorkMeter *meter;
    WpBytes lists;   /* WpPostings */
    WpBytes clauses; /* each a stretch of `lists`; a match is in some list of every clause */
    WpBytes grams;   /* uint32_t hashes that a match's block has */
    WpBytes checks;  /* the filters that postings do not settle */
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
