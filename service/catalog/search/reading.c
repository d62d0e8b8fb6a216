/* Finds the words of a text that can be a town or a kind of place. */
#include "base/text.h"
#include "catalog/search/private.h"
#include "model/search/name_keys.h"
#include "model/search/notability.h"

enum { MENTION_WORDS_MAX = 4, TOWNS_MAX = 64, NAMESAKES_MAX = 256 };

float wp_town_holds(const WpTown *town, WpPoint point)
{
    const WpHit *place = &town->place.hit;
    if (!town->reach_mm)
        return wp_shape_cover(wp_batch_shape(place->batch, place->row), wp_box_of_point(point)) != WP_COVERAGE_NONE;
    const WpPoint centre = place->batch->points[place->row];
    const double share = 1000 *
                         wp_distance_m(wp_degrees(centre.lon_e7), wp_degrees(centre.lat_e7), wp_degrees(point.lon_e7),
                                       wp_degrees(point.lat_e7)) /
                         (double)town->reach_mm;
    return share > 1 ? 0 : (float)(1 - 0.15 * share);
}

WpNameFit wp_reading_fit(WpReading *reading, WpWordSet available, WpSpan value, bool with_slips)
{
    WpNameFit best = {0};
    const bool is_list = memchr(value.data, ';', value.size) != NULL;
    WpSpan list = is_list ? value : (WpSpan){0}, item = value;
    do {
        WpPhrase name;
        wp_phrase_init(&name, item, &reading->scratch);
        const WpNameFit fit = wp_name_fit(&reading->typed, available, &name, with_slips);
        const int more = __builtin_popcount(fit.words) - __builtin_popcount(best.words);
        if (more > 0 || (!more && wp_name_fit_score(fit) > wp_name_fit_score(best))) best = fit;
        reading->meter.steps +=
            4 + item.size / WP_BYTES_PER_STEP + (size_t)name.count * reading->typed.phrase.count * (with_slips ? 8 : 1);
    } while (wp_text_next_item(&list, ';', &item) && wp_work_spend(&reading->meter, 0, NULL));
    return best;
}

static void consider_town(WpReading *reading, WpWordSet words, const WpBatch *batch, uint32_t row, WpLayer layer)
{
    const WpShape *shape = wp_batch_shape(batch, row);
    const bool has_area = shape && wp_shape_has_area(shape);
    const int64_t reach_mm = wp_settlement_reach_mm(batch, row);
    if (reading->towns.count == TOWNS_MAX || (layer == WP_LAYER_BOUNDARIES ? !has_area : !reach_mm)) return;
    /* A town's boundary says more than its node. */
    WP_FOR_EACH (town, &reading->towns)
        if (!has_area && town->words == words && !town->reach_mm && wp_town_holds(town, batch->points[row]) > 0) return;
    wp_vector_push(&reading->towns, (WpTown){.words = words,
                                             .reach_mm = has_area ? 0 : reach_mm,
                                             .place = {.hit = {.batch = batch, .row = row},
                                                       .layer = layer,
                                                       .score = wp_notability(batch, row, layer)}});
}

static void find_towns_in(WpReading *reading, const WpSegment *segment, WpLayer layer, unsigned first, unsigned end)
{
    const WpTextIndex *words = &segment->words;
    const WpTermRange terms = wp_terms_find(words, wp_phrase_span(&reading->typed.phrase, first, end), true, false);
    reading->meter.steps += 8;
    for (uint32_t i = words->pair_starts[terms.first]; i < words->pair_starts[terms.end]; i++) {
        if (wp_name_key_weight(wp_dictionary_get(&segment->batch.pairs, words->pairs[i]).data) < 0.95F) continue;
        const WpPostings rows = wp_segment_postings(segment, segment->batch.keys.count, words->pairs[i]);
        for (uint32_t at = 0; at < MIN(rows.count, NAMESAKES_MAX); at++, reading->meter.steps++)
            consider_town(reading, wp_word_range(first, end), &segment->batch, rows.rows[at], layer);
    }
}

static bool find_towns(WpReading *reading, WpLayer layer, GError **error)
{
    WpIndex *index = reading->search->version->indexes[layer];
    const unsigned count = reading->typed.phrase.count;
    for (size_t part = 0; part < wp_index_layer(index)->part_count; part++) {
        const WpSegment *segment = wp_index_segment(index, part, reading->meter.deadline, error);
        if (!segment || !wp_work_spend(&reading->meter, 1, error)) return false;
        for (unsigned first = 0; first < count; first++)
            for (unsigned end = first + 1; end <= MIN(count, first + MENTION_WORDS_MAX); end++)
                find_towns_in(reading, segment, layer, first, end);
    }
    return true;
}

bool wp_reading_init(WpReading *reading, const WpSearch *search, const WpKindWords *kind_words, const WpPhrase *phrase,
                     GError **error)
{
    reading->search = search;
    reading->meter.deadline = search->deadline;
    reading->typed.phrase = *phrase;
    wp_typed_init(&reading->typed);
    WP_AUTO_VECTOR WpKindMeanings meanings = {0};
    for (unsigned first = 0; first < phrase->count; first++)
        for (unsigned end = first + 1;
             end <= MIN(phrase->count, first + MENTION_WORDS_MAX) && end - first < phrase->count; end++) {
            meanings.count = 0;
            wp_kind_words_find(kind_words, phrase, first, end, &meanings);
            WP_FOR_EACH (meaning, &meanings)
                wp_vector_push(&reading->kinds,
                               (WpKindMention){.words = wp_word_range(first, end), .category = meaning->category});
        }
    return find_towns(reading, WP_LAYER_BOUNDARIES, error) && find_towns(reading, WP_LAYER_PLACES, error);
}

void wp_reading_clear(WpReading *reading)
{
    wp_vector_clear(&reading->towns);
    wp_vector_clear(&reading->kinds);
    wp_bytes_clear(&reading->scratch);
}
