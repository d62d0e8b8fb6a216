#include "search/answer/answer.h"
#include "search/answer/kind.h"
#include "search/answer/named.h"
#include "search/answer/somewhere.h"
#include "search/find/find.h"
#include "search/find/kinds.h"
#include "search/parse/position.h"

enum { CODE_LETTERS_MAX = 2 }; /* as in "Paris TX" */

static void answer_position(const WpQuestion *question, WpPoint point)
{
    const WpTask *task = &question->task;
    const WpLocator locator = wp_task_locator(task);
    const WpOrigin origin = wp_origin_of(point);
    g_auto(WpReverse) reverse = {0};
    if (!wp_task_goes_on(task) || !wp_reverse_geocode(&locator, &origin, &reverse, task->error)) return;
    const WpFound found = {.hit.key.distance_mm = task->search.origin ? wp_distance_mm(task->search.origin, point) : -1,
                           .point = point,
                           .extent = wp_box_of_point(point),
                           .level = WP_MATCH_POSITION,
                           .address = reverse.address,
                           .confidence = wp_confidence(0),
                           .fit = 1,
                           .is_located = true};
    wp_vector_push(&question->answer->found, found);
}

/* Whether some name is just these words, as "Hotel am See" may be, or begins with them. */
static bool is_a_name(const WpQuestion *question, const WpRanking *names)
{
    WP_FOR_EACH (found, &names->found)
        if (!(found->doubts & (WP_DOUBTS_INCOMPLETE | WP_DOUBT_OTHER_KIND)) && found->name == question->words &&
            (!(found->doubts & WP_DOUBTS_OF_THE_NAME & ~WP_DOUBT_TYPO) ||
             (found->in_order && wp_is_near(&question->task, found))))
            return true;
    return false;
}

/* No name explains all of the words, so any other reading is worth a try. */
static bool answer_otherwise(const WpQuestion *question, const WpTask *for_names, WpParsedKind *kind, WpRanking *names)
{
    WpTask task = question->task;
    const WpCategoryTest test = wp_task_category_test(&task);
    if (question->may_split && wp_answer_in_two(question, test, false)) return true;
    if (wp_answer_narrowed_name(question, for_names, *kind)) return true;
    WpParsedKind corrected = *kind;
    wp_read_mistyped_kind(task.text, test, &corrected);
    const bool is_kind = corrected.strength && !corrected.rest;
    /* One mistyped word for a kind means that kind, even though many names have the word too. */
    if (!is_kind || wp_word_count(question->words & ~kind->ignored) > 1) wp_find_typos(question, for_names, names);
    const WpFound *best = wp_ranking_best(names, WP_DOUBTS_INCOMPLETE | WP_DOUBT_OTHER_KIND |
                                                     (is_kind ? WP_DOUBT_PART | WP_DOUBT_NAMESAKE : 0));
    if (best && (best->name == question->words || !is_kind)) return false;
    if (is_kind) wp_add_kind(question, &corrected);
    if (is_kind && !question->answer->found.count) {
        wp_search_answer_clear(question->answer);
        wp_find_typos(question, for_names, names);
        return false;
    }
    return is_kind || wp_answer_beside(question, kind, false);
}

static bool may_be_a_typo(const WpTask *task, WpWordSet words, const WpParsedKind *kind)
{
    const WpTyped *text = task->text;
    if (wp_word_count(words & ~kind->ignored) < 2 ||
        wp_typed_word(text, wp_end_word(words) - 1).size <= CODE_LETTERS_MAX || words & text->after_comma & (words - 1))
        return false;
    WP_FOR_EACH_WORD (word, kind->rest & ~text->roles[WP_ROLE_NEAR])
        if (!wp_typed_terms_of(task->terms, word, WP_TERMS_SPELT)->count) return true;
    return !wp_typed_terms_areas(task->terms) && !kind->strength;
}

static void answer_question(WpQuestion question)
{
    WpTask *task = &question.task, for_names = *task;
    const WpWordSet words = question.words;
    const WpCategoryTest test = wp_task_category_test(task);
    WpPoint point;
    if (wp_read_position(task->text, words, &point)) {
        answer_position(&question, point);
        return;
    }
    if (wp_answer_at_position(&question)) return;
    g_auto(WpNarrowing) inside = {0};
    if (question.area) wp_narrow(&for_names, &(WpParsedKind){0}, question.area, &inside);
    WpParsedKind kind = task->search.form != WP_FORM_OF_ANYTHING ? (WpParsedKind){.rest = words}
                                                                 : wp_read_kind(task->text, words, test);
    if (kind.strength && !kind.rest) {
        /* The presets list brands among their terms. */
        if (!(kind.is_by_term && wp_answer_narrowed_name(&question, &for_names, kind)))
            wp_answer_kind(&question, &for_names, &kind);
        return;
    }
    g_auto(WpRanking) names = {0};
    wp_find_whole_names(&for_names, words, WP_PASSES_EXACT, &names);
    /* Where no word is a kind or a town, or one is unknown, a typo costs less to try than the other forms. */
    question.has_tried_typo =
        !names.found.count && !(words & task->text->numbers) && may_be_a_typo(&for_names, words, &kind);
    if (question.has_tried_typo) wp_find_whole_names(&for_names, words, WP_PASS_TYPO, &names);
    const bool is_name = is_a_name(&question, &names);
    if (!is_name && question.may_split && kind.strength &&
        (wp_answer_in_two(&question, test, true) || wp_answer_beside(&question, &kind, true)))
        return;
    wp_find_other_forms(&for_names, words, &names);
    const WpFound *best = wp_ranking_best(&names, WP_DOUBTS_OF_A_MISS);
    if (task->search.form != WP_FORM_OF_ANYTHING || is_name || best)
        wp_find_typos(&question, &for_names, &names);
    else if (answer_otherwise(&question, &for_names, &kind, &names))
        return;
    best = names.found.count ? names.found.items : NULL;
    /* "Spicy pizza" is still a pizza, unless a name explains more of it. */
    const bool is_kind = kind.strength == WP_KIND_SURE &&
                         (!best || (best->doubts & WP_DOUBTS_INCOMPLETE && best->level != WP_MATCH_HOUSE &&
                                    !(best->name & kind.rest && best->name & kind.kinds)));
    if (is_kind && wp_typed_covered(task->text, WP_ROLE_NEAR, kind.rest)) question.doubts |= WP_DOUBT_MOST_WORDS;
    if (is_kind && !(words & task->text->numbers && best)) wp_add_kind(&question, &kind);
    wp_add_names(&question, &for_names, &names, task->search.limit);
}

/* A text that is still being typed keeps the answer that it had, and one that only asks gets whatever is near. */
static void answer_unfinished(WpQuestion question)
{
    const WpTyped *text = question.task.text;
    const WpWordSet last = wp_typed_last(text), before = question.words & ~last;
    WpSearchAnswer *answer = question.answer;
    WP_AUTO_VECTOR WpMeanings meanings = {0};
    bool only_asks = wp_typed_idle(text, question.words) == question.words;
    for (WpWordSet tail = question.words;
         tail && !only_asks && !(question.words & ~tail & ~wp_typed_idle(text, question.words & ~tail));
         tail &= tail - 1) {
        wp_vocabulary_complete(text->vocabulary, wp_typed_span(text, tail), WP_BY_ALIAS, &meanings);
        WP_FOR_EACH (meaning, &meanings)
            only_asks |= (*meaning)->role >= WP_ROLE_HERE;
    }
    question.doubts = WP_DOUBT_MOST_WORDS;
    if (only_asks && question.task.search.origin) {
        const WpMeaning anything = {.role = WP_ROLE_KIND, .category = WP_CATEGORY_POI};
        wp_add_kind(
            &question,
            &(WpParsedKind){.strength = WP_KIND_LOOSE, .ignored = question.words, .count = 1, .meanings = {&anything}});
    } else if (before && !answer->filter.count) {
        question.words = before;
        answer_question(question);
        answer->ignored_words |= last;
        if (!answer->found.count) wp_search_answer_clear(answer);
    }
}

void wp_answer_words(WpTask task, WpWordSet words, WpSearchAnswer *answer)
{
    const WpQuestion question = {.task = task,
                                 .words = words,
                                 .may_split = task.search.form == WP_FORM_OF_ANYTHING,
                                 .answer = answer,
                                 .ask = answer_question};
    answer_question(question);
    if (!answer->found.count && task.search.form == WP_FORM_OF_ANYTHING) answer_unfinished(question);
}
