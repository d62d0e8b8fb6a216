/* Finds places, streets and areas by their names. */
#include "search/find/find.h"
#include "search/parse/address.h"
#include "search/rank/explain.h"
#include "search/rank/row_fit.h"

#define FIT_OF_A_BRAND 0.95F /* under another of its names */
#define OTHER_KIND 0.03F
#define AFTER_ITS_TOWN 0.05F

enum {
    NAMED = (1 << WP_CLASS_HOUSES) - 1,
    WAYS_TRIED = 12,
    TRIES_DESCRIBED = 2000,
    TRIES_GUESSED = 40,
    GUESSES_MAX = 4,
    BESIDE_E7 = 70000
};

void wp_offer_street(const WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, const WpFound *found)
{
    const WpTask *task = query->task;
    const WpOrigin centre =
        task->search.origin ? *task->search.origin : wp_origin_of(wp_box_centre(wp_entry_box(entry)));
    WP_AUTO_VECTOR WpRowRefs ways = {0};
    double nearest = INFINITY;
    WpBox extent = WP_BOX_EMPTY;
    WP_FOR_EACH_ROW (each, entry, rows) {
        const WpRowRef row = each.ref;
        if (!wp_span_equal(wp_batch_search(row.batch, row.row), wp_batch_search(rows->batch, rows->first)) ||
            !wp_task_wants(task, rows->layer, row.batch, row.row))
            continue;
        const WpBox box = wp_batch_row_box(row.batch, row.row);
        const double haversine = wp_box_haversine_bound(box, &centre);
        extent = wp_box_union(extent, box);
        wp_vector_push(&ways, row);
        if (haversine >= nearest) continue;
        nearest = haversine;
        ways.items[ways.count - 1] = ways.items[0];
        ways.items[0] = row;
    }
    task->meter->steps += ways.count;
    /* A long street runs through several towns. */
    for (size_t i = 0; i < ways.count; i += 1 + ways.count / WAYS_TRIED) {
        WpFound way = *found;
        way.hit.batch = ways.items[i].batch;
        way.hit.row = ways.items[i].row;
        way.point = way.hit.batch->points[way.hit.row];
        way.extent = extent;
        wp_explain(task, &way, query->words & ~way.name & ~way.parts[WP_ADDRESS_HOUSENUMBER]);
        wp_ranking_offer(query->ranking, task, &way,
                         wp_entry_bonus(entry, wp_batch_row_box(way.hit.batch, way.hit.row), wp_task_viewpoint(task)));
        if (!(way.doubts & (WP_DOUBT_TOWN | WP_DOUBT_AREA)) || !(way.parts[WP_ADDRESS_CITY] & task->terms->areas))
            return;
    }
}

/* The café of a park has "park" in its name, and is none. */
static void check_kind(const WpTyped *text, WpWordSet words, WpFound *found)
{
    WpWordSet kinds = 0;
    WP_FOR_EACH (mention, &text->mentions)
        if (mention->meaning->role == WP_ROLE_KIND && mention->meaning->evidence >= WP_BY_NAME &&
            !(mention->words & ~words))
            kinds |= mention->words;
    const WpWordSet streets = words & text->roles[WP_ROLE_STREET];
    if (!(kinds | streets) || !(found->name & ~kinds & ~streets)) return;
    found->is_of_kind = found->level == WP_MATCH_STREET
                            ? streets && !kinds
                            : wp_row_kind_words(text, words, &found->hit, WP_BY_MINOR_NAME) & kinds;
    if (found->is_of_kind || (found->level == WP_MATCH_STREET && streets)) return;
    found->doubts |= WP_DOUBT_NAMESAKE;
    if ((found->doubts & (WP_DOUBT_PART | WP_DOUBT_PREFIX)) != WP_DOUBT_PART || !(kinds & found->name)) return;
    found->doubts |= WP_DOUBT_OTHER_KIND;
    found->fit -= OTHER_KIND;
}

static void offer(const WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, WpRowFit fit)
{
    const WpTask *task = query->task;
    const WpMatchLevel level = entry->class == WP_CLASS_AREA     ? WP_MATCH_AREA
                               : entry->class == WP_CLASS_STREET ? WP_MATCH_STREET
                                                                 : WP_MATCH_PLACE;
    /* A part of an address names no shop, though any row of a table may be a town. */
    if ((level == WP_MATCH_STREET && task->search.form == WP_FORM_OF_AN_AREA) ||
        (level == WP_MATCH_PLACE && task->search.form >= WP_FORM_OF_AN_ADDRESS &&
         wp_batch_kind(rows->batch, rows->first) != WP_KIND_ROW))
        return;
    WpFound found = wp_found_of(rows->batch, rows->first, rows->layer, level);
    found.name = fit.words;
    found.fit = fit.score;
    found.doubts = fit.doubts;
    found.in_order = fit.in_order;
    found.is_minor = entry->is_minor;
    found.notability = wp_entry_notability(entry);
    check_kind(task->text, query->words & ~(fit.doubts & WP_DOUBT_PREFIX ? wp_typed_last(task->text) : 0), &found);
    if (entry->is_minor && !found.is_of_kind) found.doubts |= WP_DOUBT_NAMESAKE;
    const float bonus = wp_entry_bonus(entry, wp_entry_box(entry), wp_task_viewpoint(task));
    if (WP_FIT_WEIGHT * found.fit + bonus <= wp_ranking_floor(query->ranking, task)) return;
    if (level == WP_MATCH_STREET) {
        wp_offer_street(query, entry, rows, &found);
        return;
    }
    if (!wp_task_wants(task, rows->layer, rows->batch, rows->first)) return;
    wp_explain(task, &found, query->words & ~fit.words);
    /* A name after a town and a comma is more likely its state. */
    if (level == WP_MATCH_PLACE && found.parts[WP_ADDRESS_CITY] && found.parts[WP_ADDRESS_CITY] < found.name &&
        wp_first_of(found.name) & task->text->after_comma) {
        found.fit -= AFTER_ITS_TOWN;
        found.doubts |= WP_DOUBT_RIVAL;
    }
    /* A part of a name beside words that mean nothing is no answer. */
    if (found.doubts & WP_DOUBTS_OF_THE_NAME && found.doubts & WP_DOUBT_MOST_WORDS) return;
    wp_ranking_offer(query->ranking, task, &found, wp_entry_bonus(entry, found.extent, wp_task_viewpoint(task)));
}

static void weigh(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed)
{
    const WpFound row = {.hit = {.batch = rows->batch, .row = rows->first}, .layer = rows->layer};
    const WpRowFit fit = wp_row_fit(query->task->text, query->words, &row, allowed);
    /* The words of the core may lie in several of the names, as a brand and a branch do. */
    const WpWordSet rest = query->core & ~fit.words;
    if (fit.words && (!rest || wp_row_fit(query->task->text, rest, &row, allowed).words == rest))
        offer(query, entry, rows, fit);
}

static WpNameQuery query_of(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking)
{
    return (WpNameQuery){.task = task,
                         .ranking = ranking,
                         .words = words,
                         .core = words,
                         .classes = NAMED,
                         .passes = passes,
                         .visit = weigh};
}

static void find_brand(const WpNameQuery *query, const WpMention *brand)
{
    const WpTask *task = query->task;
    g_auto(WpBytes) scratch = {0};
    WpPhrase name;
    wp_phrase_init(&name, wp_span_of_text(brand->meaning->value), &scratch);
    g_auto(WpWordTerms) terms = {0};
    if (name.count) wp_word_terms_find(&terms, task->lexicon, wp_phrase_whole(&name), true, false);
    g_auto(WpLookup) lookup = wp_task_lookup_terms(task, 1U << WP_CLASS_PLACE | 1U << WP_CLASS_LANDMARK, &terms);
    WpEntryRows rows;
    for (const WpEntry *entry;
         (entry = wp_lookup_next(&lookup, wp_ranking_floor(query->ranking, task) - WP_FIT_WEIGHT * FIT_OF_A_BRAND)) &&
         wp_task_rows(task, entry, &rows);)
        offer(query, entry, &rows, (WpRowFit){.words = brand->words, .score = FIT_OF_A_BRAND});
}

void wp_find_whole_names(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking)
{
    WpNameQuery query = query_of(task, words, passes, ranking);
    wp_name_query_run(&query);
    WP_FOR_EACH (mention, &task->text->mentions)
        if (passes & WP_PASS_WORDS && mention->meaning->role == WP_ROLE_BRAND && mention->words == words)
            find_brand(&query, mention);
}

/* The words at the end that name areas. Any earlier one may be the name itself. */
static WpWordSet trailing_areas(const WpTask *task, WpWordSet words, WpWordSet idle)
{
    const WpTyped *text = task->text;
    const WpWordSet areas = task->terms->areas | wp_typed_covered(text, WP_ROLE_STATE, words) |
                            wp_typed_covered(text, WP_ROLE_COUNTRY, words) | wp_read_postcode(text, words) | idle,
                    others = words & ~areas;
    return others ? words & ~wp_word_range(0, wp_end_word(others)) : 0;
}

void wp_find_described_names(const WpTask *task, WpWordSet words, unsigned passes, WpRanking *ranking)
{
    const WpTyped *text = task->text;
    const WpNameMentions *names = wp_typed_terms_names(task->terms);
    const WpWordSet idle = wp_typed_idle(text, words), plain = words & ~idle,
                    placed = plain & ~trailing_areas(task, words, idle),
                    kinds =
                        wp_typed_covered(text, WP_ROLE_KIND, words) | wp_typed_covered(text, WP_ROLE_CUISINE, words),
                    first_part = plain ? plain & wp_typed_part(text, wp_first_word(plain)) : 0;
    const WpWordSet cores[] = {words,
                               plain,
                               placed,
                               first_part,
                               plain & ~task->terms->areas,
                               plain & ~kinds,
                               placed & ~kinds,
                               placed & ~text->roles[WP_ROLE_KIND]};
    WpNameQuery query = query_of(task, words, passes, ranking);
    /* What has all of the words may be named after something beside it, and then only that is looked for. */
    const WpFound *namesake = wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_PREFIX);
    const WpBox beside = namesake ? wp_box_widened(namesake->extent, BESIDE_E7) : WP_BOX_EMPTY;
    query.regions = &beside;
    query.region_count = namesake && namesake->name == words;
    for (size_t i = 1;
         i < G_N_ELEMENTS(cores) &&
         !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBTS_OF_THE_NAME | (kinds ? WP_DOUBT_NAMESAKE : 0));
         i++) {
        query.core = cores[i];
        for (size_t earlier = 0; earlier < i; earlier++)
            query.core = cores[earlier] == cores[i] ? 0 : query.core;
        /* Half of the places would have a word such as "street" or "cafe". */
        query.tries = query.core & ~(text->roles[WP_ROLE_STREET] | kinds | text->numbers) && i < 4 ? TRIES_DESCRIBED
                                                                                                   : TRIES_GUESSED;
        wp_name_query_run_by_area(&query);
    }
    if (!(passes & WP_PASS_WHOLE) || query.region_count) return;
    WP_FOR_EACH (mention, &text->mentions)
        if (mention->meaning->role == WP_ROLE_BRAND && mention->words == placed && placed != words)
            find_brand(&query, mention);
    query.passes = WP_PASS_WHOLE;
    query.tries = TRIES_GUESSED;
    for (size_t i = 0, guesses = 0;
         i < names->count && guesses < GUESSES_MAX &&
         !wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBTS_OF_THE_NAME | WP_DOUBT_SLIGHT);
         i++) {
        query.core = names->items[i].words;
        if (query.core & ~words || query.core == words || !(query.core & plain & ~text->roles[WP_ROLE_STREET]))
            continue;
        guesses++;
        wp_name_query_run_by_area(&query);
    }
}
