/* A name or a query as folded words. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_PHRASE_WORDS_MAX = 24, WP_PHRASE_BYTES_MAX = 800, WP_QUERY_CHARACTERS_MAX = 200 };

/* A bit for each of some words of a phrase. */
typedef uint32_t WpWordSet;

/* The words lie in `text` with nothing between them, so any run of them is also their run-together spelling. */
typedef struct {
    unsigned count;
    uint16_t starts[WP_PHRASE_WORDS_MAX + 1];
    char text[WP_PHRASE_BYTES_MAX];
} WpPhrase;

/* Folds clean text, in `scratch`. False if words had to be left out. */
bool wp_phrase_init(WpPhrase *phrase, WpSpan text, WpBytes *scratch);

/* The same for text that is folded already. */
bool wp_phrase_init_folded(WpPhrase *phrase, WpSpan folded);

/* The same for the `q` parameter. It refuses a text with no word, or one that is over a limit. */
WP_MUST_USE bool wp_phrase_parse_query(WpPhrase *phrase, const char *text, GError **error);

/* The words from `first` up to `end`, run together. */
static inline WpSpan wp_phrase_span(const WpPhrase *phrase, unsigned first, unsigned end)
{
    return (WpSpan){phrase->text + phrase->starts[first], phrase->starts[end] - phrase->starts[first]};
}

static inline WpSpan wp_phrase_word(const WpPhrase *phrase, unsigned word)
{
    return wp_phrase_span(phrase, word, word + 1);
}

static inline WpSpan wp_phrase_whole(const WpPhrase *phrase)
{
    return wp_phrase_span(phrase, 0, phrase->count);
}

static inline WpWordSet wp_word_range(unsigned first, unsigned end)
{
    return (1U << end) - (1U << first);
}

/* The bytes that those words have together. */
unsigned wp_phrase_size_of(const WpPhrase *phrase, WpWordSet words);
