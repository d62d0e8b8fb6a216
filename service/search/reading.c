/* Finds the words of a text that can be a town or a kind of place. */
#include "base/fold.h"
#include "base/text.h"
#include "model/importance.h"
#include "model/name_keys.h"
#include "search/private.h"

enum { MENTION_WORDS_MAX = 4, TOWNS_MAX = 64, NAMESAKES_MAX = 256, SPELLINGS_MAX = 1000 };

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

WpNameFit wp_reading_fit_folded(WpReading *reading, WpWordSet available, WpSpan folded, bool with_slips)
{
    WpPhrase name;
    wp_phrase_init_folded(&name, folded);
    reading->meter.steps += 4 + (size_t)name.count * reading->typed.phrase.count * (with_slips ? 8 : 1);
    return wp_name_fit(&reading->typed, available, &name, with_slips);
}

WpNameFit wp_reading_fit(WpReading *reading, WpWordSet available, WpSpan value, bool with_slips)
{
    WpNameFit best = {0};
    const bool is_list = memchr(value.data, ';', value.size) != NULL;
    WpSpan list = is_list ? value : (WpSpan){0}, item = value;
    do {
        reading->scratch.size = 0;
        wp_text_add_folded(&reading->scratch, item);
        const WpNameFit fit = wp_reading_fit_folded(reading, available, wp_bytes_span(&reading->scratch), with_slips);
        const int more = fit.words == best.words ? 0 : __builtin_popcount(fit.words) - __builtin_popcount(best.words);
        if (more > 0 || (!more && wp_name_fit_score(fit) > wp_name_fit_score(best))) best = fit;
        reading->meter.steps += item.size / WP_BYTES_PER_STEP;
    } while (wp_text_next_item(&list, ';', &item) && wp_work_spend(&reading->meter, 0, NULL));
    return best;
}

/* A segment in which some words of the text name towns. */
typedef struct {
    const WpNameUse *use;
    WpSpan pair;
    WpWordSet words;
    float bonus;
} Mention;

typedef WP_VECTOR(Mention) Mentions;

static void consider_town(WpReading *reading, const Mention *mention, const WpBatch *batch, uint32_t row)
{
    const WpLayer layer = mention->use->layer % WP_LAYER_END;
    const WpShape *shape = wp_batch_shape(batch, row);
    const bool has_area = shape && wp_shape_has_area(shape);
    const WpImportance importance = wp_importance(batch, row, layer);
    if (reading->towns.count == 2 * TOWNS_MAX || (layer == WP_LAYER_BOUNDARIES ? !has_area : !importance.reach_mm))
        return;
    WP_FOR_EACH (town, &reading->towns) {
        if (town->words != mention->words) continue;
        /* It may have the name in several languages. And a town's boundary says more than its node. */
        if ((town->place.hit.batch == batch && town->place.hit.row == row) ||
            (!has_area && !town->reach_mm && wp_town_holds(town, batch->points[row]) > 0))
            return;
    }
    WpTown town = {.words = mention->words,
                   .reach_mm = has_area ? 0 : importance.reach_mm,
                   .circle = mention->use->circle,
                   .place = {.hit = {.batch = batch, .row = row}, .layer = layer, .score = importance.notability}};
    town.circle.radius += (float)((double)town.reach_mm / 1000 / WP_EARTH_RADIUS_M);
    wp_vector_push(&reading->towns, town);
    reading->town_words |= town.words;
}

static void list_mentions(WpReading *reading, unsigned first, unsigned end, Mentions *mentions)
{
    const WpLexicon *lexicon = reading->lexicon;
    WP_AUTO_VECTOR WpU32Vector ids = {0};
    wp_terms_list_names(lexicon,
                        wp_terms_find(lexicon, wp_phrase_span(&reading->typed.phrase, first, end), true, false),
                        SPELLINGS_MAX, &ids);
    reading->meter.steps += 8 + ids.count;
    WP_AUTO_VECTOR WP_VECTOR(const WpNameUse *) groups = {0};
    WP_FOR_EACH (id, &ids) {
        const WpName *name = wp_lexicon_name(lexicon, *id);
        const WpSpan pair = name && name->is_town ? wp_lexicon_pair(lexicon, name) : (WpSpan){0};
        if (!pair.data || wp_name_key_weight(pair.data) < 0.95F) continue;
        for (wp_vector_push(&groups, NULL); groups.count && wp_work_spend(&reading->meter, 8, NULL);) {
            const WpUseList uses = wp_lexicon_uses(lexicon, name, groups.items[--groups.count]);
            WP_FOR_EACH (use, &uses) {
                if (!use->is_town || use->layer == WP_LAYER_STREETS) continue;
                if (use->member_count)
                    wp_vector_push(&groups, use);
                else
                    wp_vector_push(mentions, (Mention){.use = use,
                                                       .pair = pair,
                                                       .words = wp_word_range(first, end),
                                                       .bonus = wp_use_bonus(reading, use)});
            }
        }
    }
}

static int likeliest_first(const void *left, const void *right)
{
    const Mention *a = left, *b = right;
    if (a->bonus != b->bonus) return a->bonus < b->bonus ? 1 : -1;
    if (a->use->layer != b->use->layer) return b->use->layer - a->use->layer;
    return (a->use->segment > b->use->segment) - (a->use->segment < b->use->segment);
}

static bool find_towns(WpReading *reading, GError **error)
{
    WP_AUTO_VECTOR Mentions mentions = {0};
    const unsigned count = reading->typed.phrase.count;
    for (unsigned first = 0; first < count; first++)
        for (unsigned end = first + 1; end <= MIN(count, first + MENTION_WORDS_MAX); end++) {
            const size_t before = mentions.count;
            list_mentions(reading, first, end, &mentions);
            if (mentions.count - before > 1)
                qsort(mentions.items + before, mentions.count - before, sizeof(Mention), likeliest_first);
            mentions.count = MIN(mentions.count, before + TOWNS_MAX);
        }
    for (const WpLayer *layer = (const WpLayer[]){WP_LAYER_BOUNDARIES, WP_LAYER_PLACES, WP_LAYER_END};
         *layer < WP_LAYER_END; layer++)
        WP_FOR_EACH (mention, &mentions) {
            const WpSegment *segment = NULL;
            WpPostings rows = {0};
            if (mention->use->layer == *layer &&
                !wp_name_use_rows(reading->search->indexes, mention->use, mention->pair, NULL, &segment, &rows,
                                  reading->meter.deadline, error))
                return false;
            for (uint32_t at = 0; at < MIN(rows.count, NAMESAKES_MAX); at++, reading->meter.steps += 4)
                consider_town(reading, mention, &segment->batch, rows.rows[at]);
        }
    return wp_work_spend(&reading->meter, 1, error);
}

static void find_contexts(WpReading *reading)
{
    const WpTyped *typed = &reading->typed;
    for (unsigned word = 0; word < typed->phrase.count; word++) {
        WpSpan text = wp_phrase_word(&typed->phrase, word);
        reading->as_word[word] = typed->unspaced >> word & 1 ? UINT64_MAX : 0;
        for (unsigned spelling = 0; text.data; text = wp_typed_spelling(typed, word, spelling++))
            reading->as_word[word] |= text.size < 2 ? UINT64_MAX : wp_context_of_start(text.data[0], text.data[1]);
        WP_FOR_EACH (kind, &reading->kinds)
            reading->as_kind[word] |= kind->words >> word & 1 ? wp_context_of_category(kind->category) : 0;
    }
}

bool wp_reading_init(WpReading *reading, const WpSearch *search, const WpLexicon *lexicon,
                     const WpKindWords *kind_words, const WpPhrase *phrase, GError **error)
{
    reading->search = search;
    reading->lexicon = lexicon;
    WpPoint origin;
    if (search->origin && wp_point_from_degrees(search->origin->lon, search->origin->lat, &origin))
        reading->origin = wp_circle_around(wp_box_of_point(origin));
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
    find_contexts(reading);
    return find_towns(reading, error);
}

void wp_reading_clear(WpReading *reading)
{
    wp_vector_clear(&reading->towns);
    wp_vector_clear(&reading->kinds);
    wp_bytes_clear(&reading->scratch);
}
