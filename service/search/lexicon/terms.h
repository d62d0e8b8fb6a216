/* Finds the terms of a lexicon, and the names that they lead to. */
#pragma once
#include "search/lexicon/lexicon.h"

/* The terms from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} WpTermRange;

typedef WP_VECTOR(WpTermRange) WpTermRanges;

/* The terms that are or begin with the word, or with `whole` the names. The one that is the word comes first. */
WpTermRange wp_terms_find(const WpLexicon *lexicon, WpSpan word, bool whole, bool begun);

/* Appends the terms, or the names, that are within the allowed slips of the word, and within `most`. It never reads on
 * in a start that is too far off, so it visits a small share of the terms. */
void wp_terms_find_similar(const WpLexicon *lexicon, WpSpan word, bool whole, unsigned most, WpTermRanges *found,
                           WpWorkMeter *meter);

/* A name counts once for each of the terms that it has. */
uint64_t wp_terms_name_count(const WpLexicon *lexicon, WpTermRange terms);

/* Appends the first of those names, up to `most`. */
void wp_terms_list_names(const WpLexicon *lexicon, WpTermRange terms, size_t most, WpU32Vector *names);
