/* How well typed words fit a name. */
#pragma once
#include "model/phrase.h"

/* A query, with what is worked out about its words only once. */
typedef struct {
    WpPhrase phrase;
    uint8_t abbreviations[WP_PHRASE_WORDS_MAX]; /* for each word, the number of its group of spellings, or 0 */
    WpWordSet numbers, unspaced;                /* the words with a digit, and those of a script without spaces */
    WpWordSet fillers;                          /* such as "the", which a name need not have */
} WpTyped;

/* Which words a name accounts for, and how well. */
typedef struct {
    WpWordSet words;
    float quality;  /* 1 if those words are all exact */
    float coverage; /* the share of the name that they make up */
    bool in_order;  /* they follow each other as in the name, from its start */
} WpNameFit;

/* Fills in the rest from `phrase`. */
void wp_typed_init(WpTyped *typed);

/* Another spelling of a word that is or has a common abbreviation, by its number from 0. `data` is NULL after the last.
 */
WpSpan wp_typed_spelling(const WpTyped *typed, unsigned word, unsigned number);

/* Only the `available` words are used. They may be whole, begun, abbreviated, run together, split or in any order. */
WpNameFit wp_name_fit(const WpTyped *typed, WpWordSet available, const WpPhrase *name, bool with_slips);

/* From 0 to 1, for the words that the name accounts for. */
static inline float wp_name_fit_score(WpNameFit fit)
{
    return fit.quality * (0.68F + 0.3F * fit.coverage + (fit.in_order ? 0.02F : 0));
}
