/* Kinds of place in plain words, from the names and the terms of the presets. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "model/phrase.h"
#include "world/categories.h"

/* How surely some words mean a category. */
typedef enum {
    WP_KIND_BY_TERM = 1, /* the presets' terms are loose: a bank has "safe" */
    WP_KIND_BY_ALIAS,
    WP_KIND_BY_NAME, /* or by the value of its tag */
} WpKindEvidence;

/* One thing that some words can mean. */
typedef struct {
    WpCategory category;
    WpKindEvidence evidence;
} WpKindMeaning;

typedef WP_VECTOR(WpKindMeaning) WpKindMeanings;

/* The dictionaries for one request: English, a language, and its regional form. They last as long as the process. */
typedef struct {
    GHashTable *dictionaries[3];
} WpKindWords;

/* `language` passes wp_is_language, or is NULL. One that has no translation adds nothing. The first use of each blocks.
 */
WP_MUST_USE bool wp_kind_words_open(WpKindWords *words, const char *language, const WpDeadline *deadline,
                                    GError **error);

/* Appends what the words from `first` up to `end` can mean, in the singular or the plural. */
void wp_kind_words_find(const WpKindWords *words, const WpPhrase *phrase, unsigned first, unsigned end,
                        WpKindMeanings *meanings);
