/* Counts the slips between two spellings. A slip is a letter that is dropped, added, wrong or swapped with the next. */
#pragma once
#include "base/bytes.h"

enum { WP_SLIP_LETTERS_MAX = 48, WP_SLIPS_MAX = 2 };

/* A typed word, and its table of distances to the letters of another word so far. A walk through sorted words reuses
 * the rows for the start that a word shares with the one before. */
typedef struct {
    unsigned count, most; /* its letters, and the slips that are looked for */
    uint32_t letters[WP_SLIP_LETTERS_MAX], other[WP_SLIP_LETTERS_MAX + WP_SLIPS_MAX + 1];
    uint8_t rows[WP_SLIP_LETTERS_MAX + WP_SLIPS_MAX + 2][WP_SLIP_LETTERS_MAX + 2];
    uint8_t least[WP_SLIP_LETTERS_MAX + WP_SLIPS_MAX + 2]; /* of each row */
} WpSlipTable;

/* How many slips are forgiven where the longer of the two has so many letters. */
static inline unsigned wp_slips_allowed(unsigned letters)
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

/* False for a word in which no slip is forgiven: a number, or one that is too short or too long. */
bool wp_slip_table_init(WpSlipTable *table, WpSpan typed, unsigned most);

/* Sets the other word's letter at this position. False if no word that begins so can be near enough, and then the next
 * position must not be set. */
bool wp_slip_table_step(WpSlipTable *table, unsigned position, uint32_t letter);

/* The slips to the other word, which ends after so many letters, or -1 if they are not forgiven. */
int wp_slip_table_result(const WpSlipTable *table, unsigned letters);

/* The same for two whole words. */
int wp_slips_between(WpSpan typed, WpSpan other);
