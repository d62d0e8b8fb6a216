/* Reads the numbers of an address: the house, the unit and the postcode. */
#pragma once
#include "search/words/typed.h"

/* Those of the words that can begin a house number. */
WpWordSet wp_read_house_numbers(const WpTyped *text, WpWordSet words);

/* The words that can belong to the number that begins at `first`, as in "12 a" or "20-28". */
WpWordSet wp_read_house_number(const WpTyped *text, WpWordSet words, unsigned first);

/* Those that name a flat or a floor, as "Apt 4" and "#225" do. */
WpWordSet wp_read_units(const WpTyped *text, WpWordSet words);

/* The last stretch of the words that looks like a postcode, or none. */
WpWordSet wp_read_postcode(const WpTyped *text, WpWordSet words);

/* The words of such a postcode without the country's letters before it, as in FL-9490. */
static inline WpWordSet wp_postcode_without_country(const WpTyped *text, WpWordSet words)
{
    return words & ~wp_word_range(0, wp_first_word(words & text->numbers));
}

/* Whether those words are the postcode, or one of them is the start of the other. */
bool wp_postcode_fits(const WpTyped *text, WpWordSet words, WpSpan postcode);

/* How a stored house number fits a typed one. */
typedef struct {
    WpWordSet words; /* none if it does not */
    float loss;
    bool is_exact; /* otherwise only one of the two has a letter */
} WpNumberFit;

/* The stored one may be a list, a range or a double number. As many of the words are used as fit, from the first. */
WpNumberFit wp_house_number_fit(const WpTyped *text, WpWordSet words, const char *stored);
