#include "search/name_fit.h"
#include "base/fold.h"
#include "base/text.h"
#include "search/slips.h"

#define RESPELLED 0.97F /* split, run together or abbreviated */
#define BEGUN_LAST 0.9F /* the word that is still being typed */
#define BEGUN 0.82F
#define INSIDE 0.85F
#define PER_SLIP 0.14F

#define FILLERS "the a an of and at in on de del la le el les los du des da do di der die das und am im an y e et"

/* Each group's words stand for each other. */
static const char *const abbreviations[] = {"",
                                            "st street saint sankt str strasse sant",
                                            "ave av avenue avenida avda avinguda",
                                            "rd road",
                                            "blvd bd boulevard",
                                            "dr drive doctor doktor",
                                            "ln lane",
                                            "ct court",
                                            "pl place platz plaza placa",
                                            "sq square",
                                            "hwy highway",
                                            "pkwy parkway",
                                            "ter terrace",
                                            "mt mount",
                                            "ft fort",
                                            "ste sainte",
                                            "sta santa",
                                            "cra kr carrera",
                                            "cl cll calle",
                                            "ctra carretera",
                                            "n north",
                                            "s south",
                                            "e east",
                                            "w west",
                                            "ул улица",
                                            "пр просп проспект",
                                            "пер переулок",
                                            "пл площадь",
                                            "ш шоссе"};

void wp_typed_init(WpTyped *typed)
{
    const WpPhrase *phrase = &typed->phrase;
    typed->numbers = typed->unspaced = typed->fillers = 0;
    for (unsigned word = 0; word < phrase->count; word++) {
        const WpSpan text = wp_phrase_word(phrase, word);
        typed->abbreviations[word] = 0;
        for (size_t group = 1; group < G_N_ELEMENTS(abbreviations); group++)
            if (wp_phrase_word_is(phrase, word, abbreviations[group])) typed->abbreviations[word] = group;
        for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char(at)) {
            typed->numbers |= (WpWordSet)g_ascii_isdigit(*at) << word;
            typed->unspaced |= (WpWordSet)wp_is_unspaced(at) << word;
        }
        typed->fillers |= (WpWordSet)wp_phrase_word_is(phrase, word, FILLERS) << word;
    }
}

WpSpan wp_typed_spelling(const WpTyped *typed, unsigned word, unsigned number)
{
    WpSpan list = wp_span_of_text(abbreviations[typed->abbreviations[word]]), item;
    for (unsigned i = 0; i <= number; i++)
        if (!list.size || !wp_text_next_item(&list, ' ', &item)) return (WpSpan){0};
    return item;
}

/* The state of pairing typed words with a name's. */
typedef struct {
    const WpTyped *typed;
    const WpPhrase *query, *name;
    WpWordSet query_left, name_left;
    float quality_sum; /* over the typed bytes */
    float covered;     /* bytes of the name */
    uint8_t partner[WP_PHRASE_WORDS_MAX];
} Matcher;

static void pair_up(Matcher *self, WpWordSet typed, WpWordSet name, float quality, size_t covered)
{
    self->query_left &= ~typed;
    self->name_left &= ~name;
    self->quality_sum += quality * (float)wp_phrase_size_of(self->query, typed);
    self->covered += (float)covered;
    for (; typed; typed &= typed - 1)
        self->partner[__builtin_ctz(typed)] = __builtin_ctz(name);
}

static bool splits_number(const WpPhrase *phrase, unsigned next_word)
{
    const char *at = phrase->text + phrase->starts[next_word];
    return g_ascii_isdigit(at[-1]) && g_ascii_isdigit(at[0]);
}

/* Reads on from a word of each, over the ends of words, until both end together. With `begun`, it is enough that a
 * typed word ends. */
static bool pair_runs(Matcher *self, unsigned word, unsigned other, bool begun)
{
    const WpPhrase *query = self->query, *name = self->name;
    unsigned query_end = word + 1, name_end = other + 1, best_query_end = 0, best_name_end = 0;
    for (;;) {
        const WpSpan a = wp_phrase_span(query, word, query_end), b = wp_phrase_span(name, other, name_end);
        if (memcmp(a.data, b.data, MIN(a.size, b.size)) != 0) break;
        if (a.size == b.size) {
            pair_up(self, wp_word_range(word, query_end), wp_word_range(other, name_end), RESPELLED, b.size);
            return true;
        }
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
    if (!begun || !best_query_end) return false;
    const WpSpan start = wp_phrase_span(query, word, best_query_end);
    const bool is_last = best_query_end == query->count;
    if (!is_last && self->typed->numbers >> (best_query_end - 1) & 1) return false;
    /* Hauptstr. is the whole of Hauptstrasse. */
    const WpSpan whole = wp_phrase_span(name, other, best_name_end);
    const bool is_abbreviated = whole.size == start.size + strlen("asse") && start.size > 3 &&
                                memcmp(whole.data + start.size - 3, "strasse", strlen("strasse")) == 0;
    pair_up(self, wp_word_range(word, best_query_end), wp_word_range(other, best_name_end),
            is_abbreviated ? RESPELLED
            : is_last      ? BEGUN_LAST
                           : BEGUN,
            is_abbreviated ? whole.size : start.size);
    return true;
}

/* The ways to pair words, from the surest. */
typedef enum { SAME, RESPELLING, BEGINNING, SLIPPING, WAYS_END } Way;

static bool is_abbreviation(const Matcher *self, unsigned word, unsigned other)
{
    const WpSpan a = wp_phrase_word(self->query, word), b = wp_phrase_word(self->name, other);
    if (b.size > 3 && a.size == b.size + strlen("asse") && memcmp(a.data, b.data, b.size) == 0)
        return memcmp(a.data + b.size - 3, "strasse", strlen("strasse")) == 0;
    /* Two long forms, such as street and saint, are not each other's. */
    return self->typed->abbreviations[word] &&
           MIN(g_utf8_strlen(a.data, (gssize)a.size), g_utf8_strlen(b.data, (gssize)b.size)) <= 4 &&
           wp_phrase_word_is(self->name, other, abbreviations[self->typed->abbreviations[word]]);
}

static bool try_pair(Matcher *self, unsigned word, unsigned other, Way way)
{
    const WpSpan a = wp_phrase_word(self->query, word), b = wp_phrase_word(self->name, other);
    if ((way == RESPELLING || way == BEGINNING) && *a.data == *b.data && pair_runs(self, word, other, way == BEGINNING))
        return true;
    const bool is_inside =
        way == BEGINNING && self->typed->unspaced >> word & 1 && memmem(b.data, b.size, a.data, a.size);
    const int slips = way == SLIPPING ? wp_slips_between(a, b) : -1;
    const float quality = way == SAME && wp_span_equal(a, b)                        ? 1
                          : way == RESPELLING && is_abbreviation(self, word, other) ? RESPELLED
                          : is_inside                                               ? INSIDE
                          : slips > 0                                               ? 1 - PER_SLIP * (float)slips
                                                                                    : 0;
    if (quality <= 0) return false;
    pair_up(self, 1U << word, 1U << other, quality, is_inside ? a.size : b.size);
    return true;
}

/* Several typed words can lie inside one word of a script without spaces. */
static void pair_inside_name(Matcher *self)
{
    const WpSpan whole = wp_phrase_whole(self->name);
    for (WpWordSet words = self->query_left & self->typed->unspaced; words; words &= words - 1) {
        const WpSpan word = wp_phrase_word(self->query, __builtin_ctz(words));
        if (memmem(whole.data, whole.size, word.data, word.size)) pair_up(self, words & -words, 1, INSIDE, word.size);
    }
}

static WpNameFit conclude(const Matcher *self, WpWordSet available)
{
    WpNameFit fit = {.words = available & ~self->query_left, .in_order = true};
    if (!fit.words) return fit;
    fit.quality = self->quality_sum / (float)wp_phrase_size_of(self->query, fit.words);
    fit.coverage = MIN(1, self->covered / (float)wp_phrase_whole(self->name).size);
    unsigned last = 0;
    for (WpWordSet words = fit.words; words; words &= words - 1) {
        fit.in_order &= self->partner[__builtin_ctz(words)] >= last;
        last = self->partner[__builtin_ctz(words)];
    }
    const WpWordSet run = fit.words >> __builtin_ctz(fit.words);
    fit.in_order &= !(self->name_left & 1) && !(run & (run + 1));
    return fit;
}

WpNameFit wp_name_fit(const WpTyped *typed, WpWordSet available, const WpPhrase *name, bool with_slips)
{
    const WpPhrase *query = &typed->phrase;
    Matcher self = {.typed = typed,
                    .query = query,
                    .name = name,
                    .query_left = available,
                    .name_left = wp_word_range(0, name->count)};
    for (Way way = SAME; way < (with_slips ? WAYS_END : SLIPPING) && self.query_left; way++)
        for (unsigned word = 0; word < query->count; word++)
            for (unsigned other = 0; other < name->count && self.query_left >> word & 1; other++)
                if (self.name_left >> other & 1) try_pair(&self, word, other, way);
    pair_inside_name(&self);
    const WpNameFit fit = conclude(&self, available);
    /* Taken as a whole, a name is long enough for a slip in a short word, or in a space. */
    const bool is_whole = available == wp_word_range(0, query->count);
    const int slips = with_slips && is_whole && (fit.words != available || wp_name_fit_score(fit) < 1 - PER_SLIP)
                          ? wp_slips_between(wp_phrase_whole(query), wp_phrase_whole(name))
                          : -1;
    const WpNameFit as_whole = {
        .words = available, .quality = RESPELLED - PER_SLIP * (float)slips, .coverage = 1, .in_order = true};
    return slips >= 0 && (fit.words != available || wp_name_fit_score(as_whole) > wp_name_fit_score(fit)) ? as_whole
                                                                                                          : fit;
}
