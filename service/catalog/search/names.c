/* Finds rows by their names. Only the names that have the text's rarest word are weighed, and those that are some of
 * its words run together. */
#include "catalog/search/private.h"
#include "index/queries.h"
#include "model/search/name_keys.h"
#include "model/search/notability.h"
#include <math.h>

/* These bound the work of any text. Beyond them, only whole names are found, and those near the origin. */
enum {
    PAIRS_PER_PART = 1500,
    PAIRS_MAX = 12000,
    ROW_STEPS_MAX = 400000,
    SLIP_PARTS_MAX = 48,
    SLIP_WORDS_MAX = 6,
    NEARBY_ROWS = 100,
    LONG_ADDRESS_WORDS = 4,
    KEPT = 400
};

/* A fit is worth so much beside notability, and each tenfold distance costs so much. */
#define FIT_WEIGHT 10
#define DISTANCE_WEIGHT 0.6F
#define SURE_FIT 0.93F
#define POOR_FIT 0.72F
#define SHARE_OF_BEST_FIT 0.62F

/* One part of one layer. */
typedef struct {
    WpLayer layer;
    uint32_t part;
    double nearest;
} Part;

/* The state of one pass over the parts. */
typedef struct {
    WpReading *reading;
    WpFounds *found;
    bool with_slips, is_cut;
    size_t pairs_weighed, row_steps;
    WpWordSet pivots; /* the words of which a name must have the rarest */
    bool needs_all_pivots;
    WpTermRanges terms, word_terms, rarest_terms;
    WpU32Vector pairs;
} Finder;

static void finder_clear(Finder *self)
{
    wp_vector_clear(&self->terms);
    wp_vector_clear(&self->word_terms);
    wp_vector_clear(&self->rarest_terms);
    wp_vector_clear(&self->pairs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, finder_clear)

static int best_first(const void *left, const void *right)
{
    const WpFound *a = left, *b = right;
    if (a->score != b->score) return a->score < b->score ? 1 : -1;
    const int kinds = a->hit.batch->kinds[a->hit.row] - b->hit.batch->kinds[b->hit.row];
    const int64_t a_id = a->hit.batch->ids[a->hit.row], b_id = b->hit.batch->ids[b->hit.row];
    return kinds ? kinds : a_id != b_id ? (a_id < b_id ? -1 : 1) : (int)a->layer - (int)b->layer;
}

static void keep_best(WpFounds *found)
{
    wp_vector_sort(found, best_first);
    found->count = MIN(found->count, KEPT);
}

static float distance_cost(const WpOrigin *origin, const WpHit *hit)
{
    const double haversine = wp_box_haversine_bound(wp_batch_row_box(hit->batch, hit->row), origin);
    return DISTANCE_WEIGHT *
           log10f(1 + (float)(2 * WP_EARTH_RADIUS_M * sqrt(fmax(haversine, 0))) / wp_renown_m(hit->batch, hit->row));
}

static void weigh_row(Finder *self, WpFound row, WpNameFit fit, float weight)
{
    WpReading *reading = self->reading;
    const WpSearch *search = reading->search;
    const WpHit *hit = &row.hit;
    const size_t steps_before = reading->meter.steps;
    const bool fits = wp_fit_row(reading, fit, weight, &row);
    reading->meter.steps += fits ? 8 : 1;
    self->row_steps += reading->meter.steps - MIN(steps_before, reading->meter.steps);
    if (!fits || !wp_filter_matches(search->filter, hit->batch, hit->row, &reading->meter)) return;
    /* At an address, the house comes before the shops in it. */
    const float notability = row.by_address ? (wp_batch_search(hit->batch, hit->row).data ? 0.6F : 0.7F)
                                            : wp_notability(hit->batch, hit->row, row.layer);
    row.score = FIT_WEIGHT * row.fit + notability - (search->origin ? distance_cost(search->origin, hit) : 0);
    wp_vector_push(self->found, row);
    if (self->found->count > 4 * KEPT) keep_best(self->found);
}

static void weigh_pair(Finder *self, const WpBatch *batch, WpLayer layer, uint32_t pair, WpPostings rows)
{
    WpReading *reading = self->reading;
    const char *key = wp_dictionary_get(&batch->pairs, pair).data, *language = reading->search->language;
    const WpSpan value = wp_batch_value(batch, pair);
    const WpWordSet all = wp_word_range(0, reading->typed.phrase.count);
    float weight = language && g_str_has_prefix(key, "name:") && g_str_equal(key + strlen("name:"), language)
                       ? 1
                       : wp_name_key_weight(key);
    if (weight <= 0 && (all == 1 || !wp_is_street_key(key))) return;
    const WpNameFit fit = wp_reading_fit(reading, all, value, self->with_slips);
    if (!(fit.words & ~reading->typed.fillers) && fit.words != all) return;
    if (weight <= 0 && fit.words == all) return;
    /* Of two names that fold alike, it is the one that was typed. */
    if (g_ascii_strcasecmp(value.data, reading->search->text) == 0) weight *= 1.02F;
    for (uint32_t i = 0; i < rows.count && wp_work_spend(&reading->meter, 1, NULL); i++) {
        if (self->row_steps > ROW_STEPS_MAX && (i || fit.coverage < 1)) {
            self->is_cut = true;
            return;
        }
        weigh_row(self, (WpFound){.hit = {.batch = batch, .row = rows.rows[i]}, .layer = layer}, fit, weight);
    }
}

/* Replaces `word_terms` with those that the word can stand for, and returns how many pairs they have. */
static size_t expand_word(Finder *self, const WpTextIndex *index, unsigned word, bool with_slips)
{
    const WpTyped *typed = &self->reading->typed;
    const WpSpan text = wp_phrase_word(&typed->phrase, word);
    WpTermRanges *terms = &self->word_terms;
    terms->count = 0;
    wp_vector_push(terms, wp_terms_find(index, text, false, true));
    for (unsigned i = 0; wp_typed_spelling(typed, word, i).data; i++)
        wp_vector_push(terms, wp_terms_find(index, wp_typed_spelling(typed, word, i), false, false));
    if (text.size > strlen("strasse") &&
        wp_span_starts_with(wp_span_after(text, text.size - strlen("strasse")), "strasse"))
        wp_vector_push(terms, wp_terms_find(index, (WpSpan){text.data, text.size - strlen("asse")}, false, false));
    if (with_slips) wp_terms_find_similar(index, text, false, terms, &self->reading->meter);
    size_t count = 0;
    WP_FOR_EACH (range, terms)
        count += wp_terms_pair_count(index, *range);
    self->reading->meter.steps += 8 * terms->count;
    return count;
}

static void append_terms(WpTermRanges *to, const WpTermRanges *from)
{
    WP_FOR_EACH (range, from)
        wp_vector_push(to, *range);
}

/* Lists the terms whose names are worth weighing, the likeliest first. */
static void choose_terms(Finder *self, const WpTextIndex *index, bool only_whole_names)
{
    const WpPhrase *phrase = &self->reading->typed.phrase;
    self->terms.count = self->rarest_terms.count = 0;
    for (unsigned size = phrase->count; size; size--)
        for (unsigned first = 0; first + size <= phrase->count; first++) {
            const bool is_at_an_end = !first || first + size == phrase->count;
            const WpSpan run = wp_phrase_span(phrase, first, first + size);
            if (is_at_an_end && wp_word_range(first, first + size) & self->pivots)
                wp_vector_push(&self->terms, wp_terms_find(index, run, true, false));
            if (size == 2 && !only_whole_names) wp_vector_push(&self->terms, wp_terms_find(index, run, false, true));
        }
    if (only_whole_names) return;
    if (self->with_slips)
        wp_terms_find_similar(index, wp_phrase_whole(phrase), true, &self->terms, &self->reading->meter);
    wp_vector_push(&self->terms, wp_terms_find(index, wp_phrase_whole(phrase), true, true));
    size_t fewest = SIZE_MAX, slipping = 0;
    for (unsigned word = 0; word < phrase->count; word++) {
        const size_t count = self->pivots >> word & 1
                                 ? expand_word(self, index, word, self->with_slips && slipping++ < SLIP_WORDS_MAX)
                                 : 0;
        /* Beside a word as common as "San", only the parts that have the other words too are worth the work. */
        if (!count && self->pivots >> word & 1 && self->with_slips && self->is_cut) return;
        if (!count || (count >= fewest && !self->needs_all_pivots)) continue;
        fewest = count;
        if (!self->needs_all_pivots) self->rarest_terms.count = 0;
        append_terms(&self->rarest_terms, &self->word_terms);
    }
    append_terms(&self->terms, &self->rarest_terms);
}

static int rising(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void search_segment(Finder *self, const WpSegment *segment, WpLayer layer)
{
    const WpTextIndex *index = &segment->words;
    const bool is_spent = self->pairs_weighed > PAIRS_MAX;
    choose_terms(self, index, is_spent);
    self->is_cut |= is_spent;
    self->pairs.count = 0;
    WP_FOR_EACH (terms, &self->terms) {
        const size_t count = MIN(wp_terms_pair_count(index, *terms), PAIRS_PER_PART - self->pairs.count);
        self->is_cut |= count < wp_terms_pair_count(index, *terms);
        memcpy(wp_vector_reserve(&self->pairs, count), index->pairs + index->pair_starts[terms->first],
               count * sizeof *index->pairs);
        self->pairs.count += count;
    }
    wp_vector_sort(&self->pairs, rising);
    self->pairs_weighed += self->pairs.count;
    for (size_t i = 0; i < self->pairs.count && wp_work_spend(&self->reading->meter, 1, NULL); i++) {
        const uint32_t pair = self->pairs.items[i];
        if (!i || pair != self->pairs.items[i - 1])
            weigh_pair(self, &segment->batch, layer, pair,
                       wp_segment_postings(segment, segment->batch.keys.count, pair));
    }
}

/* Where too many names fit, as after two letters, this makes sure of those that are near. */
static bool search_nearby(Finder *self, WpLayer layer, GError **error)
{
    const WpSearch *search = self->reading->search;
    g_auto(WpQuery) query = wp_query_of_all();
    query.origin = *search->origin;
    query.limit = NEARBY_ROWS;
    query.radius_mm = INT64_C(50000000);
    wp_filter_add_words(query.filter, &self->reading->typed.phrase);
    g_auto(WpHits) hits = {0};
    if (!wp_index_nearest(search->version->indexes[layer], &query, &hits, search->deadline, error)) return false;
    self->row_steps = 0;
    WP_FOR_EACH (hit, &hits.heap)
        for (uint32_t i = hit->batch->tag_starts[hit->row]; i < hit->batch->tag_starts[hit->row + 1]; i++)
            weigh_pair(self, hit->batch, layer, hit->batch->tags[i], (WpPostings){.rows = &hit->row, .count = 1});
    return true;
}

static int nearest_first(const void *left, const void *right)
{
    const Part *a = left, *b = right;
    if (a->nearest != b->nearest) return a->nearest < b->nearest ? -1 : 1;
    return a->layer != b->layer ? (int)b->layer - (int)a->layer : (a->part > b->part) - (a->part < b->part);
}

static bool search_parts(Finder *self, GError **error)
{
    const WpSearch *search = self->reading->search;
    WP_AUTO_VECTOR WP_VECTOR(Part) parts = {0};
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        for (uint32_t part = 0;
             search->layers >> layer & 1 && part < search->version->manifest->layers[layer].part_count; part++) {
            const WpSphereBox *bounds = wp_index_part_bounds(search->version->indexes[layer], part);
            if (!wp_filter_excludes(search->filter, bounds->box))
                wp_vector_push(&parts,
                               (Part){.layer = layer,
                                      .part = part,
                                      .nearest = search->origin ? wp_sphere_box_nearest(bounds, search->origin) : 0});
        }
    wp_vector_sort(&parts, nearest_first);
    if (self->with_slips) parts.count = MIN(parts.count, SLIP_PARTS_MAX);
    self->pairs_weighed = self->row_steps = 0;
    WP_FOR_EACH (part, &parts) {
        const WpSegment *segment =
            wp_index_segment(search->version->indexes[part->layer], part->part, search->deadline, error);
        if (!segment) return false;
        search_segment(self, segment, part->layer);
        if (!wp_work_spend(&self->reading->meter, 1, error)) return false;
    }
    return true;
}

static float best_fit(const WpFounds *found)
{
    float best = 0;
    WP_FOR_EACH (row, found)
        best = MAX(best, row->fit);
    return best;
}

/* A word that may be a town, a kind or a number need not be in the name. If all may, any of them can be. */
static void choose_pivots(Finder *self)
{
    const WpReading *reading = self->reading;
    const WpWordSet all = wp_word_range(0, reading->typed.phrase.count),
                    telling = all & ~reading->typed.numbers & ~reading->typed.fillers;
    self->pivots = telling;
    WP_FOR_EACH (town, &reading->towns)
        self->pivots &= ~town->words;
    WP_FOR_EACH (kind, &reading->kinds)
        self->pivots &= ~kind->words;
    self->needs_all_pivots = !self->pivots && telling;
    if (!self->pivots) self->pivots = telling ? telling : all;
}

bool wp_find_by_name(WpReading *reading, WpFounds *found, GError **error)
{
    const WpSearch *search = reading->search;
    g_auto(Finder) finder = {.reading = reading, .found = found};
    choose_pivots(&finder);
    if (!search_parts(&finder, error)) return false;
    /* The rarest word of a long address is often its state, which is not in the street's name. */
    if (reading->typed.numbers && reading->typed.phrase.count >= LONG_ADDRESS_WORDS && !finder.needs_all_pivots &&
        best_fit(found) < POOR_FIT) {
        finder.needs_all_pivots = true;
        if (!search_parts(&finder, error)) return false;
    }
    for (WpLayer layer = 0; layer < WP_LAYER_END && finder.is_cut && search->origin; layer++)
        if (search->layers >> layer & 1 && !search_nearby(&finder, layer, error)) return false;
    /* Slips cost far more to look for, and are unlikely where something fits exactly. */
    finder.with_slips = best_fit(found) < (finder.is_cut ? POOR_FIT : SURE_FIT);
    if ((finder.with_slips && !search_parts(&finder, error)) || !wp_work_spend(&reading->meter, 0, error)) return false;
    const float least = SHARE_OF_BEST_FIT * best_fit(found);
    size_t kept = 0;
    WP_FOR_EACH (row, found)
        if (row->fit >= least) found->items[kept++] = *row;
    found->count = kept;
    keep_best(found);
    return true;
}
