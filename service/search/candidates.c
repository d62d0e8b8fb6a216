/* Chooses the names that are worth weighing: those that have the text's rarest word, and those that are some of its
 * words run together. */
#include "search/private.h"

/* These bound the work of any text. Beyond FEW_NAMES, a name's context must allow every word. */
enum { NAMES_MAX = 12000, FEW_NAMES = 400, SIFTED_MAX = 200000, SLIP_WORDS_MAX = 6, CHEAPER_THAN_SIMILAR = 100 };

/* A word that may be a town, a kind or a number need not be in the name. If all may, any of them can be. */
WpNameChoice wp_name_choice_of(const WpReading *reading)
{
    const WpWordSet all = wp_word_range(0, reading->typed.phrase.count),
                    telling = all & ~reading->typed.numbers & ~reading->typed.fillers;
    WpNameChoice choice = {.pivots = telling & ~reading->town_words};
    WP_FOR_EACH (kind, &reading->kinds)
        choice.pivots &= ~kind->words;
    choice.needs_all_pivots = !choice.pivots && telling;
    if (!choice.pivots) choice.pivots = telling ? telling : all;
    return choice;
}

/* Appends the terms that the word can stand for, and returns how many names they have. */
static size_t expand_word(WpReading *reading, unsigned word, unsigned slips, WpTermRanges *terms)
{
    const WpTyped *typed = &reading->typed;
    const WpLexicon *lexicon = reading->lexicon;
    const WpSpan text = wp_phrase_word(&typed->phrase, word);
    const size_t before = terms->count;
    wp_vector_push(terms, wp_terms_find(lexicon, text, false, true));
    for (unsigned i = 0; wp_typed_spelling(typed, word, i).data; i++)
        wp_vector_push(terms, wp_terms_find(lexicon, wp_typed_spelling(typed, word, i), false, false));
    if (text.size > strlen("strasse") &&
        wp_span_starts_with(wp_span_after(text, text.size - strlen("strasse")), "strasse"))
        wp_vector_push(terms, wp_terms_find(lexicon, (WpSpan){text.data, text.size - strlen("asse")}, false, false));
    if (slips) wp_terms_find_similar(lexicon, text, false, slips, terms, &reading->meter);
    size_t count = 0;
    for (size_t i = before; i < terms->count; i++, reading->meter.steps += 8)
        count += wp_terms_name_count(lexicon, terms->items[i]);
    return count;
}

static void find_runs(WpReading *reading, WpWordSet pivots, unsigned slips, WpTermRanges *terms)
{
    const WpPhrase *phrase = &reading->typed.phrase;
    const WpLexicon *lexicon = reading->lexicon;
    for (unsigned size = phrase->count; size; size--)
        for (unsigned first = 0; first + size <= phrase->count; first++) {
            const bool is_at_an_end = !first || first + size == phrase->count;
            const WpSpan run = wp_phrase_span(phrase, first, first + size);
            if (is_at_an_end && wp_word_range(first, first + size) & pivots)
                wp_vector_push(terms, wp_terms_find(lexicon, run, true, false));
            if (size == 2) wp_vector_push(terms, wp_terms_find(lexicon, run, false, true));
        }
    if (slips) wp_terms_find_similar(lexicon, wp_phrase_whole(phrase), true, slips, terms, &reading->meter);
    wp_vector_push(terms, wp_terms_find(lexicon, wp_phrase_whole(phrase), true, true));
}

static void find_rarest(WpReading *reading, const WpNameChoice *choice, WpTermRanges *rarest)
{
    WP_AUTO_VECTOR WpTermRanges terms = {0};
    size_t fewest = SIZE_MAX, slipping = 0;
    for (WpWordSet pivots = choice->pivots; pivots; pivots &= pivots - 1) {
        terms.count = 0;
        const size_t count =
            expand_word(reading, __builtin_ctz(pivots), slipping++ < SLIP_WORDS_MAX ? choice->slips : 0, &terms);
        if (!count || (count >= fewest && !choice->needs_all_pivots)) continue;
        fewest = count;
        if (!choice->needs_all_pivots) rarest->count = 0;
        WP_FOR_EACH (range, &terms)
            wp_vector_push(rarest, *range);
    }
}

/* With one slip, one of any two words is right. So if the two rarest have few names between them, those hold every name
 * that fits, and no similar terms need be looked for. */
static bool find_two_rarest(WpReading *reading, const WpNameChoice *choice, WpTermRanges *terms)
{
    struct {
        size_t count;
        unsigned word;
    } rarest[2] = {{SIZE_MAX / 2}, {SIZE_MAX / 2}};
    if (choice->slips != 1 || choice->needs_all_pivots || __builtin_popcount(choice->pivots) < 2) return false;
    for (WpWordSet pivots = choice->pivots; pivots; pivots &= pivots - 1) {
        const size_t count = expand_word(reading, __builtin_ctz(pivots), 0, terms),
                     commoner = rarest[1].count > rarest[0].count;
        if (count >= rarest[commoner].count) continue;
        rarest[commoner].count = count;
        rarest[commoner].word = __builtin_ctz(pivots);
    }
    terms->count = 0;
    const size_t total = rarest[0].count + rarest[1].count;
    if (!total || total > CHEAPER_THAN_SIMILAR) return false;
    for (size_t i = 0; i < G_N_ELEMENTS(rarest); i++)
        expand_word(reading, rarest[i].word, 0, terms);
    return true;
}

/* A word with a slip may begin otherwise, so then one word is excused. */
static bool allows_every_word(const WpReading *reading, WpContext context, unsigned slips)
{
    const WpTyped *typed = &reading->typed;
    unsigned missing = 0;
    for (unsigned word = 0; word < typed->phrase.count; word++)
        missing += !((reading->town_words | typed->fillers | typed->numbers) >> word & 1) &&
                   !(context & (reading->as_word[word] | reading->as_kind[word]));
    return missing <= (slips > 0);
}

static void sift(WpReading *reading, unsigned slips, WpU32Vector *names, size_t first)
{
    enum { AHEAD = 8 };
    size_t kept = first;
    for (size_t i = first; i < names->count && kept <= NAMES_MAX; i++) {
        __builtin_prefetch(reading->lexicon->file->content +
                           (size_t)names->items[MIN(i + AHEAD, names->count - 1)] * WP_NAME_ALIGNMENT);
        const WpName *name = wp_lexicon_name(reading->lexicon, names->items[i]);
        if (!wp_work_spend(&reading->meter, 1, NULL)) break;
        if (name && allows_every_word(reading, name->context, slips)) names->items[kept++] = names->items[i];
    }
    names->count = kept;
}

static int rising(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

void wp_choose_names(WpReading *reading, WpNameChoice *choice, WpU32Vector *names)
{
    WP_AUTO_VECTOR WpTermRanges runs = {0}, words = {0};
    const bool has_all = find_two_rarest(reading, choice, &words);
    find_runs(reading, choice->pivots, has_all ? 0 : choice->slips, &runs);
    if (!has_all) find_rarest(reading, choice, &words);
    names->count = 0;
    WP_FOR_EACH (terms, &runs)
        wp_terms_list_names(reading->lexicon, *terms, NAMES_MAX - names->count, names);
    const size_t by_runs = names->count;
    WP_FOR_EACH (terms, &words)
        wp_terms_list_names(reading->lexicon, *terms, SIFTED_MAX - names->count, names);
    choice->is_cut |= names->count == SIFTED_MAX;
    if (names->count - by_runs > FEW_NAMES) sift(reading, choice->slips, names, by_runs);
    choice->is_cut |= names->count >= NAMES_MAX;
    wp_vector_sort(names, rising);
    size_t kept = 0;
    WP_FOR_EACH (name, names)
        if (!kept || *name != names->items[kept - 1]) names->items[kept++] = *name;
    names->count = kept;
}
