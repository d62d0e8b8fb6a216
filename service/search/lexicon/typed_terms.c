#include "search/lexicon/typed_terms.h"
#include "search/lexicon/spelling.h"
#include "search/words/row_names.h"

enum { NAME_WORDS_MAX = 8, MERGED_MAX = 2048 };

static void add_terms(const WpTypedTerms *self, WpSpan word, bool whole, bool as_prefix, WpWordTerms *found)
{
    self->meter->steps += 8;
    wp_word_terms_find(found, self->lexicon, word, whole, as_prefix);
}

static void add_similar(const WpTypedTerms *self, WpSpan word, bool whole, WpTermMatch match, WpWordTerms *found)
{
    for (const WpLexicon *each = self->lexicon; each; each = each->next) {
        WP_AUTO_VECTOR WpTermRanges similar = {0};
        wp_terms_find_similar(each, word, whole, match == WP_TERMS_ONE_TYPO ? 1 : 2, &similar, self->meter);
        WP_FOR_EACH (range, &similar)
            wp_word_terms_add(found, self->lexicon, each, *range, (WpSpan){0});
    }
}

/* The list for the first two letters takes the place of very many short ones. The signature then tests the third. */
static void add_completions(const WpTypedTerms *self, WpSpan typed, WpWordTerms *found)
{
    found->is_short = typed.size < WP_TRANSLATION_PREFIX_MIN;
    for (const WpLexicon *each = self->lexicon; each; each = each->next) {
        const WpTermRange terms = wp_terms_find(each, typed, false, true),
                          start = wp_terms_entry_count(each, terms) > MERGED_MAX ? wp_terms_find_prefix(each, typed)
                                                                                 : (WpTermRange){0};
        const bool has_start = start.first < start.end && (terms.end - terms.first > 1) &&
                               g_utf8_strlen(typed.data, (gssize)typed.size) <= 3;
        wp_word_terms_add(found, self->lexicon, each, has_start ? start : terms, typed);
        found->is_short |= has_start;
    }
}

WpWordTerms *wp_typed_terms_of(WpTypedTerms *terms, unsigned word, WpTermMatch match)
{
    const WpTyped *text = terms->text;
    if (!terms->of[match]) terms->of[match] = g_new0(WpWordTerms, text->phrase.count);
    WpWordTerms *found = &terms->of[match][word];
    if (terms->known[match] >> word & 1) return found;
    terms->known[match] |= 1U << word;
    const WpSpan typed = wp_typed_word(text, word);
    if (match == WP_TERMS_PREFIX) {
        add_completions(terms, typed, found);
        return found;
    }
    add_terms(terms, typed, false, text->unspaced >> word & 1, found);
    const WpSpellings spellings = wp_typed_spellings(text, word);
    WP_FOR_EACH (spelling, &spellings)
        add_terms(terms, spelling->text, false, false, found);
    if (match != WP_TERMS_SPELT && !(text->numbers >> word & 1)) add_similar(terms, typed, false, match, found);
    return found;
}

void wp_typed_terms_whole(const WpTypedTerms *terms, WpWordSet words, WpTermMatch match, WpWordTerms *found)
{
    const WpSpan typed = wp_typed_span(terms->text, words);
    if (match > WP_TERMS_PREFIX) {
        add_similar(terms, typed, true, match, found);
        return;
    }
    add_terms(terms, typed, true, match == WP_TERMS_PREFIX, found);
    /* An abbreviation is mostly the last word. Any other is found among the single words. */
    const unsigned last = wp_end_word(words) - 1;
    const size_t before = typed.size - wp_typed_word(terms->text, last).size;
    const WpSpellings spellings = match == WP_TERMS_SPELT ? wp_typed_spellings(terms->text, last) : (WpSpellings){0};
    char room[WP_TERM_BYTES_MAX];
    WP_FOR_EACH (spelling, &spellings) {
        if (before + spelling->text.size > sizeof room) continue;
        memcpy(mempcpy(room, typed.data, before), spelling->text.data, spelling->text.size);
        add_terms(terms, (WpSpan){room, before + spelling->text.size}, true, false, found);
    }
}

/* The areas come first among the entries, and so in each term's list. */
static bool names_an_area(const WpLexicon *lexicon, const WpWordTerms *terms)
{
    WP_FOR_EACH (range, &terms->ranges) {
        const WpEntry *first = wp_terms_first_entry(lexicon, *range);
        if (first && first->class == WP_CLASS_AREA) return true;
    }
    return terms->next && names_an_area(lexicon->next, terms->next);
}

static bool has_name(const WpLexicon *lexicon, WpSpan name, bool as_prefix)
{
    const WpTermRange terms = wp_terms_find(lexicon, name, true, as_prefix);
    return terms.first < terms.end || (lexicon->next && has_name(lexicon->next, name, as_prefix));
}

static int longest_first(const void *left, const void *right)
{
    const WpWordSet a = ((const WpNameMention *)left)->words, b = ((const WpNameMention *)right)->words;
    return wp_word_count(a) != wp_word_count(b) ? (int)wp_word_count(b) - (int)wp_word_count(a) : (a > b) - (a < b);
}

WpNameMentions *wp_typed_terms_names(WpTypedTerms *terms)
{
    const WpTyped *text = terms->text;
    for (unsigned first = 0; !terms->has_names && first < text->phrase.count; first++)
        for (unsigned end = first + 1; end <= MIN(wp_end_word(wp_typed_part(text, first)), first + NAME_WORDS_MAX);
             end++) {
            WpNameMention mention = {.words = wp_word_range(first, end)};
            if (mention.words & ~(text->roles[WP_ROLE_FILLER] | text->numbers))
                wp_typed_terms_whole(terms, mention.words, WP_TERMS_SPELT, &mention.terms);
            mention.is_area = names_an_area(terms->lexicon, &mention.terms);
            terms->areas |= mention.is_area ? mention.words : 0;
            if (mention.terms.count) wp_vector_push(&terms->names, mention);
            if (!has_name(terms->lexicon, wp_typed_span(text, mention.words), true)) break;
        }
    if (!terms->has_names) wp_vector_sort(&terms->names, longest_first);
    terms->has_names = true;
    return &terms->names;
}

void wp_typed_terms_clear(WpTypedTerms *terms)
{
    for (WpTermMatch match = 0; match < WP_TERMS_END; match++) {
        WP_FOR_EACH_WORD (word, terms->known[match])
            wp_word_terms_clear(&terms->of[match][word]);
        g_free(terms->of[match]);
    }
    WP_FOR_EACH (mention, &terms->names)
        wp_word_terms_clear(&mention->terms);
    wp_vector_clear(&terms->names);
}

size_t wp_measure_known_name(const void *lexicon, WpSpan folded)
{
    size_t longest = 0, letters = 0;
    for (WpSpan rest = folded; rest.size;) {
        wp_letter_take(&rest);
        const WpSpan start = {folded.data, folded.size - rest.size};
        if (!has_name(lexicon, start, true)) break;
        if (++letters > 1 && has_name(lexicon, start, false)) longest = start.size;
    }
    return longest;
}
