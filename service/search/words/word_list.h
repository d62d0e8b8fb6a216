/* Reads the words of one language from the files that the program embeds. */
#pragma once
#include "search/words/meaning.h"

/* An ending that is typed, and the one that stands for it. */
typedef struct {
    const char *typed, *other;
} WpEnding;
typedef WP_VECTOR(WpEnding) WpEndings;

/* The words of one language. It lasts as long as the process. */
typedef struct {
    WP_VECTOR(WpMeaning) meanings; /* in the order of their keys */
    GHashTable *firsts;            /* the first meaning of each key */
    WpEndings inflections, compounds, ordinals;
    GHashTable *filters, *stems; /* texts by their names */
    GStringChunk *texts;
    bool has_noun_first;
} WpWordList;

/* The language "*" has the words that count in all, and the others need it as `common`. NULL if nothing is known of
 * the language. */
const WpWordList *wp_word_list_read(const char *language, const WpWordList *common);
