/* Finds where two streets meet. */
#include "model/importance.h"
#include "search/find/find.h"
#include "search/rank/explain.h"
#include "search/rank/row_fit.h"

/* Nobody says all of "North Charles Street and East Pratt Street". */
#define SHORTENED 0.04F

enum { FIRST_TRIES = 200, SECOND_TRIES = 20, JOINTS_MAX = 2 };

/* The first street, once there is one. */
typedef struct {
    WpWordSet first_words, joint, second_words;
    const WpEntry *entry;
    const WpEntryRows *rows;
    WpRowFit fit;
} Crossing;

/* Ways that meet share a node. Those that cross on a bridge do not. */
static bool find_shared_point(const WpShape *a, const WpShape *b, WpPoint *shared, WpWorkMeter *meter)
{
    if (!a || !b || !wp_boxes_meet(a->box, b->box)) return false;
    const WpShapePoints ours = wp_shape_points(a), theirs = wp_shape_points(b);
    for (uint32_t i = 0; i < a->point_count; i++) {
        *shared = wp_shape_point(ours, i);
        if (!wp_box_contains(b->box, wp_box_of_point(*shared)) || !wp_work_spend(meter, 1 + b->point_count / 8, NULL))
            continue;
        for (uint32_t k = 0; k < b->point_count; k++)
            if (wp_point_equal(*shared, wp_shape_point(theirs, k))) return true;
    }
    return false;
}

static void offer(const WpNameQuery *query, WpFound found, WpRowFit second)
{
    const Crossing *self = query->context;
    found.extent = wp_box_of_point(found.point);
    found.name = found.parts[WP_ADDRESS_STREET] = self->fit.words | self->joint | second.words;
    found.fit = MIN(MIN(self->fit.score, second.score) + SHORTENED, 1);
    /* That the two meet shows which streets were meant. */
    found.doubts = (self->fit.doubts | second.doubts) & ~WP_DOUBT_PART;
    found.notability = WP_NOTABILITY_OF_A_HOUSE;
    wp_explain(query->task, &found, query->words & ~found.name);
    wp_ranking_offer(query->ranking, query->task, &found, wp_house_bonus(found.extent, wp_task_viewpoint(query->task)));
}

static void visit_second(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed)
{
    const Crossing *self = query->context;
    const WpTask *task = query->task;

    const WpFound street = wp_found_of(rows->batch, rows->first, rows->layer, WP_MATCH_STREET);
    const WpRowFit fit = wp_row_fit(task->text, self->second_words, &street, allowed);
    if (query->core & ~fit.words ||
        wp_span_equal(wp_batch_value(rows->batch, rows->pair), wp_batch_value(self->rows->batch, self->rows->pair)))
        return;
    WP_FOR_EACH_ROW (each, self->entry, self->rows) {
        const WpBatch *batch = each.ref.batch;
        const uint32_t first = each.ref.row;
        if (!wp_boxes_meet(wp_batch_row_box(batch, first), wp_entry_box(entry)) ||
            !wp_task_wants(task, WP_LAYER_STREETS, batch, first))
            continue;
        WpFound found = wp_found_of(batch, first, WP_LAYER_STREETS, WP_MATCH_CROSSING);
        WP_FOR_EACH_ROW (second, entry, rows) {
            found.other = (WpHit){.batch = second.ref.batch, .row = second.ref.row};
            if (find_shared_point(wp_batch_shape(batch, first), wp_batch_shape(second.ref.batch, second.ref.row),
                                  &found.point, task->meter))
                offer(query, found, fit);
        }
    }
}

static void visit_first(WpNameQuery *query, const WpEntry *entry, const WpEntryRows *rows, unsigned allowed)
{
    Crossing *self = query->context;
    const WpTyped *text = query->task->text;
    const WpFound street = wp_found_of(rows->batch, rows->first, rows->layer, WP_MATCH_STREET);
    const WpBox box = wp_entry_box(entry);
    self->entry = entry;
    self->rows = rows;
    self->fit = wp_row_fit(text, self->first_words, &street, allowed);
    if (query->core & ~self->fit.words) return;
    WpNameQuery second = {.task = query->task,
                          .ranking = query->ranking,
                          .words = query->words,
                          .classes = 1U << WP_CLASS_STREET,
                          .passes = WP_PASS_WORDS | WP_PASS_PREFIX,
                          .regions = &box,
                          .region_count = 1,
                          .tries = SECOND_TRIES,
                          .visit = visit_second,
                          .context = self};
    /* The town may follow with no comma. */
    const size_t before = query->ranking->found.count;
    for (WpWordSet words = self->second_words;
         words & ~text->roles[WP_ROLE_STREET] && query->ranking->found.count == before; words &= ~wp_last_of(words)) {
        second.core = words & ~text->roles[WP_ROLE_FILLER];
        wp_name_query_run(&second);
    }
}

void wp_find_crossings(const WpTask *task, WpWordSet words, WpRanking *ranking)
{
    const WpTyped *text = task->text;
    const WpWordSet part = words & wp_typed_part(text, wp_first_word(words)),
                    joints = (text->roles[WP_ROLE_AND] | text->after_and) & part & (part - 1);
    unsigned tried = 0;
    WP_FOR_EACH_WORD (joint, joints) {
        const WpWordSet before = part & wp_word_range(0, joint),
                        own = text->roles[WP_ROLE_AND] & ~text->after_and & 1U << joint,
                        lead = wp_typed_covered(text, WP_ROLE_AND, before) & wp_first_of(before) * 3;
        Crossing crossing = {.first_words = before & ~lead, .joint = own | lead, .second_words = part & ~before & ~own};
        WpNameQuery first = {.task = task,
                             .ranking = ranking,
                             .words = words,
                             .core = crossing.first_words & ~text->roles[WP_ROLE_FILLER],
                             .classes = 1U << WP_CLASS_STREET,
                             .passes = WP_PASS_WHOLE | WP_PASS_WORDS,
                             .tries = FIRST_TRIES,
                             .visit = visit_first,
                             .context = &crossing};
        if (crossing.second_words && tried++ < JOINTS_MAX) wp_name_query_run_by_area(&first);
    }
}
