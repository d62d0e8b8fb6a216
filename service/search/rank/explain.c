#include "search/rank/explain.h"
#include "search/parse/address.h"
#include "search/rank/areas.h"
#include "search/rank/row_fit.h"

/* What each takes from a fit. */
#define BY_TAG 0.01F
#define BY_OTHER_NAME 0.03F
#define BY_NEARBY_STREET 0.04F
#define IDLE 0.02F
#define UNEXPLAINED 0.15F
#define ALL_UNEXPLAINED 0.4F /* and its share of this */

enum { STREETS_TRIED = 6, COLUMN_BYTES_MAX = 100, PREFIX_LETTERS_MAX = 2 };

static bool has_words_that_matter(const WpAccount *self, WpWordSet words)
{
    return words & ~wp_typed_idle(self->text, self->left);
}

static void take_other_names(WpAccount *self)
{
    const WpRowFit fit = self->left && self->found->layer == WP_LAYER_PLACES
                             ? wp_row_fit(self->text, self->left, self->found, 0)
                             : (WpRowFit){0};
    /* The name that was already used does not explain a word again, as it would in "Porto Cruz, Porto". */
    const bool is_same = self->found->level != WP_MATCH_HOUSE && fit.words & self->task->terms->areas;
    if (!is_same && has_words_that_matter(self, fit.words) && (!(fit.doubts & WP_DOUBT_PREFIX) || fit.in_order) &&
        (fit.words != wp_typed_last(self->text) || wp_typed_span(self->text, fit.words).size >= WP_SHORT_TEXT ||
         !fit.doubts))
        wp_account_take(self, fit.words, self->found->level == WP_MATCH_HOUSE ? BY_TAG : BY_OTHER_NAME, 0);
}

static bool take_street(WpAccount *self, WpRowFit fit, float loss)
{
    const WpWordSet generic = self->text->roles[WP_ROLE_STREET] | self->text->numbers;
    if (!has_words_that_matter(self, fit.words & ~generic) ||
        (fit.doubts & WP_DOUBT_PART && !(fit.doubts & WP_DOUBT_PREFIX && fit.in_order) && wp_word_count(fit.words) < 2))
        return false;
    self->found->parts[WP_ADDRESS_STREET] = wp_account_take(self, fit.words, loss, 0);
    wp_account_take(self, fit.words >> 1 & self->text->roles[WP_ROLE_NEAR], 0, 0);
    return true;
}

static void take_own_address(WpAccount *self)
{
    const char *street = wp_known_tag(&self->tags, WP_KEY_ADDR_STREET),
               *number = wp_known_tag(&self->tags, WP_KEY_ADDR_HOUSENUMBER);
    if (!street || !self->left ||
        !take_street(self, wp_text_fit(self->text, self->left, wp_span_of_text(street), 0), BY_TAG) || !number)
        return;
    WP_FOR_EACH_WORD (first, wp_read_house_numbers(self->text, self->left)) {
        const WpNumberFit fit =
            wp_house_number_fit(self->text, wp_read_house_number(self->text, self->left, first), number);
        self->found->parts[WP_ADDRESS_HOUSENUMBER] = wp_account_take(self, fit.words, fit.loss, 0);
        if (fit.words) return;
    }
}

static void take_nearby_street(WpAccount *self)
{
    const WpLocator locator = wp_task_locator(self->task);
    g_auto(WpHits) streets = {0};
    if (self->found->parts[WP_ADDRESS_STREET] || !has_words_that_matter(self, self->left & ~self->text->numbers) ||
        !wp_task_goes_on(self->task) ||
        !wp_streets_beside(&locator, self->found->point, STREETS_TRIED, &streets, self->task->error))
        return;
    WP_FOR_EACH (street, &streets.heap)
        if (take_street(self,
                        wp_row_fit(self->text, self->left, &(WpFound){.hit = *street, .layer = WP_LAYER_STREETS}, 0),
                        BY_NEARBY_STREET))
            return;
}

/* A table may tell its rows apart by any column. */
static void take_columns(WpAccount *self)
{
    const WpHit *hit = &self->found->hit;
    WP_FOR_EACH_PAIR (pair, hit->batch, hit->row) {
        const WpSpan value = wp_batch_value(hit->batch, pair);
        if (!self->left || value.size > COLUMN_BYTES_MAX || wp_batch_pair_info(hit->batch, pair).is_name) continue;
        const WpRowFit fit = wp_text_fit(self->text, self->left, value, 0);
        if (!(fit.doubts & WP_DOUBT_PART) || fit.in_order)
            self->town_agrees |= wp_account_take(self, fit.words, fit.doubts ? BY_OTHER_NAME : BY_TAG, 0) != 0;
    }
}

static bool is_at_an_address(const WpFound *found)
{
    return found->parts[WP_ADDRESS_HOUSENUMBER] != 0;
}

/* A staircase or a door is often typed with no word for it, as in "20 A 5" or "112, 3º". */
static void take_bare_units(WpAccount *self)
{
    WpWordSet units = 0;
    WP_FOR_EACH_WORD (word, self->left)
        if (wp_typed_word(self->text, word).size <= (self->text->numbers >> word & 1 ? 4U : 1U) ||
            self->text->roles[WP_ROLE_UNIT] >> word & 1)
            units |= 1U << word;
    /* A letter before the street's name is its direction. */
    const WpWordSet name = self->found->name, direction = name >> 1 & ~name & ~self->text->numbers &
                                                          wp_typed_part(self->text, wp_first_word(name));
    self->found->ignored |=
        wp_account_take(self, units & ~direction, IDLE * (float)wp_word_count(units & ~direction), WP_DOUBT_SLIGHT);
}

/* To locate a row costs more than all else. A part of a name is worth that only beside words that can say where it is.
 */
static bool may_be_areas(const WpAccount *self)
{
    const WpTyped *text = self->text;
    const WpWordSet places = self->task->terms->areas | text->numbers | text->roles[WP_ROLE_STATE] |
                             text->roles[WP_ROLE_COUNTRY] | text->roles[WP_ROLE_STREET] | text->after_comma;
    if (self->found->level != WP_MATCH_PLACE || self->left & places) return true;
    const bool is_whole = !(self->found->doubts & WP_DOUBTS_OF_THE_NAME);
    return (is_whole || self->left == wp_typed_last(text)) && self->left > self->found->name &&
           self->left & ~wp_typed_covered(text, WP_ROLE_KIND, self->left);
}

static void take_rest(WpAccount *self, WpWordSet words)
{
    const WpTyped *text = self->text;
    WpFound *found = self->found;
    const WpWordSet idle = wp_typed_idle(text, self->left);
    found->ignored |=
        wp_account_take(self, idle, idle & ~(text->roles[WP_ROLE_FILLER] | text->roles[WP_ROLE_IN]) ? IDLE : BY_TAG, 0);
    if (!self->left) return;
    const float share =
        (float)wp_phrase_size_of(&text->phrase, self->left) / (float)wp_phrase_size_of(&text->phrase, words);
    found->ignored |= wp_account_take(self, self->left, UNEXPLAINED + ALL_UNEXPLAINED * share,
                                      share > 0.5F ? WP_DOUBT_MOST_WORDS : WP_DOUBT_SOME_WORDS);
}

void wp_explain(const WpTask *task, WpFound *found, WpWordSet left)
{
    if (!left) return;
    const WpTyped *text = task->text;
    const WpWordSet words = left | found->name | found->parts[WP_ADDRESS_HOUSENUMBER], last = wp_typed_last(text);
    WpAccount self = {.task = task, .text = text, .found = found, .left = left};
    wp_known_tags_init(&self.tags, found->hit.batch, found->hit.row);
    wp_account_take(&self, wp_row_kind_words(text, left, &found->hit, WP_BY_TERM), BY_TAG, 0);
    const bool is_row = wp_batch_kind(found->hit.batch, found->hit.row) == WP_KIND_ROW,
               ends_short = wp_typed_span(text, last).size <= PREFIX_LETTERS_MAX + !!(text->numbers & last),
               may_be_a_code = is_row && ends_short && self.left & last; /* as in "Portland ME" */
    if (may_be_a_code || has_words_that_matter(&self, self.left)) {
        wp_typed_terms_names(task->terms);
        /* The row that stands for a postcode is just one of its houses, so that row's names and columns do not count.
         */
        const bool is_own = found->level != WP_MATCH_POSTCODE;
        if (is_row && is_own) take_columns(&self);
        if (found->level == WP_MATCH_PLACE) take_own_address(&self);
        if (is_at_an_address(found)) {
            wp_account_take(&self, found->parts[WP_ADDRESS_HOUSENUMBER] >> 1 & text->roles[WP_ROLE_HOUSE], 0, 0);
            found->ignored |= wp_account_take(&self, wp_read_units(text, self.left), 0, 0);
        }
        if (found->level != WP_MATCH_HOUSE && is_own) take_other_names(&self);
        if (self.left && may_be_areas(&self)) wp_account_for_areas(&self);
        if (found->level == WP_MATCH_HOUSE) take_other_names(&self);
        if (found->level == WP_MATCH_PLACE && found->is_located && !(found->doubts & WP_DOUBT_PREFIX))
            take_nearby_street(&self);
        if (is_at_an_address(found)) take_bare_units(&self);
        /* A letter or two after a comma or an address must not spoil the answer so far. */
        const bool may_be_prefix =
            text->after_comma & last & ~text->numbers || is_at_an_address(found) || self.town_agrees;
        if (may_be_prefix && ends_short && !may_be_a_code &&
            !(text->roles[WP_ROLE_STATE] & last && text->phrase.count > 2 && self.town_agrees))
            found->ignored |= wp_account_take(&self, last, IDLE, WP_DOUBT_SLIGHT);
        if (may_be_a_code) found->ignored |= wp_account_take(&self, last, UNEXPLAINED, WP_DOUBT_AREA);
        if (found->is_located) wp_account_for_other_areas(&self);
    }
    take_rest(&self, words);
    *task->misses += found->is_located && found->doubts & WP_DOUBTS_OF_A_MISS;
    wp_reverse_clear(&self.around);
}
