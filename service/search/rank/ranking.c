#include "search/rank/ranking.h"
#include "model/importance.h"
#include "search/rank/same_place.h"

/* How far behind the best an answer may be. */
#define SCORE_WINDOW 4.0F
#define FIT_WINDOW 0.3F
#define FIT_OF_A_RIVAL 0.012F
#define NOTABILITY_OF_A_RIVAL 0.45F
#define FIT_OF_A_NAMESAKE 0.16F

enum { WANTED_MIN = 6, HOUSE_APART_M = 60, PLACE_APART_M = 200, NAMED_AFTER_M = 500 };

/* One more than is asked for, since two may turn out to be one street. A short list still needs its rivals. */
static size_t wanted_by(const WpTask *task)
{
    return MAX(task->search.limit + 1, WANTED_MIN);
}

float wp_ranking_floor(const WpRanking *ranking, const WpTask *task)
{
    const WpFounds *found = &ranking->found;
    if (!found->count) return -INFINITY;
    return MAX(found->items[0].score - SCORE_WINDOW,
               found->count == wanted_by(task) ? found->items[found->count - 1].score : -INFINITY);
}

static bool is_rival(const WpFound *other, const WpFound *found)
{
    if (other->doubts & ~found->doubts & (WP_DOUBT_NAMESAKE | WP_DOUBTS_OF_THE_NAME) ||
        other->fit < found->fit - FIT_OF_A_RIVAL || other->notability < found->notability - NOTABILITY_OF_A_RIVAL)
        return false;
    if (found->level == WP_MATCH_HOUSE)
        return wp_gap_m(wp_box_of_point(found->point), wp_box_of_point(other->point)) > HOUSE_APART_M;
    return wp_gap_m(found->extent, other->extent) > PLACE_APART_M;
}

static int64_t distance_of(const WpFound *found, const WpOrigin *origin)
{
    return wp_match_is_stored(found->level) ? wp_batch_distance_mm(found->hit.batch, found->hit.row, origin)
                                            : wp_distance_mm(origin, found->point);
}

static bool locate(const WpTask *task, WpFound *found)
{
    g_auto(WpReverse) around = {0};
    return found->is_located || wp_task_locate(task, found, &around);
}

static bool is_accepted(const WpTask *task, WpFound *found)
{
    const WpSearch *search = &task->search;
    if (search->radius_mm && search->origin && distance_of(found, search->origin) > search->radius_mm) return false;
    return !search->accept || (locate(task, found) && search->accept(search, found));
}

/* Rivals fit equally well but lie apart. They are marked at once, since one may not stay in the list. Streets wait
 * until their towns are known. */
static void mark_rivals(WpFounds *kept, WpFound *found)
{
    WP_FOR_EACH (other, kept) {
        const bool marks_new =
                       found->level != WP_MATCH_STREET && !(found->doubts & WP_DOUBT_RIVAL) && is_rival(other, found),
                   marks_old =
                       other->level != WP_MATCH_STREET && !(other->doubts & WP_DOUBT_RIVAL) && is_rival(found, other);
        if (!(marks_new || marks_old) || (found->level != WP_MATCH_HOUSE && wp_are_one_place(other, found))) continue;
        found->doubts |= marks_new ? WP_DOUBT_RIVAL : 0;
        other->doubts |= marks_old ? WP_DOUBT_RIVAL : 0;
    }
}

/* Only its town tells whether another stretch is the same street. Stretches left apart would crowd out other answers.
 */
static bool are_one_answer(const WpTask *task, WpFound *a, WpFound *b)
{
    return wp_are_one_place(a, b) ||
           (wp_may_be_one_street(a, b) && locate(task, a) && locate(task, b) && wp_are_one_place(a, b));
}

void wp_ranking_offer(WpRanking *ranking, const WpTask *task, WpFound *found, float bonus)
{
    WpFounds *kept = &ranking->found;
    found->score = WP_FIT_WEIGHT * found->fit + bonus;
    const bool is_wanted = found->score > wp_ranking_floor(ranking, task);
    if ((!is_wanted && found->level != WP_MATCH_HOUSE) || !is_accepted(task, found)) return;
    mark_rivals(kept, found);
    if (!is_wanted) return;
    for (size_t i = kept->count; i-- > 0;) {
        WpFound *other = &kept->items[i];
        if (!are_one_answer(task, other, found)) continue;
        const WpBox both = wp_box_union(other->extent, found->extent);
        if (found->level == WP_MATCH_STREET) other->extent = found->extent = both;
        if (other->score >= found->score) return;
        wp_vector_remove(kept, i);
    }
    size_t place = 0;
    WP_FOR_EACH (other, kept)
        place += other->score >= found->score;
    (void)wp_vector_reserve(kept, wanted_by(task) + 1 - kept->count);
    memmove(kept->items + place + 1, kept->items + place, (kept->count - place) * sizeof *found);
    kept->items[place] = *found;
    kept->count = MIN(kept->count + 1, wanted_by(task));
    ranking->best_fit = MAX(ranking->best_fit, found->fit);
}

const WpFound *wp_ranking_best(const WpRanking *ranking, unsigned doubts)
{
    WP_FOR_EACH (found, &ranking->found)
        if (!(found->doubts & doubts)) return found;
    return NULL;
}

static void move_to_front(WpFounds *found, size_t place)
{
    const WpFound moved = found->items[place];
    memmove(found->items + 1, found->items, place * sizeof moved);
    found->items[0] = moved;
}

/* A stop called "Opera" fits the text better than the National Opera beside it, but people mean the opera. */
static void put_thing_before_its_namesake(WpFounds *found)
{
    const WpFound *first = found->items;
    for (size_t i = 1; i < found->count && first->doubts & WP_DOUBT_NAMESAKE; i++) {
        const WpFound thing = found->items[i];
        const unsigned doubts =
            thing.doubts & ~first->doubts & (WP_DOUBTS_INCOMPLETE | WP_DOUBTS_OF_THE_NAME | WP_DOUBT_SLIGHT);
        const bool may_be_longer =
            thing.is_of_kind ? thing.level != WP_MATCH_STREET : thing.notability >= WP_NOTABILITY_OF_A_LANDMARK;
        if (thing.doubts & WP_DOUBT_NAMESAKE || !(thing.is_of_kind || (first->is_minor && thing.name == first->name)) ||
            thing.notability < 0 || thing.fit < first->fit - FIT_OF_A_NAMESAKE ||
            (doubts && (doubts != WP_DOUBT_PART || !may_be_longer)) ||
            wp_gap_m(thing.extent, first->extent) > NAMED_AFTER_M)
            continue;
        move_to_front(found, i);
    }
}

/* The street of a house that is missing says more than its town does, however notable that is. */
static void put_street_before_its_town(WpFounds *found)
{
    for (size_t i = 1; i < found->count && found->items->doubts & (WP_DOUBT_SOME_WORDS | WP_DOUBT_MOST_WORDS); i++)
        if (found->items[i].level == WP_MATCH_STREET && !(found->items[i].doubts & WP_DOUBTS_OF_A_MISS))
            move_to_front(found, i);
}

void wp_answers_add(WpFounds *answers, const WpTask *task, WpFound found)
{
    if (found.level == WP_MATCH_STREET && !locate(task, &found)) return;
    WP_FOR_EACH (answer, answers)
        if (wp_are_one_place(answer, &found)) return;
    if (!is_accepted(task, &found) || !locate(task, &found)) return;
    found.hit.key.distance_mm = task->search.origin ? distance_of(&found, task->search.origin) : -1;
    found.confidence = wp_confidence(found.doubts);
    wp_vector_push(answers, found);
}

void wp_ranking_finish(WpRanking *ranking, const WpTask *task, size_t limit, WpFounds *answers)
{
    WpFounds *kept = &ranking->found;
    const bool has_complete = wp_ranking_best(ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBTS_OF_THE_NAME);
    put_street_before_its_town(kept);
    put_thing_before_its_namesake(kept);
    for (size_t i = 0; i < kept->count && answers->count < limit; i++) {
        WpFound *found = &kept->items[i];
        if (i && (found->fit < ranking->best_fit - FIT_WINDOW || found->score < kept->items[0].score - SCORE_WINDOW ||
                  (has_complete && found->doubts & WP_DOUBTS_GRAVE)))
            continue;
        if (i && found->doubts & WP_DOUBT_NAMESAKE) found->doubts |= WP_DOUBT_RIVAL;
        for (size_t k = 0; found->level == WP_MATCH_STREET && k < kept->count && !(found->doubts & WP_DOUBT_RIVAL); k++)
            if (is_rival(&kept->items[k], found) && !are_one_answer(task, found, &kept->items[k]))
                found->doubts |= WP_DOUBT_RIVAL;
        wp_answers_add(answers, task, *found);
    }
}
