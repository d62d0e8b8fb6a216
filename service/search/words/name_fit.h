/* How well typed words fit a name. */
#pragma once
#include "search/words/typed.h"

/* The most that a name can fit if it has words that were not typed, if a word is only begun, or if one has a slip. */
#define WP_FIT_OF_A_PART 0.9F
#define WP_FIT_OF_A_START 0.88F
#define WP_FIT_OF_A_SLIP 0.84F

/* A text of fewer bytes is as likely the start of a word as the whole of one. */
enum { WP_SHORT_TEXT = 4 };

/* Which words a name accounts for, and how well. */
typedef struct {
    WpWordSet words;
    WpWordSet missing; /* the name's own words that were not typed */
    float score;       /* from 0 to 1, for those words */
    bool in_order;     /* they follow each other as in the name, from its start */
    bool is_begun, has_slip;
} WpNameFit;

/* What a name may be forgiven. The last word of the text may always be only begun. */
enum { WP_ALLOW_STARTS = 1, WP_ALLOW_SLIPS = 2 };

/* Only the `available` words are used. They may be abbreviated, run together, split or in any order. */
WpNameFit wp_name_fit(const WpTyped *text, WpWordSet available, const WpPhrase *name, unsigned allowed);

/* Whether all of the name was typed, and rightly. */
static inline bool wp_name_fit_is_whole(WpNameFit fit)
{
    return fit.words && !fit.missing && !fit.is_begun && !fit.has_slip;
}
