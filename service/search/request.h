/* What a search asks, and the rows that it finds. */
#pragma once
#include "index/cached_file.h"
#include "index/index.h"
#include "model/address.h"
#include "model/phrase.h"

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
    WpIndex *const *indexes; /* of one version, by layer */
    WpCachedFile *lexicon;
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
