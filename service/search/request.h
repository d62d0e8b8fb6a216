/* What a search asks, and what it answers. */
#pragma once
#include "index/datasets.h"
#include "model/address.h"
#include "model/parameters.h"
#include "model/phrase.h"
#include "model/travel.h"

enum { WP_SEARCH_LIMIT_MAX = 50 };

/* An answer with less confidence is likely wrong. */
enum { WP_CONFIDENCE_OF_A_GUESS = 50 };

/* What sort of thing an answer is. */
typedef enum {
    WP_MATCH_PLACE,
    WP_MATCH_HOUSE,
    WP_MATCH_INTERPOLATED,
    WP_MATCH_CROSSING,
    WP_MATCH_STREET,
    WP_MATCH_POSTCODE,
    WP_MATCH_AREA,
    WP_MATCH_POSITION
} WpMatchLevel;

/* Whether an answer of this level is a row of the dataset. */
static inline bool wp_match_is_stored(WpMatchLevel level)
{
    return level == WP_MATCH_PLACE || level == WP_MATCH_HOUSE || level == WP_MATCH_STREET || level == WP_MATCH_AREA;
}

/* One answer. It borrows from the version, and from the WpSearchAnswer that holds it. */
typedef struct {
    WpHit hit; /* of its key, only the distance is set, and that is negative if there is nothing to measure from */
    WpLayer layer;
    WpPoint point;
    WpPostalAddress address;
    WpMatchLevel level;
    uint8_t confidence; /* in hundredths */
    /* The rest serves the ranking. */
    WpHit other;  /* the second street of a crossing, or the second house of an interpolation */
    WpBox extent; /* for a street, that of all its ways */
    float fit;    /* how well the text fits, up to 1 */
    float score;  /* which adds how notable and how near it is */
    float notability;
    unsigned doubts; /* the WpDoubt bits */
    bool is_located, is_minor;
    bool is_of_kind;                                /* the text says what kind of place it is */
    bool in_order;                                  /* the name begins with the typed words */
    WpWordSet name, ignored, parts[WP_ADDRESS_END]; /* what the typed words were taken for */
} WpFound;

typedef WP_VECTOR(WpFound) WpFounds;

static inline WpFound wp_found_of(const WpBatch *batch, uint32_t row, WpLayer layer, WpMatchLevel level)
{
    return (WpFound){.hit = {.batch = batch, .row = row},
                     .layer = layer,
                     .level = level,
                     .point = batch->points[row],
                     .extent = wp_batch_row_box(batch, row),
                     .fit = 1};
}

/* What a text can be. Each allows less than the one before it. */
typedef enum {
    WP_FORM_OF_ANYTHING,
    WP_FORM_OF_ONE_PLACE, /* a name or an address, but no kind */
    WP_FORM_OF_AN_ADDRESS,
    WP_FORM_OF_AN_AREA
} WpSearchForm;

/* What is asked. It borrows everything. */
typedef struct WpSearch {
    const WpDatasets *datasets;
    const char *text, *language; /* the language may be NULL */
    WpSearchForm form;
    const WpFilter *filter; /* an AND that each answer passes */
    unsigned layers;        /* a bit for each WpLayer to look in */
    const WpOrigin *origin; /* or NULL */
    int64_t radius_mm;      /* from the origin, or from the place after "near"; 0 for any */
    WpTimeParameters time;  /* for a text that asks what is open */
    uint32_t limit;
    /* A last test of an answer, which has its address by then; or NULL. */
    bool (*accept)(const struct WpSearch *search, const WpFound *found);
    /* Finds the places of a kind that are nearest to `origin` in place of the index; or NULL. */
    bool (*find_nearest)(const struct WpSearch *search, const WpQuery *query, WpHits *hits, GError **error);
    const void *context;
    bool looks_for_travel; /* a text that says how somebody travels gets no answer but that */
    const WpDeadline *deadline;
} WpSearch;

/* The answers, and what was read from the text. It starts as {0}. */
typedef struct {
    WpFounds found;          /* the best first */
    WpCategories categories; /* if the text was a kind of place */
    WpParameters filter;     /* the parameters of /near that give that kind, with its qualities and its area */
    WpLocalTime time;        /* if the text asked what is open */
    WpFound anchor;          /* the place after "near" or "in"; its confidence is 0 if there was none */
    bool is_inside;          /* whether that was "in" */
    WpPostalAddress address; /* the parts of an address, as they were typed */
    WpTypedTravel travel;    /* as wp_cut_travel gives it */
    char *without_travel;    /* what is then left of the text to be asked, or NULL */
    char *what;              /* the text without the words that `filter`, `anchor` and `here` stand for, or NULL */
    WpSpan here;             /* words such as "near me", if there are any */
    WpWordSet anchor_words, time_words, ignored_words;
    WP_VECTOR(WpSpan) ignored;        /* the `ignored_words`, as they were typed */
    WP_VECTOR(WpBatchBuilder *) made; /* they hold the answers that are no stored rows */
} WpSearchAnswer;

/* It leaves the answer as {0}. */
void wp_search_answer_clear(WpSearchAnswer *answer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpSearchAnswer, wp_search_answer_clear)
