/* The reasons to doubt an answer, and the confidence that each leaves. */
#pragma once
#include <stdint.h>

/* The gravest come first. */
typedef enum {
    WP_DOUBT_COUNTRY = 1 << 0,    /* the text names another country */
    WP_DOUBT_TOWN = 1 << 1,       /* the text names another town */
    WP_DOUBT_MOST_WORDS = 1 << 2, /* most of the text is not explained */
    WP_DOUBT_SOME_WORDS = 1 << 3, /* some of it is not */
    WP_DOUBT_NO_HOUSE = 1 << 4,   /* the street was found, but not the number */
    WP_DOUBT_AREA = 1 << 5,       /* one area disagrees, and another agrees or is unknown */
    WP_DOUBT_OTHER_KIND = 1 << 6, /* the text names a kind, and this is only named after one */
    WP_DOUBT_PREFIX = 1 << 7,
    WP_DOUBT_RIVAL = 1 << 8,   /* something elsewhere fits as well */
    WP_DOUBT_PART = 1 << 9,    /* the name has more words that matter */
    WP_DOUBT_NUMBER = 1 << 10, /* the house number is interpolated, or has another letter */
    WP_DOUBT_TYPO = 1 << 11,
    WP_DOUBT_POSTCODE = 1 << 12,
    WP_DOUBT_SLIGHT = 1 << 13,   /* a small part, such as a unit, could not be checked */
    WP_DOUBT_NAMESAKE = 1 << 14, /* it may be named after what was meant, as a stop is; this costs no confidence */
} WpDoubt;

enum {
    WP_DOUBTS_GRAVE = WP_DOUBT_COUNTRY | WP_DOUBT_TOWN | WP_DOUBT_MOST_WORDS,
    /* With none of these, the answer accounts for all of the text. */
    WP_DOUBTS_INCOMPLETE = WP_DOUBTS_GRAVE | WP_DOUBT_SOME_WORDS | WP_DOUBT_NO_HOUSE | WP_DOUBT_AREA,
    /* With none of these, it is what was meant, or the street of that. */
    WP_DOUBTS_OF_A_MISS = WP_DOUBTS_INCOMPLETE & ~WP_DOUBT_NO_HOUSE,
    WP_DOUBTS_OF_THE_NAME = WP_DOUBT_OTHER_KIND | WP_DOUBT_PREFIX | WP_DOUBT_PART | WP_DOUBT_TYPO,
    WP_DOUBTS_UNSURE = WP_DOUBTS_INCOMPLETE | WP_DOUBTS_OF_THE_NAME,
};

/* In hundredths. The gravest doubt decides. */
static inline uint8_t wp_confidence(unsigned doubts)
{
    static const struct {
        unsigned doubts;
        uint8_t confidence;
    } steps[] = {{WP_DOUBT_COUNTRY, 10},
                 {WP_DOUBT_TOWN, 25},
                 {WP_DOUBT_MOST_WORDS, 35},
                 {WP_DOUBT_SOME_WORDS, 55},
                 {WP_DOUBT_NO_HOUSE | WP_DOUBT_AREA | WP_DOUBT_OTHER_KIND | WP_DOUBT_PREFIX, 60},
                 {WP_DOUBT_RIVAL, 65},
                 {WP_DOUBT_PART | WP_DOUBT_NUMBER, 70},
                 {WP_DOUBT_TYPO | WP_DOUBT_POSTCODE, 75},
                 {WP_DOUBT_SLIGHT, 85}};
    for (unsigned i = 0; i < sizeof steps / sizeof *steps; i++)
        if (doubts & steps[i].doubts) return steps[i].confidence;
    return 95;
}
