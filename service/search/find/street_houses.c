#include "search/find/street_houses.h"
#include "index/queries.h"
#include "model/importance.h"
#include "search/parse/address.h"
#include "search/rank/explain.h"
#include "search/rank/same_place.h"

/* What each takes from a fit. */
#define INTERPOLATED 0.05F
#define BY_POSITION 0.01F
#define NAMED 0.004F    /* since an address alone means the house more than the shops in it */
#define OUTLYING 0.006F /* from the middle of all that have the address */

/* Between two houses that stand for a whole row of them, each number takes so many metres. */
enum { STEP_MIN_M = 4, STEP_MAX_M = 60, ROW_MAX_M = 1000 };
enum { STREET_REACH_E7 = 15000, MIDDLE_M = 20, DOORS_MAX = 8, HOUSE_MAX_M2 = 5000 };

enum { WAYS_COMPARED = 6, AS_NEAR_MM = 45000 };

typedef enum { NOT_AT_ALL, PERHAPS, LIKELY, SURELY } OnStreet;

/* What has been found beside the street so far. */
typedef struct {
    WpScanVisitor visitor;
    const WpStreet *street;
    WpFound way; /* if the rows are found by their position */
    WpHit below, above;
    WpFounds matches;
} Houses;

static WpFound house_of(const Houses *self, WpHit row, WpMatchLevel level)
{
    WpFound found = wp_found_of(row.batch, row.row, WP_LAYER_PLACES, level);
    found.name = found.parts[WP_ADDRESS_STREET] = self->street->fit.words;
    found.fit = self->street->fit.score;
    found.doubts = self->street->fit.doubts;
    found.notability = WP_NOTABILITY_OF_A_HOUSE;
    return found;
}

static void offer(const Houses *self, WpFound *found)
{
    const WpTask *task = self->street->query->task;
    /* The houses of one address are as near as their street, so that the best of them comes first from anywhere. */
    const float bonus = wp_house_bonus(wp_entry_box(self->street->entry), wp_task_viewpoint(task));
    if (WP_FIT_WEIGHT * (found->fit + NAMED + OUTLYING) + bonus <=
            wp_ranking_floor(self->street->query->ranking, task) ||
        !wp_task_wants(task, WP_LAYER_PLACES, found->hit.batch, found->hit.row))
        return;
    wp_explain(task, found, self->street->query->words & ~found->name & ~found->parts[WP_ADDRESS_HOUSENUMBER]);
    wp_ranking_offer(self->street->query->ranking, task, found, bonus);
}

static bool is_named(const WpHit *way, const char *street)
{
    WP_FOR_EACH_PAIR (pair, way->batch, way->row)
        if (street && wp_batch_pair_info(way->batch, pair).is_name &&
            g_ascii_strcasecmp(street, wp_batch_value(way->batch, pair).data) == 0)
            return true;
    return false;
}

/* A house is on a street if it names it in any language. One that names none may be on any that is about as near as
 * the nearest. */
static OnStreet is_on_street(const Houses *self, WpHit row)
{
    const WpTask *task = self->street->query->task;
    const char *street = wp_batch_known(row.batch, row.row, WP_KEY_ADDR_STREET);
    if (street) return is_named(&self->way.hit, street) ? SURELY : NOT_AT_ALL;
    const WpLocator locator = wp_task_locator(task);
    g_auto(WpHits) ways = {0};
    if (wp_batch_known(row.batch, row.row, WP_KEY_ADDR_PLACE) || !wp_task_goes_on(task) ||
        !wp_streets_beside(&locator, row.batch->points[row.row], WAYS_COMPARED, &ways, task->error))
        return NOT_AT_ALL;
    OnStreet verdict = NOT_AT_ALL;
    WP_FOR_EACH (way, &ways.heap) {
        if (way->key.distance_mm > ways.heap.items->key.distance_mm + AS_NEAR_MM) break;
        const bool is_this = is_named(&self->way.hit, wp_batch_known(way->batch, way->row, WP_KEY_NAME));
        if (is_this && verdict == NOT_AT_ALL) verdict = way == ways.heap.items ? SURELY : PERHAPS;
        if (!is_this && verdict == SURELY) verdict = LIKELY;
    }
    return verdict;
}

static int64_t plain_number(const char *text)
{
    int64_t number;
    return text && g_ascii_string_to_signed(text, 10, 1, INT32_MAX, &number, NULL) ? number : 0;
}

static int64_t number_of(WpHit row)
{
    return row.batch ? plain_number(wp_batch_known(row.batch, row.row, WP_KEY_ADDR_HOUSENUMBER)) : 0;
}

static int64_t typed_number(const Houses *self)
{
    const WpSpan word = wp_typed_word(self->street->query->task->text, wp_first_word(self->street->number));
    int64_t number = 0;
    for (size_t i = 0; i < word.size; i++)
        number = g_ascii_isdigit(word.data[i]) && number >= 0 ? 10 * number + g_ascii_digit_value(word.data[i]) : -1;
    return number;
}

static void note_neighbour(Houses *self, WpHit row, const char *stored)
{
    const int64_t typed = typed_number(self), number = g_ascii_isdigit(*stored) ? plain_number(stored) : 0;
    WpHit *side = number < typed ? &self->below : &self->above;
    if (number && typed > 0 && (number - typed) % 2 == 0 &&
        (!side->batch || llabs(number - typed) < llabs(number_of(*side) - typed)) &&
        wp_batch_known(row.batch, row.row, WP_KEY_ADDR_STREET) && is_on_street(self, row))
        *side = row;
}

static void try_row(Houses *self, WpHit row)
{
    const WpTyped *text = self->street->query->task->text;
    const char *stored = wp_batch_known(row.batch, row.row, WP_KEY_ADDR_HOUSENUMBER);
    if (!stored) return;
    /* A block's number comes before that of its house, and may be the only digits that were typed first. */
    const char *block = self->street->entry->key == WP_KEY_ADDR_STREET
                            ? NULL
                            : wp_batch_known(row.batch, row.row, WP_KEY_ADDR_BLOCK_NUMBER);
    g_autofree char *in_block = block ? g_strconcat(block, "/", stored, NULL) : NULL;
    if (self->street->must_be_whole && !stored[strspn(stored, G_CSET_DIGITS)]) return;
    const WpNumberFit fit = wp_house_number_fit(text, self->street->number, block ? in_block : stored);
    if (self->street->must_be_whole && (fit.words != self->street->number || fit.loss > 0)) return;
    if (!fit.words && self->way.hit.batch) note_neighbour(self, row, stored);
    const OnStreet on_street = !fit.words ? NOT_AT_ALL : self->way.hit.batch ? is_on_street(self, row) : SURELY;
    if (on_street == NOT_AT_ALL) return;
    WpFound found = house_of(self, row, WP_MATCH_HOUSE);
    found.parts[WP_ADDRESS_HOUSENUMBER] = fit.words;
    found.fit -=
        fit.loss + (self->way.hit.batch ? BY_POSITION : 0) + (wp_batch_search(row.batch, row.row).data ? NAMED : 0);
    /* 15-22 is another house than 15-40, though 20-28 may be stored as 20. */
    const bool is_cut = self->street->number & ~fit.words & text->joined & text->numbers;
    if (is_cut && stored[strspn(stored, G_CSET_DIGITS)]) return;
    found.doubts |= fit.is_exact && !(block && fit.loss > 0) ? 0 : WP_DOUBT_NUMBER;
    found.doubts |= on_street == PERHAPS ? WP_DOUBT_NUMBER : on_street == LIKELY ? WP_DOUBT_RIVAL : 0;
    wp_vector_push(&self->matches, found);
}

/* A large building has its address on many shops and doors. */
static void offer_matches(Houses *self)
{
    WpBox all = WP_BOX_EMPTY;
    WP_FOR_EACH (found, &self->matches)
        if (!(found->doubts & WP_DOUBT_NUMBER)) all = wp_box_union(all, wp_box_of_point(found->point));
    WP_FOR_EACH (found, &self->matches) {
        if (!wp_box_is_empty(all) && found->doubts & WP_DOUBT_NUMBER) continue;
        if (!wp_box_is_empty(all) && wp_gap_m(wp_box_of_point(wp_box_centre(all)), found->extent) > MIDDLE_M)
            found->fit -= OUTLYING;
        offer(self, found);
    }
    wp_vector_clear(&self->matches);
}

static void take_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count)
{
    visitor->meter.steps += 2 * (size_t)count;
    for (uint32_t i = 0; i < count; i++)
        try_row((Houses *)visitor, (WpHit){.batch = batch, .row = rows[i]});
}

/* Mappers give a row of houses as its two ends, which are bare nodes. */
static void interpolate(const Houses *self)
{
    const WpHit low = self->below, high = self->above;
    if (!low.batch || !high.batch || wp_batch_shape(low.batch, low.row) || wp_batch_shape(high.batch, high.row) ||
        wp_batch_search(low.batch, low.row).data || wp_batch_search(high.batch, high.row).data)
        return;
    const WpPoint from = low.batch->points[low.row], to = high.batch->points[high.row];
    const double numbers = (double)(number_of(high) - number_of(low)),
                 share = (double)(typed_number(self) - number_of(low)) / numbers,
                 length_m = wp_gap_m(wp_box_of_point(from), wp_box_of_point(to)), step_m = 2 * length_m / numbers;
    if (length_m > ROW_MAX_M || step_m < STEP_MIN_M || step_m > STEP_MAX_M) return;
    WpFound found = house_of(self, low, WP_MATCH_INTERPOLATED);
    found.other = high;
    found.point = (WpPoint){(int32_t)lround(from.lon_e7 + share * (to.lon_e7 - from.lon_e7)),
                            (int32_t)lround(from.lat_e7 + share * (to.lat_e7 - from.lat_e7))};
    found.extent = wp_box_of_point(found.point);
    found.parts[WP_ADDRESS_HOUSENUMBER] = wp_first_of(self->street->number);
    found.fit -= INTERPOLATED;
    found.doubts |= WP_DOUBT_NUMBER;
    offer(self, &found);
}

/* Some mappers give a door's number as its `ref`. The house is then the outline that the door is on. */
static void find_doors(Houses *self, WpFilter *box)
{
    const WpTask *task = self->street->query->task;
    const WpSpan word = wp_typed_word(task->text, wp_first_word(self->street->number));
    g_autofree char *number = g_strndup(word.data, word.size);
    WpFilter door = {.type = WP_FILTER_TAG, .key = "entrance", .next = box},
             numbered = {.type = WP_FILTER_TAG, .key = "ref", .values = (char *[]){number, NULL}, .next = &door};
    g_auto(WpHits) doors = {0};
    const WpQuery around = {.origin = wp_origin_of(self->way.point), .radius_mm = WP_ANYWHERE_MM, .limit = DOORS_MAX};
    if (!wp_task_nearest(task, around, &numbered, &doors)) return;
    WP_FOR_EACH (hit, &doors.heap) {
        g_auto(WpHits) outlines = {0};
        if (is_on_street(self, *hit) < LIKELY ||
            !wp_task_nearest(task,
                             (WpQuery){.origin = wp_origin_of(hit->batch->points[hit->row]),
                                       .radius_mm = 100,
                                       .limit = 1,
                                       .only_areas = true},
                             NULL, &outlines))
            continue;
        const WpHit *outline = wp_hits_count(&outlines) ? wp_hits_at(&outlines, 0) : hit;
        const WpShape *shape = wp_batch_shape(outline->batch, outline->row);
        WpFound found = house_of(self, shape && shape->area_m2 <= HOUSE_MAX_M2 ? *outline : *hit, WP_MATCH_HOUSE);
        found.parts[WP_ADDRESS_HOUSENUMBER] = wp_first_of(self->street->number);
        found.fit -= INTERPOLATED;
        found.doubts |= WP_DOUBT_NUMBER;
        wp_vector_push(&self->matches, found);
    }
}

void wp_find_houses_beside(const WpStreet *street)
{
    Houses houses = {.visitor = {.take_rows = take_rows},
                     .street = street,
                     .way =
                         wp_found_of(street->rows->batch, street->rows->first, street->rows->layer, WP_MATCH_STREET)};
    const WpTask *task = street->query->task;
    WpFilter box = {.type = WP_FILTER_BOX,
                    .extent = {.boxes = {wp_box_widened(wp_entry_box(street->entry), STREET_REACH_E7)}, .count = 1}},
             numbered = {.type = WP_FILTER_TAG, .key = "addr:housenumber", .next = &box};
    const WpQuery scan = {.filter = &(WpFilter){.type = WP_FILTER_AND, .children = &numbered},
                          .radius_mm = WP_ANYWHERE_MM};
    g_autoptr(GError) error = NULL;
    if (!wp_datasets_scan(task->search.datasets, WP_LAYER_PLACES, &scan, &houses.visitor, task->search.deadline,
                          &error) &&
        !*task->error)
        *task->error = g_steal_pointer(&error);
    if (!houses.matches.count) find_doors(&houses, &box);
    if (!houses.matches.count) interpolate(&houses);
    offer_matches(&houses);
}

void wp_find_listed_houses(const WpStreet *street)
{
    Houses houses = {.street = street};
    street->query->task->meter->steps += street->rows->others.count;
    WP_FOR_EACH_ROW (each, street->entry, street->rows)
        try_row(&houses, (WpHit){.batch = each.ref.batch, .row = each.ref.row});
    offer_matches(&houses);
}
