/* The one tree that every filter parameter is parsed into. It is read-only once built. */
#pragma once
#include "base/deadline.h"
#include "geo/journey.h"
#include "geo/regions.h"
#include "model/batch.h"
#include "model/phrase.h"
#include "world/hours/hours.h"

/* The kinds of node in a filter's tree. */
typedef enum {
    WP_FILTER_AND,
    WP_FILTER_OR,
    WP_FILTER_NOT,
    /* These occur only directly under the topmost AND. */
    WP_FILTER_TAG,      /* has `key`; with `values`, one of them is the value or a trimmed item of its ; list */
    WP_FILTER_TEXT,     /* `search` contains `text`, which is one folded word */
    WP_FILTER_BOX,      /* lies in `extent`, or with `by_shape` meets it */
    WP_FILTER_WITHIN,   /* lies in `region` of `regions`; `extent` holds that */
    WP_FILTER_ALONG,    /* may lie beside `journey`; wp_hits_offer decides */
    WP_FILTER_UNLISTED, /* is in no earlier extract: it lies outside `extent`, or `is_listed` says no */
    WP_FILTER_CATEGORY, /* has one of `categories` */
    WP_FILTER_OPEN,     /* is open at `time`, by the tag `key` or a table's column for that */

    /* These test the `operand`, and all but the first are unknown where it is NULL. */
    WP_FILTER_IS_NULL,
    WP_FILTER_COMPARE, /* with the one of `values` or `numbers`, by `order` */
    WP_FILTER_IN,      /* `values` or `numbers` */
    WP_FILTER_LIKE,    /* `text`, in which a backslash makes the next character literal */
} WpFilterType;

/* What a comparison reads from a place. */
typedef enum { WP_OPERAND_TAG, WP_OPERAND_KIND, WP_OPERAND_CATEGORY, WP_OPERAND_LAT, WP_OPERAND_LON } WpFilterOperand;

/* What one test against a set of regions costs on a WpWorkMeter. */
enum { WP_REGION_TEST_STEPS = 64 };

/* The outcomes that a comparison accepts. */
enum { WP_LESS = 1, WP_EQUAL = 2, WP_GREATER = 4 };

/* One node of the tree. Its type says which members count. */
typedef struct WpFilter {
    WpFilterType type;
    struct WpFilter *children, *next;
    WpFilterOperand operand;
    bool lowered; /* the operand is put in lower case first */
    bool quoted;  /* the key was written in double quotes */
    unsigned order;
    char *key, *text;
    GStrv values;
    WP_VECTOR(double) numbers; /* where there are any, a tag that is not a plain decimal is NULL */
    GStrv decimals;            /* the same numbers exactly, as plain decimals, if the operand is a tag */
    WpExtent extent;
    WpRegions *regions;
    uint32_t region;
    const WpJourney *journey; /* the query's */
    bool (*is_listed)(void *list, const WpBatch *batch, uint32_t row);
    void *list;
    bool by_shape;
    WpCategories categories;
    WpLocalTime time; /* set by wp_query_set_time */
} WpFilter;

WpFilter *wp_filter_new(WpFilterType type);
/* A WP_FILTER_TAG with copies of the key and the values, which may be NULL. */
WpFilter *wp_filter_new_tag(const char *key, const char *const *values);
void wp_filter_free(WpFilter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpFilter, wp_filter_free)

/* It takes the child over. An AND within an AND, or an OR within an OR, is merged into it. */
void wp_filter_add(WpFilter *parent, WpFilter *child);

/* Adds a WP_FILTER_TEXT for each word. */
void wp_filter_add_words(WpFilter *all, const WpPhrase *phrase);

/* The definition of what a filter means. Engines may take any short cut that agrees with it. The answer
 * means nothing if the meter has run out. */
bool wp_filter_matches(const WpFilter *filter, const WpBatch *batch, uint32_t row, WpWorkMeter *meter);

/* Whether it is `within` an OSM object, whose id is `text`, and wp_version_bind_query has yet to find that. */
static inline bool wp_filter_is_unbound(const WpFilter *filter)
{
    return filter->type == WP_FILTER_WITHIN && !filter->regions;
}

/* Whether the filter tests only where a place is. */
bool wp_filter_is_spatial(const WpFilter *filter);

/* How much of the box a spatial filter holds. It may give WP_COVERAGE_SOME when unsure. */
WpCoverage wp_filter_cover(const WpFilter *filter, WpBox box);

/* Whether some spatial filter in the AND leaves out all of the box. */
bool wp_filter_excludes(const WpFilter *all, WpBox box);
