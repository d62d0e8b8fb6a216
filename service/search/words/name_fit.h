/* How well typed words fit a name. */
#pragma once
#include "search/words/typed.h"

/* The highest fit if the name has words that were not typed, if a word is only a prefix, or if one has a typo. */
#define WP_FIT_OF_A_PART 0.9F
#define WP_FIT_OF_A_PREFIX 0.88F
#define WP_FIT_OF_A_TYPO 0.84F

/* A text of fewer bytes is as likely the start of a word as the whole of one. */
enum { WP_SHORT_TEXT = 4 };

/* Which words a name accounts for, and how well. */
typedef struct {
    WpWordSet words;
    WpWordSet missing; /* the name's own words that were not typed */
    float score;       /* from 0 to 1, for those words */
    bool in_order;     /* they follow each other as in the name, from its start */
    bool is_prefix, has_typo;
} WpNameFit;

/* The flags of `allowed`. The last word of the text may always be a prefix, and the first flag lets any word be one. */
enum { WP_ALLOW_PREFIXES = 1, WP_ALLOW_TYPOS = 2 };

/* Only the `available` words are used. They may be abbreviated, run together, split or in any order. */
WpNameFit wp_name_fit(const WpTyped *text, WpWordSet available, const WpPhrase *name, unsigned allowed);

/* Whether all of the name was typed, and rightly. */
static inline bool wp_name_fit_is_whole(WpNameFit fit)
{
    return fit.words && !fit.missing && !fit.is_prefix && !fit.has_typo;
}
