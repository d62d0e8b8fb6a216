/* Finds rows by their names, best first. The lexicon bounds the score of each name, and of each segment that has it. So
 * the search stops once nothing that is left could be among the rows that are wanted. */
#include "base/heap.h"
#include "index/queries.h"
#include "model/name_keys.h"
#include "search/private.h"
#include "search/slips.h"

/* These bound the work of any text. Beyond them, only whole names are found, and those near the origin. */
enum {
    ROW_STEPS_MAX = 400000,
    USE_STEPS = 32,
    PREFETCHED_ROWS = 32,
    SWEPT_AFTER = 8,
    NEARBY_ROWS = 100,
    LONG_ADDRESS_WORDS = 4
};

/* Where some name has every word, those that have only some are given up after failing in so many segments. */
enum { PARTIAL_FAILURES_MAX = 32 };

/* A fit is worth so much beside notability. */
#define FIT_WEIGHT 10
#define SURE_FIT 0.93F
#define POOR_FIT 0.72F
#define SHARE_OF_BEST_FIT 0.62F
#define NEAR_M 20000

/* A name or a street that accounts for some words of the text. */
typedef struct {
    WpSpan pair; /* as the lexicon has it; a match from a row has only the next two */
    const char *key;
    WpSpan value;
    WpNameFit fit;
    float weight; /* of its key, or 0 for a street */
    const WpName *stored;
    WpNameId id;
} Match;

/* One use of a match, a group of them, or with no `use` all. */
typedef struct {
    float score, fit; /* the most that any of its rows can have */
    uint32_t match;
    bool is_refined; /* the towns that it lies outside were taken into account */
    const WpNameUse *use;
} Candidate;

/* The state of one search. */
typedef struct {
    WpReading *reading;
    WpNamed *named;
    WpNameChoice choice;
    size_t row_steps, partial_failures;
    bool has_full_match;
    float best_fit;
    bool fits_nearby;           /* the name of a place near the origin has every word */
    WP_VECTOR(Match) matches;   /* of every pass; those of one pass have rising ids */
    size_t last_pass;           /* where those of the pass before begin */
    WP_VECTOR(Candidate) queue; /* a heap, the best first */
    WP_VECTOR(WpHit) leaders;   /* the best rows that are likely to be different places, and their scores */
    float leader_scores[WP_NAMED_MAX + 1];
} Finder;

static void finder_clear(Finder *self)
{
    wp_vector_clear(&self->matches);
    wp_vector_clear(&self->queue);
    wp_vector_clear(&self->leaders);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, finder_clear)

static int best_first(const void *left, const void *right)
{
    const WpFound *a = left, *b = right;
    if (a->score != b->score) return a->score < b->score ? 1 : -1;
    const int kinds = (int)wp_batch_kind(a->hit.batch, a->hit.row) - (int)wp_batch_kind(b->hit.batch, b->hit.row);
    const int64_t a_id = wp_batch_id(a->hit.batch, a->hit.row), b_id = wp_batch_id(b->hit.batch, b->hit.row);
    return kinds ? kinds : a_id != b_id ? (a_id < b_id ? -1 : 1) : (int)a->layer - (int)b->layer;
}

static void keep_best(WpFounds *found)
{
    wp_vector_sort(found, best_first);
    found->count = MIN(found->count, WP_NAMED_MAX);
}

static bool is_full_match(const Finder *self, const Match *match)
{
    return match->fit.words == wp_word_range(0, self->reading->typed.phrase.count);
}

/* The score that a row must beat in order to be wanted. */
static float threshold(const Finder *self)
{
    return self->leaders.count < self->named->wanted ? -INFINITY : self->leader_scores[self->leaders.count - 1];
}

static void add_leader(Finder *self, const WpFound *row)
{
    if (row->score <= threshold(self)) return;
    size_t at = 0;
    while (at < self->leaders.count &&
           (self->leaders.items[at].batch != row->hit.batch || self->leaders.items[at].row != row->hit.row))
        at++;
    if (at < self->leaders.count && self->leader_scores[at] >= row->score) return;
    if (at == self->leaders.count) wp_vector_push(&self->leaders, row->hit);
    for (; at && self->leader_scores[at - 1] < row->score; at--) {
        self->leaders.items[at] = self->leaders.items[at - 1];
        self->leader_scores[at] = self->leader_scores[at - 1];
    }
    self->leaders.items[at] = row->hit;
    self->leader_scores[at] = row->score;
    self->leaders.count = MIN(self->leaders.count, self->named->wanted);
}

/* Scores the row, and keeps it if it fits. */
static bool weigh_row(Finder *self, const Match *match, WpFound *row)
{
    WpReading *reading = self->reading;
    const WpSearch *search = reading->search;
    const WpHit *hit = &row->hit;
    const size_t steps_before = reading->meter.steps;
    const bool fits = wp_fit_row(reading, match->value, match->fit, match->weight, row);
    reading->meter.steps += fits ? 8 : 1;
    self->row_steps += reading->meter.steps - MIN(steps_before, reading->meter.steps);
    if (!fits || !wp_filter_matches(search->filter, hit->batch, hit->row, &reading->meter)) return false;
    WpImportance importance = wp_importance(hit->batch, hit->row, row->layer);
    if (self->named->only_towns && !importance.reach_mm) return false;
    /* At an address, the house comes before the shops in it. */
    if (row->by_address)
        importance.notability = WP_NOTABILITY_OF_A_HOUSE - (wp_batch_search(hit->batch, hit->row).data ? 0.1F : 0);
    const double haversine =
        search->origin ? wp_box_haversine_bound(wp_batch_row_box(hit->batch, hit->row), search->origin) : 0;
    const float distance_m = (float)(2 * WP_EARTH_RADIUS_M * sqrt(fmax(haversine, 0)));
    row->score = FIT_WEIGHT * row->fit + importance.notability - wp_distance_cost(distance_m, importance.renown_m);
    self->fits_nearby |= search->origin && distance_m < NEAR_M && is_full_match(self, match);
    self->best_fit = MAX(self->best_fit, row->fit);
    wp_vector_push(&self->named->rows, *row);
    if (self->named->rows.count > 4 * WP_NAMED_MAX) keep_best(&self->named->rows);
    return true;
}

static void weigh_rows(Finder *self, const Match *match, const WpBatch *batch, WpLayer layer, WpPostings rows)
{
    WpFound best_way = {.score = -INFINITY};
    for (uint32_t i = 0; i < MIN(rows.count, PREFETCHED_ROWS); i++) {
        __builtin_prefetch(wp_packed_address(batch->tag_starts, rows.rows[i]));
        __builtin_prefetch(wp_packed_address(batch->search_starts, rows.rows[i]));
        __builtin_prefetch(wp_packed_address(batch->category_starts, rows.rows[i]));
        __builtin_prefetch(wp_packed_address(batch->shape_starts, rows.rows[i]));
        __builtin_prefetch(&batch->points[rows.rows[i]]);
    }
    for (uint32_t i = 0; i < MIN(rows.count, PREFETCHED_ROWS); i++) {
        __builtin_prefetch(wp_packed_address(batch->tags, wp_batch_tags(batch, rows.rows[i]).first));
        __builtin_prefetch(wp_batch_search(batch, rows.rows[i]).data);
    }
    for (uint32_t i = 0; i < rows.count && wp_work_spend(&self->reading->meter, 1, NULL); i++) {
        if (i && self->row_steps > ROW_STEPS_MAX) {
            self->choice.is_cut = true;
            break;
        }
        WpFound row = {.hit = {.batch = batch, .row = rows.rows[i]}, .layer = layer};
        if (!weigh_row(self, match, &row)) continue;
        /* The ways that share a name are mostly one street. */
        if (layer != WP_LAYER_STREETS) add_leader(self, &row);
        if (layer == WP_LAYER_STREETS && row.score > best_way.score) best_way = row;
    }
    add_leader(self, &best_way);
}

/* Fills in how the match's pair fits. False if that is of no use. */
static bool weigh_pair(const Finder *self, Match *match)
{
    WpReading *reading = self->reading;
    const char *key = match->key, *language = reading->search->language;
    const WpSpan value = match->value;
    const WpWordSet all = wp_word_range(0, reading->typed.phrase.count);
    match->weight = language && g_str_has_prefix(key, "name:") && g_str_equal(key + strlen("name:"), language)
                        ? 1
                        : wp_name_key_weight(key);
    if (match->weight <= 0 && (all == 1 || !wp_is_street_key(key))) return false;
    match->fit = wp_reading_fit(reading, all, value, self->choice.slips);
    if (match->fit.words == all ? match->weight <= 0 : !(match->fit.words & ~reading->typed.fillers)) return false;
    /* Of two names that fold alike, it is the one that was typed. */
    if (g_ascii_strcasecmp(value.data, reading->search->text) == 0) match->weight *= 1.02F;
    return true;
}

/* The order is total, so that where the search stops does not depend on how the lexicon was built. */
static bool comes_before(const Candidate *a, const Candidate *b)
{
    if (a->score != b->score) return a->score > b->score;
    if (a->match != b->match || !a->use || !b->use) return a->match < b->match;
    if (a->use->member_count != b->use->member_count) return a->use->member_count > b->use->member_count;
    return a->use->layer != b->use->layer ? a->use->layer > b->use->layer : a->use->segment < b->use->segment;
}

/* Whether no row of the candidate can matter. Its score is then noted, in case more rows are wanted later. */
static bool is_hopeless(const Finder *self, const Candidate *candidate)
{
    if (candidate->fit <= 0 || candidate->fit < SHARE_OF_BEST_FIT * self->best_fit) return true;
    const bool is_full = is_full_match(self, &self->matches.items[candidate->match]);
    if (!is_full && self->has_full_match && self->partial_failures >= PARTIAL_FAILURES_MAX) return true;
    /* Whether some name fits exactly decides how the text is read, however far away that is. */
    if (candidate->score >= threshold(self) || (is_full && candidate->fit > self->best_fit + 0.001F)) return false;
    self->named->frontier = MAX(self->named->frontier, candidate->score);
    return true;
}

WP_DEFINE_HEAP(best_first, Candidate, comes_before)

static void enqueue(Finder *self, Candidate candidate)
{
    if (!is_hopeless(self, &candidate)) wp_heap_push(best_first, &self->queue, candidate);
}

/* The threshold only rises, so what is hopeless now need never be put in order. */
static void drop_hopeless(Finder *self)
{
    const size_t count = self->queue.count;
    self->queue.count = 0;
    for (size_t i = 0; i < count; i++)
        enqueue(self, self->queue.items[i]);
}

/* Whether the pass before has dealt with the name, and it fits no better now. *earlier moves through that pass. */
static bool is_known(const Finder *self, const Match *match, size_t *earlier, size_t end)
{
    while (*earlier < end && self->matches.items[*earlier].id < match->id)
        ++*earlier;
    const Match *known = *earlier < end ? &self->matches.items[*earlier] : NULL;
    return known && known->id == match->id && known->fit.words == match->fit.words &&
           wp_name_fit_score(known->fit) >= wp_name_fit_score(match->fit);
}

static void add_match(Finder *self, WpNameId id, size_t *earlier, size_t earlier_end)
{
    const WpReading *reading = self->reading;
    const WpName *name = wp_lexicon_name(reading->lexicon, id);
    if (!name || !(name->layers & reading->search->layers) || (self->named->only_towns && !name->is_town)) return;
    Match match = {.pair = wp_lexicon_pair(reading->lexicon, name), .stored = name, .id = id};
    if (!match.pair.data) return;
    match.key = match.pair.data;
    match.value = wp_span_of_text(wp_pair_value(match.pair));
    if (!weigh_pair(self, &match)) return;
    const float fit = is_known(self, &match, earlier, earlier_end)
                          ? 0
                          : wp_fit_bound(reading, match.fit, match.weight, name->context,
                                         name->layers >> WP_LAYER_STREETS & 1, reading->town_words);
    wp_vector_push(&self->matches, match);
    /* An address is in no name, and a filter may rule the name out. */
    self->has_full_match |=
        is_full_match(self, &match) && !reading->typed.numbers && !reading->search->filter->children;
    enqueue(self, (Candidate){.score = FIT_WEIGHT * fit + (float)name->notability * WP_NOTABILITY_STEP,
                              .fit = fit,
                              .match = self->matches.count - 1});
}

static void add_uses(Finder *self, Candidate of_all)
{
    WpReading *reading = self->reading;
    const Match *match = &self->matches.items[of_all.match];
    const WpUseList uses = wp_lexicon_uses(reading->lexicon, match->stored, of_all.use);
    const WpContext context = of_all.use ? of_all.use->context : match->stored->context;
    WP_FOR_EACH (use, &uses) {
        if (!(reading->search->layers >> use->layer % WP_LAYER_END & 1) || (self->named->only_towns && !use->is_town))
            continue;
        const float fit = use->context == context ? of_all.fit
                                                  : wp_fit_bound(reading, match->fit, match->weight, use->context,
                                                                 use->layer == WP_LAYER_STREETS, reading->town_words);
        if (fit > 0)
            enqueue(self, (Candidate){.score = FIT_WEIGHT * fit + wp_use_bonus(reading, use),
                                      .fit = fit,
                                      .match = of_all.match,
                                      .is_refined = !(reading->town_words & ~match->fit.words),
                                      .use = use});
    }
    reading->meter.steps += uses.count;
}

static void refine(Finder *self, Candidate candidate)
{
    WpReading *reading = self->reading;
    const Match *match = &self->matches.items[candidate.match];
    const WpNameUse *use = candidate.use;
    WpWordSet town_words = 0;
    WP_FOR_EACH (town, &reading->towns)
        if (town->words & ~town_words && wp_circle_gap(&town->circle, &use->circle) <= 0) town_words |= town->words;
    reading->meter.steps += reading->towns.count / 8;
    candidate.fit =
        wp_fit_bound(reading, match->fit, match->weight, use->context, use->layer == WP_LAYER_STREETS, town_words);
    candidate.score = FIT_WEIGHT * candidate.fit + wp_use_bonus(reading, use);
    candidate.is_refined = true;
    enqueue(self, candidate);
}

static bool open_use(Finder *self, Candidate candidate, GError **error)
{
    const WpSearch *search = self->reading->search;
    const Match *match = &self->matches.items[candidate.match];
    if (self->row_steps > ROW_STEPS_MAX) {
        self->choice.is_cut = true;
        if (match->fit.coverage < 1 || self->row_steps > 2 * ROW_STEPS_MAX) return true;
    }
    const WpSegment *segment = NULL;
    WpPostings rows;
    if (!wp_name_use_rows(search->indexes, candidate.use, match->pair, search->filter, &segment, &rows,
                          search->deadline, error))
        return false;
    self->row_steps += rows.count ? USE_STEPS : 1;
    self->reading->meter.steps += rows.count ? USE_STEPS : 1;
    const size_t before = self->named->rows.count;
    if (rows.count) weigh_rows(self, match, &segment->batch, candidate.use->layer % WP_LAYER_END, rows);
    self->partial_failures += !is_full_match(self, match) && self->named->rows.count == before;
    return true;
}

static bool search_lexicon(Finder *self, GError **error)
{
    WpReading *reading = self->reading;
    WP_AUTO_VECTOR WpU32Vector names = {0};
    wp_choose_names(reading, &self->choice, &names);
    size_t earlier = self->last_pass;
    self->last_pass = self->matches.count;
    self->row_steps = self->partial_failures = 0;
    WP_FOR_EACH (name, &names)
        __builtin_prefetch(reading->lexicon->file->content + (size_t)*name * WP_NAME_ALIGNMENT);
    for (size_t i = 0; i < names.count && wp_work_spend(&reading->meter, 1, NULL); i++)
        add_match(self, names.items[i], &earlier, self->last_pass);
    for (unsigned hopeless_in_a_row = 0; self->queue.count && wp_work_spend(&reading->meter, 2, NULL);) {
        const Candidate candidate = wp_heap_pop(best_first, &self->queue);
        if (is_hopeless(self, &candidate)) {
            if (++hopeless_in_a_row == SWEPT_AFTER) drop_hopeless(self);
            continue;
        }
        hopeless_in_a_row = 0;
        if (candidate.use && !candidate.is_refined) {
            refine(self, candidate);
        } else if (!candidate.use || candidate.use->member_count) {
            add_uses(self, candidate);
        } else if (!open_use(self, candidate, error)) {
            return false;
        }
    }
    return wp_work_spend(&reading->meter, 0, error);
}

/* Where too many names fit, as after two letters, this makes sure of those that are near. */
static bool search_nearby(Finder *self, WpLayer layer, GError **error)
{
    const WpSearch *search = self->reading->search;
    g_auto(WpQuery) query = wp_query_of_all();
    query.origin = *search->origin;
    query.limit = NEARBY_ROWS;
    query.radius_mm = INT64_C(50000000);
    wp_filter_add_words(query.filter, &self->reading->typed.phrase);
    g_auto(WpHits) hits = {0};
    if (!wp_index_nearest(search->indexes[layer], &query, &hits, search->deadline, error)) return false;
    WP_FOR_EACH (hit, &hits.heap)
        WP_FOR_EACH_PAIR (pair, hit->batch, hit->row) {
            Match match = {.key = wp_batch_key(hit->batch, pair).data, .value = wp_batch_value(hit->batch, pair)};
            if (weigh_pair(self, &match))
                weigh_rows(self, &match, hit->batch, layer, (WpPostings){.rows = &(uint16_t){hit->row}, .count = 1});
        }
    return true;
}

bool wp_find_by_name(WpReading *reading, WpNamed *named, GError **error)
{
    const WpSearch *search = reading->search;
    g_auto(Finder) self = {.reading = reading, .named = named, .choice = wp_name_choice_of(reading)};
    WpNameChoice *choice = &self.choice;
    named->rows.count = 0;
    named->frontier = -INFINITY;
    named->wanted = CLAMP(named->wanted, 1, WP_NAMED_MAX);
    if (!search_lexicon(&self, error)) return false;
    /* The rarest word of a long address is often its state, which is not in the street's name. */
    if (reading->typed.numbers && reading->typed.phrase.count >= LONG_ADDRESS_WORDS && !choice->needs_all_pivots &&
        self.best_fit < POOR_FIT) {
        choice->needs_all_pivots = true;
        if (!search_lexicon(&self, error)) return false;
    }
    for (WpLayer layer = 0; layer < WP_LAYER_END && choice->is_cut && search->origin; layer++)
        if (search->layers >> layer & 1 && !search_nearby(&self, layer, error)) return false;
    /* Slips cost far more to look for. They are unlikely where something fits exactly, or where several words all fit a
     * place nearby, and a second is unlikely where one is enough. */
    for (choice->slips = 1; choice->slips <= WP_SLIPS_MAX && !named->only_towns; choice->slips++)
        if (self.best_fit < (choice->is_cut || choice->slips > 1 ? POOR_FIT : SURE_FIT) &&
            !(self.fits_nearby && reading->typed.phrase.count > 1) && !search_lexicon(&self, error))
            return false;
    size_t kept = 0;
    WP_FOR_EACH (row, &named->rows)
        if (row->fit >= SHARE_OF_BEST_FIT * self.best_fit) named->rows.items[kept++] = *row;
    named->rows.count = kept;
    keep_best(&named->rows);
    return wp_work_spend(&reading->meter, 0, error);
}
