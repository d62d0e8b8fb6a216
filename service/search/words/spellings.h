/* The other ways to write a typed word: abbreviated or in full, as a number, and with or without umlauts. */
#pragma once
#include "search/words/vocabulary.h"

enum { WP_SPELLINGS_MAX = 24 };

/* One of them, folded. */
typedef struct {
    WpSpan text;
    bool is_loose; /* it may well be another word */
} WpSpelling;

/* It starts with the first two members set. */
typedef struct {
    GStringChunk *spelt; /* it holds the texts */
    WpSpan word;         /* folded */
    size_t count;
    WpSpelling items[WP_SPELLINGS_MAX];
} WpSpellingList;

/* `typed` is what the word was folded from. */
void wp_spellings_list(WpSpellingList *list, WpSpan typed, const WpVocabulary *vocabulary);
