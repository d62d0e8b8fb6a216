#include "model/phrase.h"
#include "base/fold.h"

bool wp_phrase_init_folded(WpPhrase *phrase, WpSpan folded)
{
    phrase->count = phrase->starts[0] = 0;
    for (size_t at = 0, size; at < folded.size; at += size + 1) {
        const char *space = memchr(folded.data + at, ' ', folded.size - at);
        const size_t start = phrase->starts[phrase->count];
        size = space ? (size_t)(space - folded.data) - at : folded.size - at;
        if (phrase->count == WP_PHRASE_WORDS_MAX || start + size > WP_PHRASE_BYTES_MAX) return false;
        memcpy(phrase->text + start, folded.data + at, size);
        phrase->starts[++phrase->count] = start + size;
    }
    return true;
}

bool wp_phrase_init(WpPhrase *phrase, WpSpan text, WpBytes *scratch)
{
    scratch->size = 0;
    wp_text_add_folded(scratch, text);
    return wp_phrase_init_folded(phrase, wp_bytes_span(scratch));
}

bool wp_phrase_parse_query(WpPhrase *phrase, const char *text, GError **error)
{
    g_auto(WpBytes) scratch = {0};
    if (g_utf8_strlen(text, -1) > WP_QUERY_CHARACTERS_MAX || !wp_phrase_init(phrase, wp_span_of_text(text), &scratch))
        return wp_fail(error, WP_ERROR_INVALID, "q: give at most %d characters and %d words", WP_QUERY_CHARACTERS_MAX,
                       WP_PHRASE_WORDS_MAX);
    return phrase->count || wp_fail(error, WP_ERROR_INVALID,
                                    "q: give at least one word, since spaces and punctuation are not searched for");
}

unsigned wp_phrase_size_of(const WpPhrase *phrase, WpWordSet words)
{
    unsigned size = 0;
    for (; words; words &= words - 1)
        size += wp_phrase_word(phrase, __builtin_ctz(words)).size;
    return size;
}
