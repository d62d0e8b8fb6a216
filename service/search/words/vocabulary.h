/* Looks phrases up in the words of a request's languages. Any thread may call. */
#pragma once
#include "base/deadline.h"
#include "search/words/word_list.h"

enum { WP_WORD_LISTS_MAX = 7 };

/* The lists for one request. The first is for all languages, and the second is English. */
typedef struct {
    const WpWordList *items[WP_WORD_LISTS_MAX];
    size_t count;
} WpVocabulary;

/* Opens those, and the ones of the languages, which are separated by spaces. The first use of each blocks. */
WP_MUST_USE bool wp_vocabulary_open(WpVocabulary *vocabulary, const char *languages, const WpDeadline *deadline,
                                    GError **error);

/* Appends what the words, run together, can mean. Kinds, qualities and times may be inflected. */
void wp_vocabulary_find(const WpVocabulary *vocabulary, WpSpan words, WpMeanings *meanings);

/* Appends the meanings of the phrases that begin so. It leaves out the parts of addresses. */
void wp_vocabulary_complete(const WpVocabulary *vocabulary, WpSpan start, WpEvidence least, WpMeanings *meanings);

/* Whether the letters make an ordinal of the digits before them, as "nd" does. */
bool wp_vocabulary_has_ordinal(const WpVocabulary *vocabulary, WpSpan ending);
