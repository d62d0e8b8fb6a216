/* What a phrase can mean apart from any dataset. */
#pragma once
#include "base/bytes.h"
#include "world/categories.h"

/* The part that a phrase can play in a text. The comments mostly say what the `value` of such a WpMeaning holds. The
 * order matters, since ranges of roles are tested. */
typedef enum {
    WP_ROLE_KIND,    /* none, since it has a category */
    WP_ROLE_QUALITY, /* the name of a filter */
    WP_ROLE_CUISINE, /* a value of that tag */
    WP_ROLE_OPEN,
    WP_ROLE_HOUR,  /* now, until, or a time such as 19:00 */
    WP_ROLE_DAY,   /* today, tomorrow, or 0 for Monday up to 6 */
    WP_ROLE_CLOCK, /* what it adds to the hour before it, as pm adds 12 */
    WP_ROLE_NOT,
    WP_ROLE_HERE,

    WP_ROLE_IDLE,
    WP_ROLE_FILLER, /* such as "the", which a name need not have */
    WP_ROLE_AND,
    WP_ROLE_OR,   /* those of the joining words that offer a choice */
    WP_ROLE_NEAR, /* "usual" for the word that a language mostly uses */
    WP_ROLE_IN,
    WP_ROLE_STREET, /* a type of street */
    WP_ROLE_HOUSE,  /* it comes before a house number */
    WP_ROLE_SUFFIX, /* it comes after one, and is part of it */
    WP_ROLE_UNIT,
    WP_ROLE_STATE,    /* a code such as US-MD */
    WP_ROLE_COUNTRY,  /* a code such as US */
    WP_ROLE_BRAND,    /* the brand's usual name */
    WP_ROLE_NUMBER,   /* its digits */
    WP_ROLE_SPELLING, /* another spelling, folded */
    WP_ROLE_TRAVEL,   /* a mode, as "on foot" gives it, or "transit" */
    WP_ROLE_MEANS,    /* a mode, but only beside a time, as "walk" gives it */
    WP_ROLE_MINUTES,  /* how many of them the unit has */
    WP_ROLE_DURATION, /* the minutes of a whole phrase, such as "half an hour" */
    WP_ROLE_METRES,   /* how many of them the unit has */
    WP_ROLE_CLOSING,  /* a time after it is on the clock, and is no journey */
    WP_ROLE_FROM,     /* it comes between a journey and its start */
    WP_ROLE_END
} WpRole;

/* How surely a phrase has a meaning. */
typedef enum {
    WP_BY_TERM = 1,   /* the presets' terms are loose: a bank has "safe" */
    WP_BY_MINOR_NAME, /* of a preset that is in no group, such as a door */
    WP_BY_ALIAS,
    WP_BY_NAME,
    WP_BY_VOCABULARY
} WpEvidence;

/* One thing that a phrase can mean. */
typedef struct {
    const char *key; /* the phrase's folded words, run together */
    const char *value;
    WpCategory category;
    uint8_t role, evidence;
    uint8_t word_count; /* of the phrase */
} WpMeaning;
typedef WP_VECTOR(const WpMeaning *) WpMeanings;
