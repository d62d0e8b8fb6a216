#include "search/answer/somewhere.h"
#include "model/importance.h"
#include "search/address.h"
#include "search/parse/position.h"
#include "search/rank/doubts.h"

enum { ALL_LAYERS = (1 << WP_LAYER_END) - 1, JOINTS_MAX = 2, AREAS_COMPARED = 6 };

/* The place that "near" or "in" refers to may be any, whatever the filters are. */
static WpFound find_anchor(const WpQuestion *question, WpWordSet words, bool is_inside)
{
    g_auto(WpSearchAnswer) answer = {0};
    WpQuestion anchor = {.task = question->task, .words = words, .answer = &answer, .ask = question->ask};
    WpSearch *search = &anchor.task.search;
    search->filter = &(WpFilter){.type = WP_FILTER_AND};
    search->layers = ALL_LAYERS;
    search->accept = NULL;
    search->find_nearest = NULL;
    search->radius_mm = 0;
    search->limit = is_inside ? AREAS_COMPARED : 1;
    question->ask(anchor);
    WP_FOR_EACH (found, &answer.found)
        if (is_inside && found->level == WP_MATCH_AREA &&
            !(found->doubts &
              (answer.found.items->doubts & WP_DOUBTS_OF_THE_NAME ? WP_DOUBTS_INCOMPLETE : WP_DOUBTS_UNSURE)))
            return *found;
    return answer.found.count ? answer.found.items[0] : (WpFound){0};
}

/* A town is often both a node and some boundaries. The smallest that holds the node is the town itself. */
static WpFound with_boundary(const WpTask *task, WpFound town)
{
    g_auto(WpReverse) around = {0};
    WpFound node = town;
    if (town.level != WP_MATCH_AREA || !wp_task_locate(task, &node, &around)) return town;
    const char *name = wp_row_name(&town.hit, NULL);
    WP_FOR_EACH (boundary, &around.boundaries.heap) {
        if (g_strcmp0(name, wp_row_name(boundary, NULL)) != 0) continue;
        town.hit = *boundary;
        town.layer = WP_LAYER_BOUNDARIES;
        break;
    }
    return town;
}

/* Answers the one part from the place that the other names. False if that names none. */
static bool answer_from(WpQuestion question, WpWordSet what, WpWordSet where, bool is_inside)
{
    WpSearchAnswer *answer = question.answer;
    const WpWordSet anchor_words = question.words & ~what;
    WpFound anchor = find_anchor(&question, where, is_inside);
    if (!anchor.confidence || anchor.doubts & WP_DOUBTS_GRAVE) return false;
    if (is_inside) anchor = with_boundary(&question.task, anchor);
    const WpShape *shape = wp_match_is_stored(anchor.level) ? wp_batch_shape(anchor.hit.batch, anchor.hit.row) : NULL;
    is_inside &=
        shape ? wp_shape_has_area(shape) && anchor.level != WP_MATCH_STREET
              : anchor.level == WP_MATCH_AREA && wp_importance(anchor.hit.batch, anchor.hit.row, anchor.layer).reach_mm;
    const WpOrigin origin = wp_origin_of(anchor.point);
    if (!is_inside) question.task.search.origin = &origin;
    question.area = is_inside ? &anchor : NULL;
    question.words = what;
    question.may_split = false;
    /* Something that is only named after the place that was meant may be anywhere. */
    const bool is_namesake = anchor.doubts & (WP_DOUBT_OTHER_KIND | WP_DOUBT_SOME_WORDS) ||
                             (anchor.doubts & WP_DOUBT_NAMESAKE && anchor.doubts & WP_DOUBT_PART);
    question.doubts = is_namesake ? WP_DOUBT_MOST_WORDS : anchor.doubts;
    question.ask(question);
    /* A reading in two parts that finds nothing may have been the wrong one. */
    if (!answer->found.count && (!answer->filter.count || anchor.doubts & WP_DOUBTS_UNSURE)) {
        wp_search_answer_clear(answer);
        return false;
    }
    answer->anchor = anchor;
    answer->anchor_words = anchor_words;
    answer->is_inside = is_inside;
    answer->ignored_words |= anchor.ignored;
    return true;
}

bool wp_answer_in_two(const WpQuestion *question, WpCategoryTest test, bool needs_kind)
{
    const WpTyped *text = question->task.text;
    const WpWordSet words = question->words, here = wp_typed_covered(text, WP_ROLE_HERE, words);
    WpWordSet tried = 0;
    for (size_t i = 0; i < text->mentions.count && wp_word_count(tried) < JOINTS_MAX; i++) {
        const WpRole role = text->mentions.items[i].meaning->role;
        const WpWordSet start = wp_first_of(text->mentions.items[i].words);
        if ((role != WP_ROLE_NEAR && role != WP_ROLE_IN) || !(start & words & ~here & ~tried)) continue;
        WpWordSet joint = start;
        bool is_inside = false;
        WP_FOR_EACH (mention, &text->mentions) {
            const WpRole its = mention->meaning->role;
            if (wp_first_of(mention->words) != start || (its != WP_ROLE_NEAR && its != WP_ROLE_IN)) continue;
            is_inside = its == WP_ROLE_IN || (is_inside && mention->words == joint);
            joint = mention->words;
        }
        WpWordSet what = words & (start - 1), where = words & ~what & ~joint;
        for (WpWordSet tail = where & (where - 1); tail; tail &= tail - 1) {
            const WpParsedKind more = wp_read_kind(text, tail, test);
            if (more.rest || more.kinds || more.strength == WP_KIND_NONE ||
                !(more.time.says_open || (more.qualities && more.ignored)))
                continue;
            what |= tail;
            where &= ~tail;
            break;
        }
        if (!what || !where) continue;
        const WpParsedKind kind = wp_read_kind(text, what, test);
        if (needs_kind ? kind.rest || !kind.strength : !(what & ~wp_typed_idle(text, what))) continue;
        tried |= start;
        if (answer_from(*question, what, where, is_inside)) return true;
    }
    return false;
}

bool wp_answer_at_position(const WpQuestion *question)
{
    const WpTyped *text = question->task.text;
    const WpWordSet words = question->words;
    WP_FOR_EACH_WORD (word, question->may_split ? words & text->numbers & ~wp_first_of(words) : 0) {
        const WpWordSet before = words & wp_word_range(0, word),
                        joint =
                            wp_typed_covered(text, WP_ROLE_NEAR, before) | wp_typed_covered(text, WP_ROLE_IN, before),
                        what = before & ~joint;
        WpPoint point;
        if (what & ~text->numbers && wp_read_position(text, words & ~before, &point))
            return answer_from(*question, wp_first_to_last(what), words & ~before, false);
    }
    return false;
}

/* The words beside a kind that are the whole name of a town, as in "pharmacy Vaduz", or of any other place. */
static WpWordSet place_beside(const WpQuestion *question, const WpParsedKind *kind, bool only_areas)
{
    WP_FOR_EACH (mention, wp_typed_terms_names(question->task.terms)) {
        const WpWordSet words = mention->words, others = kind->rest & ~words;
        const bool has_rest =
            words & kind->rest && (!others || (others > words && !(others & ~question->task.terms->areas)));
        if (has_rest && !(words & ~question->words) && (mention->is_area || !only_areas) &&
            (kind->kinds | kind->qualities) & ~words)
            return words | others;
    }
    return 0;
}

bool wp_answer_beside(const WpQuestion *question, const WpParsedKind *kind, bool is_inside)
{
    const WpWordSet place =
        question->may_split && kind->strength == WP_KIND_SURE ? place_beside(question, kind, is_inside) : 0;
    return place && answer_from(*question, question->words & ~place, place, is_inside);
}
