/* Goes through the entries that some words may name, from the best kind of fit down, for as long as one can matter. */
#pragma once
#include "search/rank/ranking.h"

/* The ways to look the words up. They run in this order, except that a name's prefix comes before the typos. */
enum {
    WP_PASS_WHOLE = 1,  /* run together, they are a whole name */
    WP_PASS_WORDS = 2,  /* each is some word of a name */
    WP_PASS_PREFIX = 4, /* the same, but a word may be a prefix */
    WP_PASS_TYPO = 8,
    WP_PASS_TWO_TYPOS = 16,
    WP_PASS_NAME_PREFIX = 32 /* run together, they are the prefix of a name */
};
enum { WP_PASSES_EXACT = WP_PASS_WHOLE | WP_PASS_WORDS | WP_PASS_PREFIX };

/* One way to read a text: these words are a name, and the others must be explained by what has that name. */
typedef struct WpNameQuery {
    const WpTask *task;
    WpRanking *ranking;
    WpWordSet words; /* all that are to be explained */
    WpWordSet core;  /* those that an entry must have */
    unsigned classes, passes;
    const WpBox *regions; /* if there are any, an entry must meet one */
    size_t region_count;
    float loss;     /* what `visit` takes from every fit, which lets the look-up stop sooner */
    unsigned tries; /* the most entries to look at, or 0 for no limit */
    /* `allowed` is for wp_name_fit. */
    void (*visit)(struct WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed);
    void *context;
} WpNameQuery;

void wp_name_query_run(WpNameQuery *query);

/* The same, but first within the smallest area that the other words name. However many places have the name, the one in
 * that town is then found, and the rest are not read. */
void wp_name_query_run_by_area(WpNameQuery *query);
