#include "search/words/name_fit.h"
#include "search/words/slips.h"

/* What each of these takes from a fit. */
#define RESPELLED 0.01F /* split, run together or abbreviated */
#define LOOSELY_SPELT 0.04F
#define DISORDERED 0.012F
#define UNCOVERED 0.01F   /* if none of the name were typed */
#define BEGUN_EARLY 0.04F /* a word before the last */
#define PER_SLIP (1 - WP_FIT_OF_A_SLIP)

/* The state of pairing typed words with a name's. */
typedef struct {
    const WpTyped *text;
    const WpPhrase *query, *name;
    WpWordSet query_left, name_left;
    unsigned allowed, slips;
    float loss;
    bool is_begun;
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

/* Reads on from a word of each, over the ends of words, until both end together. With `begun`, it is enough that a
 * typed word ends. */
static bool pair_runs(Matcher *self, unsigned word, unsigned other, bool begun)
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
    if (!begun || !best_query_end ||
        (!is_last && (!(self->allowed & WP_ALLOW_STARTS) || self->text->numbers >> (best_query_end - 1) & 1)))
        return false;
    self->is_begun = true;
    return pair_up(self, wp_word_range(word, best_query_end), wp_word_range(other, best_name_end),
                   is_last ? 0 : BEGUN_EARLY, wp_phrase_span(query, word, best_query_end).size);
}

/* The ways to pair words, from the surest. */
typedef enum { SAME, RESPELLING, BEGINNING, SLIPPING, WAYS_END } Way;

static bool try_pair(Matcher *self, unsigned word, unsigned other, Way way)
{
    const WpSpan a = wp_phrase_word(self->query, word), b = wp_phrase_word(self->name, other);
    if (way == SAME) return wp_span_equal(a, b) && pair_up(self, 1U << word, 1U << other, 0, b.size);
    if (way == SLIPPING) {
        const int slips = self->text->numbers >> word & 1 ? -1 : wp_slips_between(a, b);
        self->slips += MAX(slips, 0);
        return slips > 0 && pair_up(self, 1U << word, 1U << other, 0, b.size);
    }
    const float loss = way == RESPELLING ? loss_of_spelling(self->text, word, b) : -1;
    if (loss > 0) return pair_up(self, 1U << word, 1U << other, loss, b.size);
    return *a.data == *b.data && pair_runs(self, word, other, way == BEGINNING);
}

/* A word of a script without spaces can lie anywhere inside the name. */
static void pair_inside_name(Matcher *self)
{
    const WpSpan whole = wp_phrase_whole(self->name);
    WP_FOR_EACH_WORD (word, self->query_left & self->text->unspaced) {
        const WpSpan typed = wp_phrase_word(self->query, word);
        if (!memmem(whole.data, whole.size, typed.data, typed.size)) continue;
        self->is_begun = true;
        pair_up(self, 1U << word, 1, DISORDERED, typed.size);
    }
}

static WpNameFit conclude(const Matcher *self, WpWordSet available)
{
    WpNameFit fit = {.words = available & ~self->query_left,
                     .missing = self->name_left,
                     .in_order = !(self->name_left & 1),
                     .is_begun = self->is_begun,
                     .has_slip = self->slips};
    if (!fit.words) return fit;
    const float coverage = MIN(1, (float)self->covered / (float)wp_phrase_whole(self->name).size);
    unsigned last = 0;
    WP_FOR_EACH_WORD (word, fit.words) {
        fit.in_order &= self->partner[word] >= last;
        last = self->partner[word];
    }
    const float most = fit.is_begun || (fit.missing && wp_phrase_whole(self->query).size < WP_SHORT_TEXT && !self->loss)
                           ? WP_FIT_OF_A_START
                       : fit.missing ? WP_FIT_OF_A_PART
                                     : 1;
    fit.score = most - PER_SLIP * (float)self->slips - self->loss - UNCOVERED * (1 - coverage) -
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
    for (Way way = SAME; way < (allowed & WP_ALLOW_SLIPS ? WAYS_END : SLIPPING) && self.name_left; way++)
        WP_FOR_EACH_WORD (word, self.query_left)
            WP_FOR_EACH_WORD (other, self.query_left >> word & 1 ? self.name_left : 0)
                if (try_pair(&self, word, other, way)) break;
    pair_inside_name(&self);
    const WpNameFit fit = conclude(&self, available);
    if (!(allowed & WP_ALLOW_SLIPS) || !available || (fit.words == available && fit.score >= WP_FIT_OF_A_SLIP))
        return fit;

    /* Taken as a whole, a name is long enough for a slip in a short word, or in a space. */
    const int slips = available & text->numbers & ~fit.words
                          ? -1
                          : wp_slips_between(wp_typed_span(text, available), wp_phrase_whole(name));
    const WpNameFit as_whole = {.words = available,
                                .score = 1 - RESPELLED - PER_SLIP * (float)slips,

                                .in_order = true,
                                .has_slip = slips > 0};
    return slips >= 0 && (fit.words != available || as_whole.score > fit.score) ? as_whole : fit;
}
