/* What the steps of a search share. */
#pragma once
#include "model/importance.h"
#include "search/kinds.h"
#include "search/lexicon/terms.h"
#include "search/name_fit.h"
#include "search/request.h"

/* Some words of the text that name a town, a district or another boundary. */
typedef struct {
    WpWordSet words;
    WpFound place;
    int64_t reach_mm; /* around its point, or 0 if it has an area */
    WpCircle circle;  /* around all of it */
} WpTown;

/* Some words of the text that can mean a category. */
typedef struct {
    WpWordSet words;
    WpCategory category;
} WpKindMention;

/* A text to look for among names, and what else its words can mean. The vectors start as {0}. */
typedef struct {
    const WpSearch *search;
    const WpLexicon *lexicon;
    WpCircle origin; /* if the search has one */
    WpTyped typed;
    /* For each word, the bits of a context that let it be another name or an address, and those that let it be a kind.
     */
    WpContext as_word[WP_PHRASE_WORDS_MAX], as_kind[WP_PHRASE_WORDS_MAX];
    WpWordSet town_words;
    WP_VECTOR(WpTown) towns;
    WP_VECTOR(WpKindMention) kinds;
    WpBytes scratch;
    WpWorkMeter meter;
} WpReading;

/* reading.c: the phrase is some words of the search's text. */
WP_MUST_USE bool wp_reading_init(WpReading *reading, const WpSearch *search, const WpLexicon *lexicon,
                                 const WpKindWords *kind_words, const WpPhrase *phrase, GError **error);
void wp_reading_clear(WpReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReading, wp_reading_clear)

/* How surely a point lies in the town, from 0 to 1. */
float wp_town_holds(const WpTown *town, WpPoint point);

/* How well the text fits a value, or the best item of its ; list. */
WpNameFit wp_reading_fit(WpReading *reading, WpWordSet available, WpSpan value, bool with_slips);

/* The same for one name that is folded already. */
WpNameFit wp_reading_fit_folded(WpReading *reading, WpWordSet available, WpSpan folded, bool with_slips);

/* row_fit.c: sets the row's `fit` and `by_address`, given how the value of one of its tags fits, by seeing what
 * accounts for the other words. `weight` is that of the tag's key, or 0 for a street. False if the row does not fit. */
bool wp_fit_row(WpReading *reading, WpSpan value, WpNameFit tag_fit, float weight, WpFound *found);

/* The most that any row with this context can fit, by the same rules. Of the towns, only `town_words` may hold it. */
float wp_fit_bound(const WpReading *reading, WpNameFit tag_fit, float weight, WpContext context, bool may_be_street,
                   WpWordSet town_words);

/* What a distance takes from a score: the same for each tenfold. */
static inline float wp_distance_cost(float distance_m, float renown_m)
{
    return 0.6F * (float)(M_LN2 / M_LN10) * log2f(1 + distance_m / renown_m);
}

/* The most that notability and nearness can give a row of this use. */
static inline float wp_use_bonus(const WpReading *reading, const WpNameUse *use)
{
    const float notability = (float)use->notability * WP_NOTABILITY_STEP;
    if (!reading->search->origin) return notability;
    return notability -
           wp_distance_cost((float)WP_EARTH_RADIUS_M * wp_circle_gap(&reading->origin, &use->circle),
                            WP_RENOWN_OF_A_SHOP_M * (use->renown ? exp2f((float)use->renown * WP_RENOWN_STEP) : 1));
}

/* The rows that fit a text by their names or addresses. It starts with the first two members set. */
typedef struct {
    uint32_t wanted; /* the search may stop once it is sure of the best so many */
    bool only_towns;
    WpFounds rows;  /* the best first; a place may come several times */
    float frontier; /* no row that was passed over scores more, and it is -INFINITY if none was */
} WpNamed;

static inline void wp_named_clear(WpNamed *named)
{
    wp_vector_clear(&named->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpNamed, wp_named_clear)

/* No more rows than this are kept, so it is no use to want more. */
enum { WP_NAMED_MAX = 400 };

/* names.c: replaces the rows. */
WP_MUST_USE bool wp_find_by_name(WpReading *reading, WpNamed *named, GError **error);

/* How to choose the names that are worth weighing. */
typedef struct {
    WpWordSet pivots; /* the words of which a name must have the rarest */
    bool needs_all_pivots;
    unsigned slips;
    bool is_cut; /* set once there were too many */
} WpNameChoice;

/* candidates.c */
WpNameChoice wp_name_choice_of(const WpReading *reading);

/* Replaces the names. Each comes once. */
void wp_choose_names(WpReading *reading, WpNameChoice *choice, WpU32Vector *names);
