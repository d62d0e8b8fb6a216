/* Finds what a person means by some text: a name, an address, or a kind of place. */
#pragma once
#include "catalog/version.h"
#include "model/address.h"
#include "model/search/phrase.h"

enum { WP_SEARCH_LIMIT_MAX = 50 };

/* One row that answers a search. It borrows from the version. */
typedef struct {
    WpHit hit; /* of its key, only the distance is set, and that is negative if there is nothing to measure from */
    WpLayer layer;
    WpPostalAddress address;
    float fit;   /* how well the text fits, up to 1 */
    float score; /* which adds how notable and how near it is */
    bool by_address;
} WpFound;

typedef WP_VECTOR(WpFound) WpFounds;

/* What is asked. It borrows everything. */
typedef struct WpSearch {
    WpVersion *version;
    const char *text, *language; /* the language may be NULL */
    const WpFilter *filter;      /* an AND that each answer passes */
    unsigned layers;             /* a bit for each WpLayer to look in */
    const WpOrigin *origin;      /* or NULL */
    uint32_t limit;
    /* A last test of an answer, which has its address by then; or NULL. */
    bool (*accept)(const struct WpSearch *search, const WpFound *found);
    const void *context;
    const WpDeadline *deadline;
} WpSearch;

/* The answers, and what was read from the text. It starts as {0}. */
typedef struct {
    WpFounds found;          /* the best first */
    WpCategories categories; /* if the text was a kind of place */
    WpFound anchor;          /* the place after "near" or "in"; its hit has no batch if there was none */
    bool is_inside;          /* whether that was "in" */
} WpSearchAnswer;

/* Refuses a text as wp_phrase_parse_query does. */
WP_MUST_USE bool wp_search(const WpSearch *search, WpSearchAnswer *answer, GError **error);

void wp_search_answer_clear(WpSearchAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSearchAnswer, wp_search_answer_clear)

/* Appends the first rows that are other places than those already there, with their addresses and distances, until the
 * search's limit is reached. */
WP_MUST_USE bool wp_search_add_distinct(const WpSearch *search, const WpFounds *rows, WpFounds *answers,
                                        GError **error);

/* The row's name in the language, which may be NULL, or else its own name or brand. NULL if it has none. */
const char *wp_found_name(const WpFound *found, const char *language);
