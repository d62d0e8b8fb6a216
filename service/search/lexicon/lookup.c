#include "search/lexicon/lookup.h"
#include "base/heap.h"
#include "geo/shape_distance.h"
#include "index/queries.h"
#include "model/importance.h"
#include "search/lexicon/spelling.h"

enum { LEAF = -1, ENTRY = -2 };
/* A list of so many is used where it lies. Shorter ones are merged. */
enum { LONG_LIST = 512 };
/* A child with no more candidates than this is not split further. */
enum { FEW_CANDIDATES = 24 };

void wp_word_terms_add(WpWordTerms *word, const WpLexicon *first, const WpLexicon *own, WpTermRange terms,
                       WpSpan prefix)
{
    const uint32_t count = wp_terms_entry_count(own, terms);
    if (!count) return;
    word->signature = wp_signature_of_prefix(prefix) & (word->count ? word->signature : UINT64_MAX);
    word->count += count;
    if (own == first) {
        wp_vector_push(&word->ranges, terms);
        return;
    }
    if (!word->next) word->next = g_new0(WpWordTerms, 1);
    wp_word_terms_add(word->next, first->next, own, terms, prefix);
}

void wp_word_terms_find(WpWordTerms *word, const WpLexicon *lexicon, WpSpan text, bool whole, bool as_prefix)
{
    for (const WpLexicon *each = lexicon; each; each = each->next)
        wp_word_terms_add(word, lexicon, each, wp_terms_find(each, text, whole, as_prefix), whole ? (WpSpan){0} : text);
}

void wp_word_terms_clear(WpWordTerms *word)
{
    if (word->next) wp_word_terms_clear(word->next);
    g_free(word->next);
    wp_vector_clear(&word->ranges);
    wp_vector_clear(&word->lists);
    wp_vector_clear(&word->merged);
    *word = (WpWordTerms){0};
}

void wp_lookup_clear(WpLookup *lookup)
{
    if (lookup->next) wp_lookup_clear(lookup->next);
    g_free(lookup->next);
    wp_vector_clear(&lookup->queue);
    wp_vector_clear(&lookup->ids);
}

/* Sorts them, and drops those that repeat. */
static void sort_ids(WpU32Vector *ids)
{
    enum { DIGIT_BITS = 8, SHORT = 48 };
    uint32_t all = 0, *spare = wp_vector_reserve(ids, ids->count), *from = ids->items;
    for (size_t i = 0; i < ids->count; i++) {
        const uint32_t id = from[i];
        size_t at = i;
        for (all |= id; ids->count <= SHORT && at && from[at - 1] > id; at--)
            from[at] = from[at - 1];
        from[at] = id;
    }
    for (unsigned shift = 0; ids->count > SHORT && shift < 32 && all >> shift; shift += DIGIT_BITS) {
        uint32_t starts[(1 << DIGIT_BITS) + 1] = {0}, *to = spare;
        for (size_t i = 0; i < ids->count; i++)
            starts[(uint8_t)(from[i] >> shift) + 1]++;
        for (size_t digit = 1; digit < G_N_ELEMENTS(starts); digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < ids->count; i++)
            to[starts[(uint8_t)(from[i] >> shift)]++] = from[i];
        spare = from;
        from = to;
    }
    size_t count = 0;
    for (size_t i = 0; i < ids->count; i++)
        if (!count || from[i] != ids->items[count - 1]) ids->items[count++] = from[i];
    ids->count = count;
}

static bool is_long_list(const WpLexicon *lexicon, WpTermRange terms)
{
    return terms.end - terms.first == 1 && wp_terms_entry_count(lexicon, terms) >= LONG_LIST;
}

/* Leaves the word unlisted if over so many entries would have to be sorted. */
static void list_entries(WpLookup *self, WpWordTerms *word, uint64_t most)
{
    uint64_t unsorted = 0;
    WP_FOR_EACH (range, &word->ranges)
        unsorted += is_long_list(self->lexicon, *range) ? 0 : wp_terms_entry_count(self->lexicon, *range);
    /* Spellings that begin differently leave no signature to go by. */
    if (word->is_listed || (unsorted > most && (word->signature || unsorted > 16 * most))) return;
    WP_FOR_EACH (range, &word->ranges) {
        const WpEntryIds ids = wp_terms_entries(self->lexicon, *range);
        if (!ids.count) continue;
        if (is_long_list(self->lexicon, *range)) {
            wp_vector_push(&word->lists, ids);
            continue;
        }
        memcpy(wp_vector_reserve(&word->merged, ids.count), ids.items, ids.count * sizeof *ids.items);
        word->merged.count += ids.count;
    }
    self->meter->steps += unsorted / 8;
    sort_ids(&word->merged);
    if (word->merged.count) wp_vector_push(&word->lists, (WpEntryIds){word->merged.items, word->merged.count});
    word->is_listed = true;
}

static int rarest_first(const void *left, const void *right)
{
    const WpWordTerms *a = *(WpWordTerms *const *)left, *b = *(WpWordTerms *const *)right;
    return (a->count > b->count) - (a->count < b->count);
}

/* Puts the words that have lists first, and the rarest of them at the very front. False if some word has no entry. */
static bool choose_lists(WpLookup *self)
{
    qsort((void *)self->words, self->word_count, sizeof(WpWordTerms *), rarest_first);
    for (unsigned i = 0; i < self->word_count; i++)
        if (!self->words[i]->ranges.count) return false;
    if (!self->word_count) return false;
    /* Where more entries than this have a word, it is quicker to go through those nearby until enough are found. */
    uint64_t most = MAX(4096, 5 * (uint64_t)sqrt(self->lexicon->at.entry_count));
    for (unsigned i = 0; i < self->word_count; i++) {
        WpWordTerms *word = self->words[i];
        list_entries(self, word, most);
        if (!word->is_listed || word->is_short) self->signature |= word->signature;
        if (!word->is_listed) continue;
        most = MIN(most, 4 * word->count);
        self->words[i] = self->words[self->listed];
        self->words[self->listed++] = word;
    }
    return true;
}

/* Each tenfold of distance takes 0.6 from the score. */
static inline float bonus_of(WpViewpoint from, int notability, unsigned radius_steps, float distance_m)
{
    const float near_radius_m =
        WP_NEAR_RADIUS_OF_A_SHOP_M * (radius_steps ? exp2f(from.fame * (float)radius_steps * WP_RADIUS_STEP) : 1);
    return from.fame * (float)notability * WP_NOTABILITY_STEP -
           (distance_m > 0 ? 0.6F * (float)(M_LN2 / M_LN10) * log2f(1 + distance_m / near_radius_m) : 0);
}

static inline float metres_of(float haversine)
{
    return (float)(2 * WP_EARTH_RADIUS_M) * sqrtf(MAX(haversine, 0));
}

static inline float distance_to(WpBox box, const WpOrigin *origin)
{
    return origin ? metres_of((float)wp_box_haversine_bound(box, origin)) : 0;
}

float wp_entry_bonus(const WpEntry *entry, WpBox box, WpViewpoint from)
{
    return bonus_of(from, entry->notability, entry->radius_steps, distance_to(box, from.origin));
}

float wp_house_bonus(WpBox box, WpViewpoint from)
{
    return wp_entry_bonus(&(WpEntry){.notability = (int8_t)(WP_NOTABILITY_OF_A_HOUSE / WP_NOTABILITY_STEP)}, box, from);
}

static inline unsigned bits_beneath(int level)
{
    return level == ENTRY ? 0 : WP_ENTRY_LEAF_BITS + WP_ENTRY_FANOUT_BITS * (level + 1);
}

/* Entries that are as good come in their own order, whatever the tree is like. So a search with no origin goes down at
 * once, and does not open every node. */
static inline bool comes_before(const WpLookupStep *a, const WpLookupStep *b)
{
    return a->bound != b->bound
               ? a->bound > b->bound
               : (uint64_t)a->index << bits_beneath(a->level) < (uint64_t)b->index << bits_beneath(b->level);
}
WP_DEFINE_HEAP(best_first, WpLookupStep, comes_before)

static bool is_out_of_bounds(const WpLookup *self, WpBox box)
{
    bool meets = !self->region_count;
    for (size_t i = 0; i < self->region_count && !meets; i++)
        meets = wp_boxes_meet(self->regions[i], box);
    return !meets || (self->filter && self->filter->children && wp_filter_excludes(self->filter, box));
}

static inline float loss_of(const WpLookup *self, const WpEntry *entry)
{
    return entry->fewest_words > self->typed_words ? self->loss_if_longer : 0;
}

/* A tier has only a piece of a street, and the whole may be nearer. So it comes early, for the joiner to hold. */
static inline float least_distance(const WpLookup *self, unsigned classes, float distance_m)
{
    enum { PIECE_TO_WHOLE_M = 1000 };
    return self->lexicon->is_tier && classes >> WP_CLASS_STREET ? MAX(distance_m - PIECE_TO_WHOLE_M, 0) : distance_m;
}

float wp_lookup_bound(const WpLookup *lookup, const WpEntry *entry)
{
    return wp_entry_bonus(entry, wp_entry_box(entry), lookup->from) - loss_of(lookup, entry);
}

static void offer_entry(WpLookup *self, WpEntryId id, float floor)
{
    const WpEntry *entry = wp_lexicon_entry(self->lexicon, id);
    if (!entry || self->signature & ~entry->signature || !(self->classes >> entry->class & 1)) return;
    const float loss = loss_of(self, entry);
    const WpBox box = wp_entry_box(entry);
    if (self->from.fame * (float)entry->notability * WP_NOTABILITY_STEP - loss <= floor || is_out_of_bounds(self, box))
        return;
    const float distance_m = least_distance(self, 1U << entry->class, distance_to(box, self->from.origin)),
                bound = bonus_of(self->from, entry->notability, entry->radius_steps, distance_m) - loss;
    self->meter->steps++;
    if (bound > floor && (self->radius_m <= 0 || distance_m <= self->radius_m))
        wp_heap_push(best_first, &self->queue, ((WpLookupStep){bound, id, ENTRY}));
}

static inline size_t count_below(WpEntryIds ids, uint64_t id)
{
    size_t at = 0;
    if (!ids.count || ids.items[0] >= id) return 0;
    if (ids.items[ids.count - 1] < id) return ids.count;
    for (size_t count = ids.count; count; count /= 2)
        at += ids.items[at + count / 2] < id ? count - count / 2 : 0;
    return at;
}

static WpEntryIds between(WpEntryIds ids, uint64_t first, uint64_t end)
{
    const size_t before = count_below(ids, first);
    ids = (WpEntryIds){ids.items + before, ids.count - before};
    return (WpEntryIds){ids.items, count_below(ids, end)};
}

/* Keeps the candidates that have the word too. They are rising. */
static void intersect(WpU32Vector *candidates, const WpWordTerms *word)
{
    uint32_t *has = memset(wp_vector_reserve(candidates, candidates->count), 0, candidates->count * sizeof *has);
    WP_FOR_EACH (list, &word->lists) {
        WpEntryIds rest = between(*list, candidates->items[0], (uint64_t)candidates->items[candidates->count - 1] + 1);
        for (size_t i = 0; i < candidates->count && rest.count; i++) {
            const size_t before = count_below(rest, candidates->items[i]);
            rest = (WpEntryIds){rest.items + before, rest.count - before};
            has[i] |= rest.count && rest.items[0] == candidates->items[i];
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < candidates->count; i++)
        if (has[i]) candidates->items[count++] = candidates->items[i];
    candidates->count = count;
}

static void offer_entries(WpLookup *self, uint64_t first, uint64_t end, float floor)
{
    WpU32Vector *ids = &self->ids;
    ids->count = 0;
    for (uint64_t id = first; !self->listed && id < MIN(end, self->lexicon->at.entry_count); id++)
        offer_entry(self, id, floor);
    self->meter->steps += 8;
    if (!self->listed) return;
    WP_FOR_EACH (list, &self->words[0]->lists) {
        const WpEntryIds own = between(*list, first, end);
        memcpy(wp_vector_reserve(ids, own.count), own.items, own.count * sizeof *own.items);
        ids->count += own.count;
    }
    if (self->words[0]->lists.count > 1) sort_ids(ids);
    for (unsigned i = 1; i < self->listed && ids->count; i++)
        intersect(ids, self->words[i]);
    WP_FOR_EACH (id, ids)
        __builtin_prefetch(self->lexicon->file->content + (size_t)*id * sizeof(WpEntry));
    WP_FOR_EACH (id, ids)
        offer_entry(self, *id, floor);
}

static void take_step(WpLookup *self, WpLookupStep step, float floor)
{
    const uint64_t first = (uint64_t)step.index << bits_beneath(step.level),
                   end = first + ((uint64_t)1 << bits_beneath(step.level));
    size_t counts[WP_BOX_BATCH] = {0}, total = 0;
    for (size_t i = 0; self->listed && step.level > LEAF && i < self->words[0]->lists.count; i++) {
        WpEntryIds rest = between(self->words[0]->lists.items[i], first, end);
        total += rest.count;
        for (uint64_t child = 0; child < WP_BOX_BATCH && rest.count; child++) {
            const size_t count = count_below(rest, first + ((child + 1) << bits_beneath(step.level - 1)));
            counts[child] += count;
            rest = (WpEntryIds){rest.items + count, rest.count - count};
        }
    }
    /* A second word leaves few of the candidates, and it costs less to find those than to split the node. */
    if (step.level == LEAF || (self->listed && total <= (self->listed > 1 ? 16 : 1) * FEW_CANDIDATES)) {
        self->meter->steps += total / 4;
        offer_entries(self, first, end, floor);
        return;
    }
    const WpEntryNode *node = wp_lexicon_node(self->lexicon, step.level, step.index);
    float haversines[WP_BOX_BATCH] = {0};
    if (node && self->from.origin) wp_boxes_nearest(self->from.origin, node->boxes, haversines);
    for (unsigned child = 0; node && child < WP_BOX_BATCH; child++) {
        if (!(node->classes[child] & self->classes) || (self->listed && !counts[child]) ||
            is_out_of_bounds(self, node->boxes[child]))
            continue;
        /* The two estimates of a distance differ in their last digits. */
        const float distance_m = least_distance(self, node->classes[child], 0.999F * metres_of(haversines[child])),
                    bound = bonus_of(self->from, node->notability[child], node->radius_steps[child], distance_m);
        if (bound > floor && (self->radius_m <= 0 || distance_m <= self->radius_m))
            wp_heap_push(best_first, &self->queue,
                         ((WpLookupStep){bound, step.index << WP_ENTRY_FANOUT_BITS | child, step.level - 1}));
    }
}

static void begin(WpLookup *self)
{
    self->is_started = true;
    bool goes_on = self->lexicon->next;
    for (unsigned i = 0; i < self->word_count; i++)
        goes_on &= self->words[i]->next != NULL;
    if (goes_on) {
        WpLookup *next = g_memdup2(self, sizeof *self);
        next->lexicon = self->lexicon->next;
        for (unsigned i = 0; i < self->word_count; i++) {
            next->words[i] = self->words[i]->next;
            next->words[i]->signature = self->words[i]->signature;
            next->words[i]->is_short = self->words[i]->is_short;
        }
        begin(self->next = next);
    }
    if (self->lexicon->at.level_count && choose_lists(self))
        wp_vector_push(&self->queue,
                       (WpLookupStep){.bound = INFINITY, .level = (int)self->lexicon->at.level_count - 1});
}

int wp_entry_compare(const WpEntry *a, const WpBatch *batch_of_a, const WpEntry *b, const WpBatch *batch_of_b)
{
    if (a->class != b->class) return a->class - b->class;
    if (a->layer != b->layer) return a->layer - b->layer;
    return wp_row_order_compare(wp_row_order(batch_of_a, a->row), wp_row_order(batch_of_b, b->row));
}

/* Whether the entry of a later lexicon comes before one that is as good. Those of one dataset keep the order that they
 * will have in one lexicon. */
static bool wins_tie(const WpLookup *later, const WpLookup *earlier)
{
    const WpLookupStep *its = later->queue.items, *other = earlier->queue.items;
    if (later->lexicon->indexes != earlier->lexicon->indexes || other->level != ENTRY) return false;
    if (its->level != ENTRY) return true;
    const WpEntry *a = wp_lexicon_entry(later->lexicon, its->index),
                  *b = wp_lexicon_entry(earlier->lexicon, other->index);
    if (!a || !b) return false;
    WpEntryRows rows[2];
    const WpDeadline *deadline = later->meter->deadline;
    if (!wp_lexicon_rows(later->lexicon, a, &rows[0], deadline, NULL)) return true;
    return wp_lexicon_rows(earlier->lexicon, b, &rows[1], deadline, NULL) &&
           wp_entry_compare(a, rows[0].batch, b, rows[1].batch) < 0;
}

static bool is_ahead(const WpLookup *later, const WpLookup *earlier)
{
    if (!later->queue.count || !earlier->queue.count) return later->queue.count;
    const float lead = later->queue.items->bound, other = earlier->queue.items->bound;
    return lead != other ? lead > other : wins_tie(later, earlier);
}

const WpEntry *wp_lookup_next(WpLookup *lookup, float floor)
{
    if (!lookup->is_started) begin(lookup);
    for (;;) {
        WpLookup *best = lookup;
        for (WpLookup *each = lookup->next; each; each = each->next)
            if (is_ahead(each, best)) best = each;
        if (!best->queue.count || best->queue.items[0].bound <= floor || !wp_work_spend(lookup->meter, 4, NULL))
            return NULL;
        const WpLookupStep step = wp_heap_pop(best_first, &best->queue);
        if (step.level != ENTRY) {
            best->classes = lookup->classes;
            take_step(best, step, floor);
            continue;
        }
        const WpEntry *entry = wp_lexicon_entry(best->lexicon, step.index);
        lookup->bound = step.bound;
        if (!entry || !wp_lexicon_entry_is_gone(best->lexicon, entry)) return entry;
    }
}
