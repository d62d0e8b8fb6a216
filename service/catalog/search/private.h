/* What the steps of a search share. */
#pragma once
#include "catalog/search/request.h"
#include "model/search/kinds.h"
#include "model/search/name_fit.h"

/* Some words of the text that name a town, a district or another boundary. */
typedef struct {
    WpWordSet words;
    WpFound place;
    int64_t reach_mm; /* around its point, or 0 if it has an area */
} WpTown;

/* Some words of the text that can mean a category. */
typedef struct {
    WpWordSet words;
    WpCategory category;
} WpKindMention;

/* A text to look for among names, and what else its words can mean. The vectors start as {0}. */
typedef struct {
    const WpSearch *search;
    WpTyped typed;
    WP_VECTOR(WpTown) towns;
    WP_VECTOR(WpKindMention) kinds;
    WpBytes scratch;
    WpWorkMeter meter;
} WpReading;

/* reading.c: the phrase is some words of the search's text. */
WP_MUST_USE bool wp_reading_init(WpReading *reading, const WpSearch *search, const WpKindWords *kind_words,
                                 const WpPhrase *phrase, GError **error);
void wp_reading_clear(WpReading *reading);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReading, wp_reading_clear)

/* How surely a point lies in the town, from 0 to 1. */
float wp_town_holds(const WpTown *town, WpPoint point);

/* How well the text fits a value, or the best item of its ; list. */
WpNameFit wp_reading_fit(WpReading *reading, WpWordSet available, WpSpan value, bool with_slips);

/* row_fit.c: sets the row's `fit` and `by_address`, given how one of its tags fits, by seeing what accounts for the
 * other words. `weight` is that of the tag's key, or 0 for a street. False if the row does not fit. */
bool wp_fit_row(WpReading *reading, WpNameFit tag_fit, float weight, WpFound *found);

/* names.c: appends the rows whose names or addresses fit, the best first. A place may come several times. */
WP_MUST_USE bool wp_find_by_name(WpReading *reading, WpFounds *found, GError **error);
