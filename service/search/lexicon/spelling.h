/* How a word or a whole name is written as a term of the lexicon, both when it is stored and when it is looked up. */
#pragma once
#include "base/fold.h"
#include "search/lexicon/format.h"
#include "search/words/typos.h"

/* A term is cut to this many bytes, or to so many characters of a script without spaces. */
enum { WP_TERM_BYTES_MAX = 96, WP_TERM_ROOM = WP_TERM_BYTES_MAX + 1, WP_UNSPACED_LETTERS_MAX = 3 };

/* Writes the term into `room`. */
static inline WpSpan wp_term_spell(WpSpan word, bool whole, char room[WP_TERM_ROOM])
{
    if (!whole && word.size && wp_is_unspaced(word.data)) {
        WpSpan rest = word;
        for (int letters = 0; letters < WP_UNSPACED_LETTERS_MAX && rest.size; letters++)
            wp_letter_take(&rest);
        word.size -= rest.size;
    }
    word.size = MIN(word.size, WP_TERM_BYTES_MAX);
    room[0] = WP_WHOLE_NAME_MARK;
    memcpy(room + whole, word.data, word.size);
    return (WpSpan){room, word.size + whole};
}

static inline uint64_t wp_term_head(WpSpan text)
{
    if (text.size >= sizeof(uint64_t)) return GUINT64_FROM_BE(wp_load_u64(text.data));
    uint64_t head = 0;
    for (size_t i = 0; i < text.size; i++)
        head |= (uint64_t)(uint8_t)text.data[i] << (56 - 8 * i);
    return head;
}

/* The bits that a name has if one of its words begins with this text. */
static inline WpSignature wp_signature_of_prefix(WpSpan prefix)
{
    WpSignature bits = 0;
    uint32_t hash = 0;
    for (int letters = 1; letters <= 3 && prefix.size; letters++) {
        const uint32_t letter = wp_letter_take(&prefix);
        hash = (hash + letter) * 0x9e3779b1U;
        bits |= letters == 1 ? (WpSignature)1 << letter % 32 : letters == 3 ? (WpSignature)1 << (32 + (hash >> 27)) : 0;
    }
    return bits;
}

/* Writes the term for the first two letters into `room`. It is empty for a shorter word, or one of a script with very
 * many letters. */
static inline WpSpan wp_term_of_prefix(WpSpan word, char room[WP_TERM_ROOM])
{
    WpSpan rest = word;
    room[0] = WP_PREFIX_MARK;
    if (word.size >= 2 && (uint8_t)(word.data[0] | word.data[1]) < 0x80) {
        memcpy(room + 1, word.data, 2);
        return (WpSpan){room, 3};
    }
    for (int letters = 0; letters < 2; letters++) {
        if (!rest.size || (uint8_t)*rest.data >= 0xe0) return (WpSpan){0};
        wp_letter_take(&rest);
    }
    const size_t size = MIN(word.size - rest.size, WP_TERM_BYTES_MAX);
    memcpy(room + 1, word.data, size);
    return (WpSpan){room, size + 1};
}
