/* Counts the typos between two spellings. A typo is a letter that is dropped, added, wrong or swapped with the next. */
#pragma once
#include "base/bytes.h"

enum { WP_TYPO_LETTERS_MAX = 48, WP_TYPOS_MAX = 2 };

/* How many typos are forgiven where the longer of the two has so many letters. */
static inline unsigned wp_typos_allowed(unsigned letters)
{
    return (letters >= 5) + (letters >= 9);
}

/* Takes one character from the front of a text that is not empty, as a number that only tells it from others. */
static inline uint32_t wp_letter_take(WpSpan *text)
{
    uint32_t letter = 0;
    do {
        letter = letter << 8 | (uint8_t)*text->data;
        *text = wp_span_after(*text, 1);
    } while (text->size && (*text->data & 0xc0) == 0x80);
    return letter;
}

/* The most typos that a typed word may have. A number has none, nor has a word that is too short or too long. */
unsigned wp_typos_possible(WpSpan typed);

/* The typos between the two, or -1 if they are not forgiven. */
int wp_typos_between(WpSpan typed, WpSpan other);
