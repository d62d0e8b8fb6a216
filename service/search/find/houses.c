/* Reads words as a house number and a street, in each way that they allow. */
#include "search/find/find.h"
#include "search/find/street_houses.h"
#include "search/parse/address.h"

#define NO_HOUSE 0.15F /* what that takes from a street's fit */

enum { TRIES = 400, TRIES_SHORTENED = 24, TRIES_NAMED = 4, STREETS_SEARCHED = 3, NUMBER_REACH_MM = 20000000 };

/* One way to read the words as an address. */
typedef struct {
    WpWordSet number, street; /* the words that each may have */
    bool must_be_whole;       /* all of those words are the number */
    unsigned streets_searched;
} Address;

/* False if the name does not fit well enough. */
static bool accept_street(const WpNameQuery *query, WpRowFit fit, WpStreet *street)
{
    const Address *address = query->context;
    if (query->core & ~fit.words) return false;
    /* East 21st Street is not East 23rd Street with a word that is not understood. */
    const WpWordSet between = wp_first_to_last(fit.words) & ~fit.words & ~query->task->text->roles[WP_ROLE_FILLER];
    if (query->tries != TRIES && fit.doubts & WP_DOUBT_PART && (between || wp_word_count(fit.words) < 2)) return false;
    /* People leave out "Street" and "Rua de" far more than any other words of a street's name. */
    if (fit.score <= WP_FIT_OF_A_PART && !fit.doubts) fit.score += (1 - WP_FIT_OF_A_PART) / 2;
    street->fit = fit;
    street->number = address->number & ~fit.words;
    street->must_be_whole = address->must_be_whole;
    return true;
}

static void visit_houses(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed)
{
    const Address *address = query->context;
    WpStreet street = {.query = query, .entry = entry, .rows = rows};
    if (accept_street(query,
                      wp_text_fit(query->task->text, address->street, wp_batch_value(rows->batch, rows->pair), allowed),
                      &street))
        wp_find_listed_houses(&street);
}

static void visit_street(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed)
{
    Address *address = query->context;
    const WpTyped *text = query->task->text;
    WpStreet street = {.query = query, .entry = entry, .rows = rows};
    WpFound found = wp_found_of(rows->batch, rows->first, rows->layer, WP_MATCH_STREET);
    if (!accept_street(query, wp_row_fit(text, address->street, &found, allowed), &street)) return;
    if (address->streets_searched++ < STREETS_SEARCHED && !(street.fit.doubts & WP_DOUBT_PREFIX))
        wp_find_houses_beside(&street);
    if (address->streets_searched >= STREETS_SEARCHED) query->loss = NO_HOUSE;
    found.name = found.parts[WP_ADDRESS_STREET] = street.fit.words;
    found.parts[WP_ADDRESS_HOUSENUMBER] = street.number & (wp_first_of(street.number) | text->joined);
    found.fit = street.fit.score - NO_HOUSE;
    found.doubts = street.fit.doubts | WP_DOUBT_NO_HOUSE;
    found.notability = wp_entry_notability(entry);
    wp_offer_street(query, entry, rows, &found);
}

/* The words on one side of the number, up to a comma. One comma may come between the street and its number. */
static WpWordSet street_beside(const WpTyped *text, WpWordSet words, WpWordSet number, bool is_before)
{
    const unsigned first = wp_first_word(number), skipped = first && text->roles[WP_ROLE_HOUSE] >> (first - 1) & 1;
    const unsigned next =
        is_before ? first - 1 - skipped
                  : wp_end_word(number & (wp_first_of(number) | text->joined | text->roles[WP_ROLE_SUFFIX]));
    if (next >= text->phrase.count) return 0;
    const WpWordSet side = is_before ? wp_word_range(0, next + 1) : ~wp_word_range(0, next),
                    street = wp_typed_part(text, next) & side & words;
    return street & ~text->numbers || wp_word_count(street) > 1 ? street : 0;
}

/* The town may follow with no comma, so the street is shortened from its far end until it is found. */
static void read_street(WpNameQuery query, bool is_before)
{
    Address *address = query.context;
    const WpTyped *text = query.task->text;
    const WpWordSet weak = text->roles[WP_ROLE_STREET] | text->roles[WP_ROLE_FILLER];
    const unsigned passes = query.passes;
    for (WpWordSet street = address->street;
         street && !wp_ranking_best(query.ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_PART | WP_DOUBT_NUMBER |
                                                       (street == address->street ? WP_DOUBT_SLIGHT : 0));
         street &= ~(is_before ? wp_first_of(street) : wp_last_of(street))) {
        const bool is_whole = street == address->street,
                   is_weak = !(street & ~weak) ? !(street & wp_typed_last(text)) || !is_whole
                                               : !is_whole && wp_phrase_size_of(&text->phrase, street & ~weak) <= 2;
        query.core = street & ~text->roles[WP_ROLE_FILLER]
                         ? street & ~(text->roles[WP_ROLE_FILLER] & ~wp_typed_last(text))
                         : street;
        address->streets_searched = 0;
        query.loss = 0;
        query.tries = is_whole ? TRIES : TRIES_SHORTENED;
        query.passes = is_weak ? passes & WP_PASS_WHOLE : passes;
        wp_name_query_run_by_area(&query);
        /* A letter after the number may be the house's, or the start of the street. */
        const WpWordSet without = query.core & ~address->number;
        if (is_whole && without != query.core && !wp_ranking_best(query.ranking, WP_DOUBTS_INCOMPLETE)) {
            query.core = without;
            wp_name_query_run_by_area(&query);
        }
    }
}

void wp_find_houses(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking)
{
    const WpTyped *text = task->text;
    /* In "Calle 17 10-09", the last number is the house's. */
    const bool begins_with_number = wp_first_of(words) & text->numbers;
    const WpWordSet units = wp_read_units(text, words), all = wp_read_house_numbers(text, words),
                    numbers = all & ~units ? all & ~units : all;
    /* A house that names its street is found at once. Any other has to be searched for along the street. */
    for (int by_position = 0;
         by_position <= 1 && !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_PART | WP_DOUBT_NUMBER);
         by_position++)
        for (WpWordSet left = numbers; left; left &= ~(begins_with_number ? wp_first_of(left) : wp_last_of(left)))
            for (int side = 0; side <= 1; side++) {
                const unsigned first = begins_with_number ? wp_first_word(left) : wp_end_word(left) - 1;
                const bool is_before = side == begins_with_number;
                Address address = {.number = wp_read_house_number(text, words, first)};
                address.street = street_beside(text, words, address.number, is_before);
                /* In "Main Street 5, Dover" and "12345 Dover", the town is no street. */
                if (!is_before && address.street && (text->after_comma & wp_first_of(address.street)) &&
                    first > wp_first_word(words) && !(text->after_comma >> first & 1))
                    continue;
                read_street((WpNameQuery){.task = task,
                                          .ranking = ranking,
                                          .words = words,
                                          .passes = passes,
                                          .context = &address,
                                          .classes = 1U << (by_position ? WP_CLASS_STREET : WP_CLASS_HOUSES),
                                          .visit = by_position ? visit_street : visit_houses},
                            is_before);
            }
}

void wp_find_named_houses(const WpTask *task, WpWordSet words, WpRanking *ranking)
{
    WP_FOR_EACH (mention, wp_typed_terms_names(task->terms)) {
        const WpWordSet street = mention->words, before = words & (wp_first_of(street) - 1),
                        after = words & ~street & ~before;
        Address address = {.street = street, .number = before ? before : after, .must_be_whole = true};
        const bool is_plain = address.number & task->text->numbers && wp_word_count(address.number) == 1;
        if (street & ~words || !address.number || (before && after) || is_plain ||
            !(street & ~task->text->roles[WP_ROLE_STREET]))
            continue;
        wp_name_query_run(&(WpNameQuery){.task = task,
                                         .ranking = ranking,
                                         .words = words,
                                         .core = street,
                                         .classes = 1U << WP_CLASS_HOUSES,
                                         .passes = WP_PASS_WHOLE,
                                         .tries = TRIES_NAMED,
                                         .visit = visit_houses,
                                         .context = &address});
    }
}

void wp_find_numbers(const WpTask *task, WpWordSet word, WpRanking *ranking)
{
    const WpSpan typed = wp_typed_span(task->text, word);
    g_autofree char *pattern = g_strdup_printf("%.*s%%", (int)typed.size, typed.data);
    WpFilter has_prefix = {
        .type = WP_FILTER_LIKE, .key = "addr:housenumber", .text = pattern, .next = task->search.filter->children};
    if (!task->search.origin || !wp_read_house_numbers(task->text, word) ||
        !(task->search.layers & 1U << WP_LAYER_PLACES))
        return;
    g_auto(WpHits) hits = {0};
    if (!wp_task_nearest(
            task, (WpQuery){.origin = *task->search.origin, .radius_mm = NUMBER_REACH_MM, .limit = task->search.limit},
            &has_prefix, &hits))
        return;
    WP_FOR_EACH (hit, &hits.heap) {
        WpFound found = wp_found_of(hit->batch, hit->row, WP_LAYER_PLACES, WP_MATCH_HOUSE);
        found.parts[WP_ADDRESS_HOUSENUMBER] = word;
        found.doubts = WP_DOUBT_PREFIX;
        found.fit = WP_FIT_OF_A_PREFIX - NO_HOUSE;
        wp_ranking_offer(ranking, task, &found, wp_entry_bonus(&(WpEntry){0}, found.extent, wp_task_viewpoint(task)));
    }
}
