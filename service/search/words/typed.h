/* A typed text as words, with what each can mean and how else it can be spelt. */
#pragma once
#include "model/phrase.h"
#include "search/words/spellings.h"

/* Some words that follow each other, and one thing that they can mean. */
typedef struct {
    WpWordSet words;
    const WpMeaning *meaning;
} WpMention;

/* The spellings of one word. They belong to the text. */
typedef struct {
    const WpSpelling *items;
    size_t count;
} WpSpellings;

/* It starts as {0}, and borrows the vocabulary and what was typed. */
typedef struct {
    const WpVocabulary *vocabulary;
    const char *source;
    WpPhrase phrase;
    WpSpan typed[WP_PHRASE_WORDS_MAX]; /* what each word was folded from */
    WpWordSet all;
    WpWordSet numbers, unspaced; /* the words with a digit, and those of a script without spaces */
    /* What comes before a word. A joined one follows a hyphen or a slash with no space. */
    WpWordSet after_comma, after_hash, after_and, joined;
    WpWordSet roles[WP_ROLE_END]; /* the words that have each on their own */
    WP_VECTOR(WpMention) mentions;
    WP_VECTOR(WpSpelling) spellings;
    uint16_t spelling_starts[WP_PHRASE_WORDS_MAX + 1];
    uint64_t initials[4]; /* a bit for the first byte of each word and each spelling */
    GStringChunk *spelt;
} WpTyped;

/* Gives the size of a known name at the start of some text without spaces, or 0. */
typedef size_t (*WpNameMeasure)(const void *context, WpSpan folded);

/* Refuses a text as wp_phrase_parse_query does. Words without spaces are cut after each name that `measure` knows,
 * unless that is NULL. */
WP_MUST_USE bool wp_typed_read(WpTyped *text, const char *source, const WpVocabulary *vocabulary, WpNameMeasure measure,
                               const void *context, GError **error);
void wp_typed_clear(WpTyped *text);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpTyped, wp_typed_clear)

/* What was typed, without some words. `other` stands in the place of those of them that are `replaced`. */
char *wp_typed_replace(const WpTyped *text, WpWordSet words, WpWordSet replaced, const char *other);

static inline WpSpan wp_typed_word(const WpTyped *text, unsigned word)
{
    return wp_phrase_word(&text->phrase, word);
}

static inline WpSpellings wp_typed_spellings(const WpTyped *text, unsigned word)
{
    const unsigned count = text->spelling_starts[word + 1] - text->spelling_starts[word];
    return (WpSpellings){count ? text->spellings.items + text->spelling_starts[word] : NULL, count};
}

static inline unsigned wp_word_count(WpWordSet words)
{
    return __builtin_popcount(words);
}

/* The first of them as a set. */
static inline WpWordSet wp_first_of(WpWordSet words)
{
    return words & -words;
}

/* This and the next three take a set that is not empty. */
static inline unsigned wp_first_word(WpWordSet words)
{
    return __builtin_ctz(words);
}

/* One more than the number of the last word. */
static inline unsigned wp_end_word(WpWordSet words)
{
    return 32 - __builtin_clz(words);
}

/* The last of them as a set. */
static inline WpWordSet wp_last_of(WpWordSet words)
{
    return 1U << (wp_end_word(words) - 1);
}

/* The words, and all that lie between them. */
static inline WpWordSet wp_first_to_last(WpWordSet words)
{
    return wp_word_range(wp_first_word(words), wp_end_word(words));
}

#define WP_FOR_EACH_WORD(word, words)                                                                                  \
    for (WpWordSet word##_left = (words), (word); word##_left && ((word) = wp_first_word(word##_left), true);          \
         word##_left &= word##_left - 1)

/* All from the first of the words to the last, run together. */
static inline WpSpan wp_typed_span(const WpTyped *text, WpWordSet words)
{
    return wp_phrase_span(&text->phrase, wp_first_word(words), wp_end_word(words));
}

/* The same as it was typed. */
static inline WpSpan wp_typed_source(const WpTyped *text, WpWordSet words)
{
    const WpSpan first = text->typed[wp_first_word(words)], last = text->typed[wp_end_word(words) - 1];
    return (WpSpan){first.data, last.data + last.size - first.data};
}

static inline WpWordSet wp_typed_last(const WpTyped *text)
{
    return 1U << text->phrase.count >> 1;
}

/* Those of the words that only ask, such as "where is the". */
WpWordSet wp_typed_idle(const WpTyped *text, WpWordSet words);

/* The words between the commas on either side of this one. */
WpWordSet wp_typed_part(const WpTyped *text, unsigned word);

/* The words that lie in some mention with this role, which itself lies within `words`. */
WpWordSet wp_typed_covered(const WpTyped *text, WpRole role, WpWordSet words);
