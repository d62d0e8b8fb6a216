/* Reads a kind of place with its qualities, as in "vegan restaurant open now". */
#pragma once
#include "search/parse/time.h"

enum { WP_KIND_MEANINGS_MAX = 32 };

/* Tells whether the dataset has places of a category. */
typedef struct {
    bool (*has)(void *context, WpCategory category);
    void *context;
} WpCategoryTest;

/* How surely the words ask for a kind, and are no name. */
typedef enum {
    WP_KIND_NONE,
    WP_KIND_LOOSE, /* by a term, or by a prefix or a word with a typo */
    WP_KIND_MINOR, /* such as a bridge or a tree */
    WP_KIND_SURE
} WpKindStrength;

/* What some words ask for. */
typedef struct {
    WpKindStrength strength;
    WpWordSet kinds, qualities; /* a cuisine counts as a kind */
    WpWordSet cuisines;         /* those of the kinds that are cuisines */
    WpWordSet ignored, rest;    /* the idle words, and those that are not understood */
    WpWordSet unused;           /* those of the rest that name a second kind, as in "hotel bar" */
    unsigned phrases;           /* how many kinds and qualities there are */
    bool is_by_term;            /* nothing but a loose term of the presets gives the kind */
    bool is_prefix;             /* the last phrase is only a prefix */
    bool is_likely;             /* so much of it is typed that it is more likely than a name */
    bool ends_near;             /* the text ends with "near" or "nearby", or with the start of that */
    WpTypedTime time;
    size_t count;
    const WpMeaning *meanings[WP_KIND_MEANINGS_MAX];
} WpParsedKind;

/* The last word of the text may be a prefix. */
WpParsedKind wp_read_kind(const WpTyped *text, WpWordSet words, WpCategoryTest test);

/* Tries the rest as a kind with a typo. It takes a pass over the vocabulary. */
void wp_read_mistyped_kind(const WpTyped *text, WpCategoryTest test, WpParsedKind *parsed);

/* Whether "and", "or" or a comma stands between these words. */
bool wp_is_list(const WpTyped *text, WpWordSet words);

/* It is so in "pizza or cafe", but not in "pizza or sushi restaurant". */
bool wp_has_cuisine_as_alternative(const WpParsedKind *parsed, const WpTyped *text);

/* The parameter, as "name=value", that the vocabulary gives for a quality or a category, or NULL. */
const char *wp_own_filter(const WpTyped *text, const char *name);
