/* Finds the terms of a lexicon, and the entries that they lead to. */
#pragma once
#include "search/lexicon/lexicon.h"

/* The terms from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} WpTermRange;

typedef WP_VECTOR(WpTermRange) WpTermRanges;

/* The terms that are or begin with the word, or with `whole` the names. The one that is the word comes first. */
WpTermRange wp_terms_find(const WpLexicon *lexicon, WpSpan word, bool whole, bool as_prefix);

/* The term for the first two letters of the word, which has the entries of all words that begin so. */
WpTermRange wp_terms_find_prefix(const WpLexicon *lexicon, WpSpan word);

/* Appends the terms, or the names, that are within the allowed typos of the word, and within `most`. Of two typos, at
 * most one may lie in the first three letters. */
void wp_terms_find_similar(const WpLexicon *lexicon, WpSpan word, bool whole, unsigned most, WpTermRanges *found,
                           WpWorkMeter *meter);

/* An entry counts once for each of the terms that it has. */
uint32_t wp_terms_entry_count(const WpLexicon *lexicon, WpTermRange terms);

/* Those entries. Each term's are rising. */
typedef struct {
    const WpEntryId *items;
    size_t count;
} WpEntryIds;
WpEntryIds wp_terms_entries(const WpLexicon *lexicon, WpTermRange terms);

/* The first of those that changes have not taken away, or NULL. After a thousand, it takes the next as it is. */
const WpEntry *wp_terms_first_entry(const WpLexicon *lexicon, WpTermRange terms);
