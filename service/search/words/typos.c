#include "search/words/typos.h"

unsigned wp_typos_possible(WpSpan typed)
{
    bool is_number = true;
    unsigned letters = 0;
    for (; typed.size; letters++) {
        is_number &= g_ascii_isdigit(*typed.data);
        wp_letter_take(&typed);
    }
    return is_number || letters > WP_TYPO_LETTERS_MAX ? 0 : wp_typos_allowed(letters + 1);
}

static unsigned count_letters(WpSpan text)
{
    unsigned letters = 0;
    for (size_t i = 0; i < text.size; i++)
        letters += (text.data[i] & 0xc0) != 0x80;
    return letters;
}

/* With at most two typos, it is quickest to try each kind at the first letter that differs. */
static bool is_within(WpSpan a, WpSpan b, unsigned typos)
{
    WpSpan after_a = a, after_b = b;
    uint32_t first_a = 0, first_b = 0;
    while (first_a == first_b) {
        a = after_a;
        b = after_b;
        if (!a.size || !b.size) return count_letters(a) + count_letters(b) <= typos;
        first_a = wp_letter_take(&after_a);
        first_b = wp_letter_take(&after_b);
    }
    if (!typos--) return false;
    if (is_within(after_a, after_b, typos) || is_within(after_a, b, typos) || is_within(a, after_b, typos)) return true;
    return after_a.size && after_b.size && wp_letter_take(&after_a) == first_b && wp_letter_take(&after_b) == first_a &&
           is_within(after_a, after_b, typos);
}

int wp_typos_between(WpSpan typed, WpSpan other)
{
    const unsigned possible = wp_typos_possible(typed),
                   most = MIN(possible, wp_typos_allowed(MAX(count_letters(typed), count_letters(other))));
    for (unsigned typos = 0; possible && typos <= most; typos++)
        if (is_within(typed, other, typos)) return (int)typos;
    return -1;
}
