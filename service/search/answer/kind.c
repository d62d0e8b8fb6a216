#include "search/answer/kind.h"
#include "model/importance.h"
#include "search/answer/named.h"
#include "search/find/find.h"
#include "search/find/kinds.h"

#define FIT_OF_A_NAME 0.95F /* as opposed to that of an operator, or of a part of a name */

/* Which names come before the places of a kind. */
typedef enum { ONLY_TOWNS, WHOLE_NAMES, PREFIXED_NAMES } Precedence;

static bool precedes_kind(const WpTask *task, const WpFound *name, Precedence precedence)
{
    const bool is_whole = !(name->doubts & WP_DOUBTS_UNSURE) && name->fit > FIT_OF_A_NAME;
    if (name->level == WP_MATCH_AREA && is_whole) return true;
    return precedence != ONLY_TOWNS && wp_is_near(task, name) &&
           (is_whole ? !name->is_minor : precedence == PREFIXED_NAMES && name->in_order);
}

static void report_narrowing(WpNarrowing *narrowing, bool is_kind, WpSearchAnswer *answer)
{
    if (wp_asks_time(&narrowing->own.time) && !wp_asks_time(&answer->time))
        answer->time = wp_local_time_copy(&narrowing->own.time);
    if (!is_kind) return;
    WP_FOR_EACH (parameter, &narrowing->parameters)
        wp_parameters_add(&answer->filter, parameter->name, parameter->value);
    WP_FOR_EACH (category, &narrowing->categories)
        wp_vector_push(&answer->categories, *category);
}

void wp_add_kind(const WpQuestion *question, const WpParsedKind *kind)
{
    WpTask task = question->task;
    const WpWordSet words = question->words;
    const WpFound *area = question->area;
    g_auto(WpNarrowing) narrowing = {0};
    /* From outside a town with no edge, the nearest place would be one that is hardly in it. */
    const bool starts_there =
        area && (!task.search.origin || (!wp_batch_shape(area->hit.batch, area->hit.row) &&
                                         wp_distance_mm(task.search.origin, area->point) >
                                             wp_importance(area->hit.batch, area->hit.row, area->layer).reach_mm / 3));
    const WpOrigin start = starts_there ? wp_origin_of(area->point) : wp_task_start(&task);
    const bool is_most = 2 * wp_phrase_size_of(&task.text->phrase, kind->rest) >
                         wp_phrase_size_of(&task.text->phrase, words & ~kind->ignored);
    const WpFound model = {.ignored = kind->ignored | kind->rest,
                           .doubts = question->doubts |
                                     (is_most      ? WP_DOUBT_MOST_WORDS
                                      : kind->rest ? WP_DOUBT_SOME_WORDS
                                                   : 0) |
                                     (kind->strength == WP_KIND_LOOSE || kind->is_by_term ? WP_DOUBT_PART : 0)};
    wp_narrow(&task, kind, area, &narrowing);
    wp_find_nearest(&task, &start, &model, &question->answer->found);
    report_narrowing(&narrowing, true, question->answer);
    question->answer->ignored_words |= model.ignored;
    const WpWordSet time = kind->time.words;
    if (!time || !wp_parameters_find(&question->answer->filter, "open_at")) return;
    /* The small words in "open on Sunday at 9" belong to the time. */
    question->answer->time_words = time | (wp_first_to_last(time) & kind->ignored);
}

void wp_answer_kind(const WpQuestion *question, const WpTask *for_names, const WpParsedKind *kind)
{
    const size_t limit = question->task.search.limit;
    const WpWordSet words = question->words;
    const bool is_loose = kind->strength == WP_KIND_LOOSE,
               is_one_phrase = kind->phrases == 1 && (kind->kinds | kind->qualities) == words;
    /* If the words are surely one kind, only a town of that name, such as Bar, comes before its places. But "Café de"
     * is more likely the prefix of a name. */
    const Precedence precedence = kind->strength == WP_KIND_SURE && (is_one_phrase || kind->ends_near) ? ONLY_TOWNS
                                  : is_loose || (kind->ignored & wp_typed_last(for_names->text) && !kind->ends_near)
                                      ? PREFIXED_NAMES
                                      : WHOLE_NAMES;
    g_auto(WpRanking) names = {0}, first = {0};
    if (precedence != ONLY_TOWNS || wp_typed_terms_areas(for_names->terms))
        wp_find_whole_names(for_names, words,
                            precedence == PREFIXED_NAMES ? WP_PASSES_EXACT
                                                         : WP_PASS_WHOLE | (is_one_phrase ? 0 : WP_PASS_WORDS),
                            &names);
    WP_FOR_EACH (name, &names.found)
        if ((is_loose && !kind->is_prefix) ||
            precedes_kind(for_names, name, kind->is_likely ? WHOLE_NAMES : precedence))
            wp_vector_push(&first.found, *name);
    /* A loose term is no reason to fill the answer with other places than the one that has this name. */
    const bool is_name = (is_loose || (kind->phrases > 1 && !kind->qualities && !kind->ignored)) && names.found.count &&
                         precedes_kind(for_names, names.found.items, WHOLE_NAMES);
    wp_add_names(question, for_names, &first, is_name ? 0 : (limit + 1) / 2);
    /* The names keep some room beside a kind that is only a guess. */
    WpQuestion for_kind = *question;
    if (is_loose) for_kind.task.search.limit -= MIN(names.found.count - first.found.count, limit / 3);
    if (!is_name) wp_add_kind(&for_kind, kind);
    if (!is_loose && question->answer->found.count) return;
    if (kind->is_prefix && !question->answer->found.count) wp_search_answer_clear(question->answer);
    if (precedence != PREFIXED_NAMES && !is_name) wp_find_whole_names(for_names, words, WP_PASSES_EXACT, &names);
    wp_add_names(question, for_names, &names, limit);
}

static bool is_stretch(WpWordSet words)
{
    return words && words == wp_first_to_last(words);
}

bool wp_answer_narrowed_name(const WpQuestion *question, const WpTask *for_names, WpParsedKind kind)
{
    if (!(kind.time.says_open || kind.qualities) || !is_stretch(kind.rest | kind.kinds)) return false;
    size_t count = 0;
    for (size_t i = 0; i < kind.count; i++)
        if (kind.meanings[i]->role == WP_ROLE_QUALITY) kind.meanings[count++] = kind.meanings[i];
    kind.count = count;
    WpQuestion name = {
        .task = *for_names, .words = kind.rest | kind.kinds, .doubts = question->doubts, .answer = question->answer};
    g_auto(WpRanking) plain = {0}, names = {0};
    g_auto(WpNarrowing) narrowing = {0};
    wp_find_whole_names(&name.task, name.words, WP_PASSES_EXACT, &plain);
    wp_find_other_forms(&name.task, name.words, &plain);
    const WpFound *best =
        wp_ranking_best(&plain, kind.rest ? WP_DOUBTS_INCOMPLETE | WP_DOUBT_PREFIX : WP_DOUBTS_UNSURE);
    if (!best) return false;
    wp_narrow(&name.task, &kind, NULL, &narrowing);
    wp_find_whole_names(&name.task, name.words, WP_PASSES_EXACT, &names);
    wp_find_other_forms(&name.task, name.words, &names);
    while (names.found.count && names.found.items[names.found.count - 1].doubts & WP_DOUBTS_INCOMPLETE)
        names.found.count--;
    /* If no place of that name has the quality or is open then, the answer says that those words were ignored. */
    const bool is_met = names.found.count;
    name.doubts |= is_met ? 0 : WP_DOUBT_SOME_WORDS;
    wp_add_names(&name, is_met ? &name.task : for_names, is_met ? &names : &plain, name.task.search.limit);
    report_narrowing(&narrowing, false, name.answer);
    name.answer->ignored_words |= is_met ? kind.ignored : question->words & ~name.words;
    return true;
}
