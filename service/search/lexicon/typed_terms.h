/* The terms of a lexicon that the words of a text can be. Each is looked up once, when it is first needed. */
#pragma once
#include "search/lexicon/lookup.h"
#include "search/words/typed.h"

/* How a term can differ from the typed word. The first allows only its other spellings. */
typedef enum { WP_TERMS_SPELT, WP_TERMS_PREFIX, WP_TERMS_ONE_TYPO, WP_TERMS_TWO_TYPOS, WP_TERMS_END } WpTermMatch;

/* Some words that are the whole of a name. */
typedef struct {
    WpWordSet words;
    bool is_area; /* some area has it */
    WpWordTerms terms;
} WpNameMention;
typedef WP_VECTOR(WpNameMention) WpNameMentions;

/* It starts with the first three members set, and borrows them. */
typedef struct {
    const WpLexicon *lexicon;
    const WpTyped *text;
    WpWorkMeter *meter;
    WpWordTerms *of[WP_TERMS_END]; /* by word */
    WpWordSet known[WP_TERMS_END];
    bool has_names;
    WpNameMentions names;
    WpWordSet areas; /* the words of those that are areas */
} WpTypedTerms;

WpWordTerms *wp_typed_terms_of(WpTypedTerms *terms, unsigned word, WpTermMatch match);

/* Adds the names that the words are, run together. */
void wp_typed_terms_whole(const WpTypedTerms *terms, WpWordSet words, WpTermMatch match, WpWordTerms *found);

/* Every stretch of words that is a name, the longest first. It also sets `areas`. */
WpNameMentions *wp_typed_terms_names(WpTypedTerms *terms);

/* The words that lie in the name of some area. */
static inline WpWordSet wp_typed_terms_areas(WpTypedTerms *terms)
{
    wp_typed_terms_names(terms);
    return terms->areas;
}

void wp_typed_terms_clear(WpTypedTerms *terms);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpTypedTerms, wp_typed_terms_clear)

/* A WpNameMeasure, whose context is a WpLexicon. */
size_t wp_measure_known_name(const void *lexicon, WpSpan folded);
