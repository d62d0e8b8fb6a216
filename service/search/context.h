/* A context is a small sketch of what else is said of a place: a bit for how each word of its names and its address
 * begins, and one for each of its categories. A typed word whose bit is missing cannot be one of those. */
#pragma once
#include "world/categories.h"

typedef uint64_t WpContext;

/* Words that begin with a digit have a few bits to themselves, or the houses of one street would set them all. */
enum { WP_CONTEXT_NUMBER_BITS = 8 };

static inline WpContext wp_context_bit(uint32_t value, bool is_number)
{
    const uint64_t hash = (uint32_t)(value * 0x9e3779b1U);
    return (WpContext)1 << (is_number ? hash * WP_CONTEXT_NUMBER_BITS >> 32
                                      : WP_CONTEXT_NUMBER_BITS + (hash * (64 - WP_CONTEXT_NUMBER_BITS) >> 32));
}

static inline WpContext wp_context_of_start(char first, char second)
{
    return wp_context_bit((uint32_t)(uint8_t)first << 16 | (uint32_t)(uint8_t)second << 8, g_ascii_isdigit(first));
}

static inline WpContext wp_context_of_category(WpCategory category)
{
    return wp_context_bit(category, false);
}

/* The words of folded text. One that has a single byte is taken with the next, as it may be typed. */
static inline WpContext wp_context_of_text(WpSpan text)
{
    WpContext context = 0;
    for (size_t from = 0; from + 1 < text.size; from += 64) {
        /* A branch for each byte would be mispredicted at each word, so the starts are marked first. */
        uint64_t starts = !from || (uint8_t)text.data[from - 1] <= ' ';
        for (size_t i = 1; i < MIN(64, text.size - 1 - from); i++)
            starts |= (uint64_t)((uint8_t)text.data[from + i - 1] <= ' ') << i;
        for (; starts; starts &= starts - 1) {
            const size_t at = from + __builtin_ctzll(starts);
            context |= wp_context_of_start(text.data[at],
                                           text.data[at + 1 + (text.data[at + 1] == ' ' && at + 2 < text.size)]);
        }
    }
    return context;
}
