/* A name accounts for some words of a text. The others must be the place's number, street, town, kind or other names.
 */
#include "search/private.h"

/* How well each of these accounts for a word, where the place's own name would be 1. */
#define BY_ADDRESS 0.95F
#define BY_TOWN 0.95F
#define BY_KIND 0.88F
#define BY_OTHER_NAME 0.85F
#define BY_FILLER 0.7F
#define BY_MISSING_NUMBER 0.5F

/* The most that a place can fit if some words are left. */
#define BESIDE_UNKNOWN_WORDS 0.7F
#define IN_ANOTHER_TOWN 0.58F

enum { COLUMN_BYTES_MAX = 48 };

/* The words that are not yet accounted for, and the sum of how well the bytes of the others are. */
typedef struct {
    WpReading *reading;
    const WpBatch *batch;
    uint32_t row;
    WpWordSet left;
    float sum;
    WpKnownTags tags;
} Account;

static void credit(Account *self, WpWordSet words, float quality)
{
    self->sum += quality * (float)wp_phrase_size_of(&self->reading->typed.phrase, words & self->left);
    self->left &= ~words;
}

static WpNameFit fit_tag(const Account *self, WpKnownKey key)
{
    const char *value = self->left ? wp_known_tag(&self->tags, key) : NULL;
    return value ? wp_reading_fit(self->reading, self->left, wp_span_of_text(value), false) : (WpNameFit){0};
}

static bool credit_house_number(Account *self)
{
    const WpSpan typed = wp_phrase_whole(&self->reading->typed.phrase);
    const char *number = self->left ? wp_known_tag(&self->tags, WP_KEY_ADDR_HOUSENUMBER) : NULL;
    /* Nearly all the houses of a street fail this quick test. */
    if (!number || (!strpbrk(number, ";,") && !memmem(typed.data, typed.size, number, strspn(number, G_CSET_DIGITS))))
        return false;
    g_autofree char *list = g_strdelimit(g_strdup(number), ",", ';');
    const WpNameFit fit = wp_reading_fit(self->reading, self->left, wp_span_of_text(list), false);
    if (!fit.words || fit.quality < BY_ADDRESS ||
        (fit.coverage < 1 && !(fit.words & self->reading->typed.numbers && fit.in_order)))
        return false;
    /* 20 is nearly 20 B. */
    credit(self, fit.words, fit.coverage < 1 ? BY_FILLER : fit.in_order ? 1 : BY_ADDRESS);
    return true;
}

static void credit_surroundings(Account *self)
{
    static const WpKnownKey keys[] = {WP_KEY_ADDR_CITY,     WP_KEY_ADDR_POSTCODE, WP_KEY_ADDR_SUBURB,
                                      WP_KEY_ADDR_DISTRICT, WP_KEY_ADDR_STATE,    WP_KEY_ADDR_COUNTRY};
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && self->left; i++) {
        const WpNameFit fit = fit_tag(self, keys[i]);
        if (fit.coverage > 0.3F) credit(self, fit.words, BY_TOWN * wp_name_fit_score(fit));
    }
    for (size_t i = 0; i < self->reading->towns.count && self->left & self->reading->town_words; i++) {
        const WpTown *town = &self->reading->towns.items[i];
        const float holds = town->words & ~self->left ? 0 : wp_town_holds(town, self->batch->points[self->row]);
        if (holds > 0) credit(self, town->words, BY_TOWN * holds);
        self->reading->meter.steps += 4;
    }
    WP_FOR_EACH (kind, &self->reading->kinds)
        if (!(kind->words & ~self->left) && wp_batch_has_category(self->batch, self->row, kind->category))
            credit(self, kind->words, BY_KIND);
}

/* A table keeps a place's state or country under any header. */
static void credit_columns(Account *self)
{
    const WpBatch *batch = self->batch;
    WP_FOR_EACH_PAIR (pair, batch, self->row) {
        if (!self->left) return;
        const WpSpan value = wp_batch_value(batch, pair);
        if (value.size > COLUMN_BYTES_MAX) continue;
        const WpNameFit fit = wp_reading_fit(self->reading, self->left, value, false);
        if (fit.coverage > 0.99F && fit.quality >= BY_ADDRESS) credit(self, fit.words, BY_KIND);
    }
}

/* A quick test on a folded name. False if it cannot account for any of the words. */
static bool may_name(const WpReading *reading, WpSpan name, WpWordSet words)
{
    for (const WpContext context = wp_context_of_text(name); words && context; words &= words - 1)
        if (context & reading->as_word[__builtin_ctz(words)]) return true;
    return words && name.size == 1;
}

/* Returns whether any of them accounts for a word. The one that was weighed first has done all that it can. */
static bool credit_names(Account *self, WpSpan weighed)
{
    const WpWordSet before = self->left;
    const WpBatch *batch = self->batch;
    WpSpan lines = wp_batch_search(batch, self->row);
    WP_FOR_EACH_PAIR (pair, batch, self->row) {
        if (!self->left || !lines.size) break;
        if (!wp_batch_pair_info(batch, pair).is_name) continue;
        /* The row's names lie folded in the order of its tags, one on each line. */
        const char *end = memchr(lines.data, '\n', lines.size);
        const WpSpan folded = {lines.data, end ? (size_t)(end - lines.data) : lines.size};
        lines = wp_span_after(lines, folded.size + (end != NULL));
        self->reading->meter.steps += 1 + folded.size / WP_BYTES_PER_STEP;
        if (!may_name(self->reading, folded, self->left)) continue;
        const WpSpan value = wp_batch_value(batch, pair);
        if (!value.data || wp_span_equal(value, weighed)) continue;
        const WpNameFit fit = memchr(value.data, ';', value.size)
                                  ? wp_reading_fit(self->reading, self->left, value, false)
                                  : wp_reading_fit_folded(self->reading, self->left, folded, false);
        credit(self, fit.words, BY_OTHER_NAME * wp_name_fit_score(fit));
        weighed = fit.words ? weighed : value; /* a name is often the same in several languages */
    }
    return self->left != before;
}

bool wp_fit_row(WpReading *reading, WpSpan value, WpNameFit tag_fit, float weight, WpFound *found)
{
    const WpTyped *typed = &reading->typed;
    Account self = {.reading = reading,
                    .batch = found->hit.batch,
                    .row = found->hit.row,
                    .left = wp_word_range(0, typed->phrase.count)};
    wp_known_tags_init(&self.tags, self.batch, self.row);
    const bool is_street = weight <= 0;
    credit(&self, tag_fit.words, wp_name_fit_score(tag_fit) * (is_street ? 1 : weight));
    if (is_street) {
        found->by_address = credit_house_number(&self);
        if (!found->by_address && !(self.left & ~typed->numbers && credit_names(&self, wp_span_of_text(""))))
            return false;
    } else if (self.left) {
        const WpNameFit street = fit_tag(&self, WP_KEY_ADDR_STREET);
        if (street.coverage > 0.5F) {
            credit(&self, street.words, BY_OTHER_NAME * wp_name_fit_score(street));
            credit_house_number(&self);
        }
    }
    credit_surroundings(&self);
    if (!is_street) credit_names(&self, value);
    if (wp_batch_kind(self.batch, self.row) == WP_KIND_ROW) credit_columns(&self);
    credit(&self, typed->fillers, BY_FILLER);
    if (found->layer == WP_LAYER_STREETS) credit(&self, typed->numbers, BY_MISSING_NUMBER);
    const unsigned size = wp_phrase_whole(&typed->phrase).size;
    found->fit = self.sum / (float)size;
    if (!self.left) return true;
    /* A whole name still counts in another town than the one that was typed, or beside a word that the dataset knows
     * nothing of, such as its country. */
    const WpWordSet unknown = self.left & ~reading->town_words;
    found->fit = unknown ? found->fit * BESIDE_UNKNOWN_WORDS : IN_ANOTHER_TOWN * wp_name_fit_score(tag_fit);
    return tag_fit.coverage > 0.99F && tag_fit.quality >= BY_ADDRESS &&
           2 * wp_phrase_size_of(&typed->phrase, unknown) <= size + 2;
}

float wp_fit_bound(const WpReading *reading, WpNameFit tag_fit, float weight, WpContext context, bool may_be_street,
                   WpWordSet town_words)
{
    const WpTyped *typed = &reading->typed;
    const float score = wp_name_fit_score(tag_fit);
    float sum = score * (weight <= 0 ? 1 : weight) * (float)wp_phrase_size_of(&typed->phrase, tag_fit.words);
    const WpWordSet left = wp_word_range(0, typed->phrase.count) & ~tag_fit.words;
    WpWordSet said = 0, unknown = 0;
    for (WpWordSet words = left; words; words &= words - 1) {
        const unsigned word = __builtin_ctz(words);
        const WpWordSet bit = 1U << word;
        /* A word may also be the rest of the one before it, where the name runs them together. */
        said |= context & reading->as_word[word] || said << 1 & bit ? bit : 0;
        const float quality = said & bit                              ? (typed->numbers ? 1 : BY_TOWN)
                              : town_words & bit                      ? BY_TOWN
                              : context & reading->as_kind[word]      ? BY_KIND
                              : typed->fillers & bit                  ? BY_FILLER
                              : may_be_street && typed->numbers & bit ? BY_MISSING_NUMBER
                                                                      : 0;
        sum += quality * (float)wp_phrase_word(&typed->phrase, word).size;
        unknown |= quality > 0 ? 0 : bit;
    }
    const unsigned size = wp_phrase_whole(&typed->phrase).size;
    const bool is_whole = tag_fit.coverage > 0.99F && tag_fit.quality >= BY_ADDRESS;
    if (unknown && (!is_whole || 2 * wp_phrase_size_of(&typed->phrase, unknown & ~reading->town_words) > size + 2))
        return 0;
    const float fit = sum / (float)size * (unknown ? BESIDE_UNKNOWN_WORDS : 1);
    return is_whole && left & reading->town_words ? MAX(fit, IN_ANOTHER_TOWN * score) : fit;
}
