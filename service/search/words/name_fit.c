#include "search/words/name_fit.h"
#include "search/words/typos.h"

/* What each of these takes from a fit. */
#define RESPELLED 0.01F /* split, run together or abbreviated */
#define LOOSELY_SPELT 0.04F
#define DISORDERED 0.012F
#define UNCOVERED 0.01F    /* if none of the name were typed */
#define EARLY_PREFIX 0.04F /* a word before the last */
#define PER_TYPO (1 - WP_FIT_OF_A_TYPO)

/* The state of pairing typed words with a name's. */
typedef struct {
    const WpTyped *text;
    const WpPhrase *query, *name;
    WpWordSet query_left, name_left;
    unsigned allowed, typos;
    float loss;
    bool is_prefix;
    size_t covered; /* bytes of the name */
    uint8_t partner[WP_PHRASE_WORDS_MAX];
} Matcher;

static bool pair_up(Matcher *self, WpWordSet typed, WpWordSet name, float loss, size_t covered)
{
    self->query_left &= ~typed;
    self->name_left &= ~name;
    self->loss = MAX(self->loss, loss);
    self->covered += covered;
    WP_FOR_EACH_WORD (word, typed)
        self->partner[word] = wp_first_word(name);
    return true;
}

static bool splits_number(const WpPhrase *phrase, unsigned next_word)
{
    const char *at = phrase->text + phrase->starts[next_word];
    return g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[0]);
}

/* What spelling the typed word so takes from a fit, or a negative number if it is not spelt so. */
static float loss_of_spelling(const WpTyped *text, unsigned word, WpSpan other)
{
    const WpSpellings spellings = wp_typed_spellings(text, word);
    WP_FOR_EACH (spelling, &spellings)
        if (wp_span_equal(spelling->text, other)) return spelling->is_loose ? LOOSELY_SPELT : RESPELLED;
    return -1;
}

/* Reads on from a word of each, over the ends of words, until both end together. With `as_prefix`, it is enough that a
 * typed word ends. */
static bool pair_runs(Matcher *self, unsigned word, unsigned other, bool as_prefix)
{
    const WpPhrase *query = self->query, *name = self->name;
    unsigned query_end = word + 1, name_end = other + 1, best_query_end = 0, best_name_end = 0;
    for (;;) {
        const WpSpan a = wp_phrase_span(query, word, query_end), b = wp_phrase_span(name, other, name_end);
        const size_t before_last = a.size - wp_phrase_word(query, query_end - 1).size;
        const bool starts_alike = memcmp(a.data, b.data, MIN(a.size, b.size)) == 0;
        /* The last word may be abbreviated, as in "Haupt Str". */
        if ((starts_alike && a.size == b.size) ||
            (b.size > before_last && memcmp(a.data, b.data, before_last) == 0 &&
             loss_of_spelling(self->text, query_end - 1, wp_span_after(b, before_last)) > 0))
            return pair_up(self, wp_word_range(word, query_end), wp_word_range(other, name_end), RESPELLED, b.size);
        if (!starts_alike) break;
        if (a.size < b.size) {
            best_query_end = query_end;
            best_name_end = name_end;
            if (!(self->query_left >> query_end & 1) || splits_number(query, query_end)) break;
            query_end++;
        } else {
            if (!(self->name_left >> name_end & 1) || splits_number(name, name_end)) break;
            name_end++;
        }
    }
    const bool is_last = best_query_end == query->count;
    if (!as_prefix || !best_query_end ||
        (!is_last && (!(self->allowed & WP_ALLOW_PREFIXES) || self->text->numbers >> (best_query_end - 1) & 1)))
        return false;
    self->is_prefix = true;
    return pair_up(self, wp_word_range(word, best_query_end), wp_word_range(other, best_name_end),
                   is_last ? 0 : EARLY_PREFIX, wp_phrase_span(query, word, best_query_end).size);
}

/* The ways to pair words, from the surest. */
typedef enum { SAME, OTHER_SPELLING, PREFIX, MISTYPED, PAIRING_END } Pairing;

static bool try_pair(Matcher *self, unsigned word, unsigned other, Pairing pairing)
{
    const WpSpan a = wp_phrase_word(self->query, word), b = wp_phrase_word(self->name, other);
    if (pairing == SAME) return wp_span_equal(a, b) && pair_up(self, 1U << word, 1U << other, 0, b.size);
    if (pairing == MISTYPED) {
        const int typos = self->text->numbers >> word & 1 ? -1 : wp_typos_between(a, b);
        self->typos += MAX(typos, 0);
        return typos > 0 && pair_up(self, 1U << word, 1U << other, 0, b.size);
    }
    const float loss = pairing == OTHER_SPELLING ? loss_of_spelling(self->text, word, b) : -1;
    if (loss > 0) return pair_up(self, 1U << word, 1U << other, loss, b.size);
    return *a.data == *b.data && pair_runs(self, word, other, pairing == PREFIX);
}

/* A word of a script without spaces can lie anywhere inside the name. */
static void pair_inside_name(Matcher *self)
{
    const WpSpan whole = wp_phrase_whole(self->name);
    WP_FOR_EACH_WORD (word, self->query_left & self->text->unspaced) {
        const WpSpan typed = wp_phrase_word(self->query, word);
        if (!memmem(whole.data, whole.size, typed.data, typed.size)) continue;
        self->is_prefix = true;
        pair_up(self, 1U << word, 1, DISORDERED, typed.size);
    }
}

static WpNameFit conclude(const Matcher *self, WpWordSet available)
{
    WpNameFit fit = {.words = available & ~self->query_left,
                     .missing = self->name_left,
                     .in_order = !(self->name_left & 1),
                     .is_prefix = self->is_prefix,
                     .has_typo = self->typos};
    if (!fit.words) return fit;
    const float coverage = MIN(1, (float)self->covered / (float)wp_phrase_whole(self->name).size);
    unsigned last = 0;
    WP_FOR_EACH_WORD (word, fit.words) {
        fit.in_order &= self->partner[word] >= last;
        last = self->partner[word];
    }
    const float most =
        fit.is_prefix || (fit.missing && wp_phrase_whole(self->query).size < WP_SHORT_TEXT && !self->loss)
            ? WP_FIT_OF_A_PREFIX
        : fit.missing ? WP_FIT_OF_A_PART
                      : 1;
    fit.score = most - PER_TYPO * (float)self->typos - self->loss - UNCOVERED * (1 - coverage) -
                (fit.in_order ? 0 : DISORDERED);
    return fit;
}

WpNameFit wp_name_fit(const WpTyped *text, WpWordSet available, const WpPhrase *name, unsigned allowed)
{
    Matcher self = {.text = text,
                    .query = &text->phrase,
                    .name = name,
                    .allowed = allowed,
                    .query_left = available,
                    .name_left = wp_word_range(0, name->count)};
    for (Pairing pairing = SAME; pairing < (allowed & WP_ALLOW_TYPOS ? PAIRING_END : MISTYPED) && self.name_left;
         pairing++)
        WP_FOR_EACH_WORD (word, self.query_left)
            WP_FOR_EACH_WORD (other, self.query_left >> word & 1 ? self.name_left : 0)
                if (try_pair(&self, word, other, pairing)) break;
    pair_inside_name(&self);
    const WpNameFit fit = conclude(&self, available);
    if (!(allowed & WP_ALLOW_TYPOS) || !available || (fit.words == available && fit.score >= WP_FIT_OF_A_TYPO))
        return fit;

    /* Taken as a whole, a name is long enough for a typo in a short word, or in a space. */
    const int typos = available & text->numbers & ~fit.words
                          ? -1
                          : wp_typos_between(wp_typed_span(text, available), wp_phrase_whole(name));
    const WpNameFit as_whole = {.words = available,
                                .score = 1 - RESPELLED - PER_TYPO * (float)typos,

                                .in_order = true,
                                .has_typo = typos > 0};
    return typos >= 0 && (fit.words != available || as_whole.score > fit.score) ? as_whole : fit;
}
