#include "search/find/name_query.h"
#include "search/lexicon/joined.h"
#include "search/lexicon/spelling.h"
#include "search/parse/address.h"
#include "search/words/name_fit.h"

/* The highest fit in the pass over single words. A name that fits exactly was found by the pass before. */
#define FIT_OF_WORDS 0.995F

enum {
    SEEN_SLOTS = 256,
    SEEN_MAX = 192,
    REGIONS_MAX = 32,
    MISSES_MAX = 6,
    MISSES_IN_REGIONS_MAX = 30,
    MISSES_OF_A_SEARCH = 24,
    FEW_ENTRIES = 48
};

typedef struct {
    WpNameQuery *query;
    unsigned allowed; /* in the pass that is running */
    unsigned tried;
    /* Streets have their own allowance, so that neither they nor the shops named after them hide the other. */
    int street_misses_left, other_misses_left;
    unsigned seen_count;
    uintptr_t seen[SEEN_SLOTS];
} Run;

/* What comes after the table has filled is only weighed twice. */
static bool is_new(Run *self, uintptr_t item)
{
    size_t slot = item * 0x9e3779b97f4a7c15U >> 32;
    for (; self->seen[slot %= SEEN_SLOTS]; slot++)
        if (self->seen[slot] == item) return false;
    if (self->seen_count++ < SEEN_MAX) self->seen[slot] = item;
    return true;
}

/* The classes that are still worth a look. */
static unsigned open_classes(const Run *self)
{
    const unsigned streets = 1U << WP_CLASS_STREET;
    if (self->query->tries && self->tried >= self->query->tries) return 0;
    return self->query->classes &
           ((self->street_misses_left > 0 ? streets : 0) | (self->other_misses_left > 0 ? ~streets : 0));
}

static void visit_entry(void *context, const WpEntry *entry, const WpEntryRows *rows)
{
    Run *self = context;
    const unsigned *misses = self->query->task->misses, before = *misses;
    /* Each piece of a cluster leads to the whole of it, which is known by its first row and its key. */
    if (!(open_classes(self) >> entry->class & 1) ||
        (rows->joined && !is_new(self, (uintptr_t)&rows->batch->points[rows->first] ^ (uintptr_t)entry->key << 56)))
        return;
    self->tried++;
    self->query->visit(self->query, entry, rows, self->allowed);
    *(entry->class == WP_CLASS_STREET ? &self->street_misses_left : &self->other_misses_left) -=
        (int)(*misses - before);
}

static void visit_entries(Run *self, WpLookup *lookup, float most_fit, unsigned allowed)
{
    WpNameQuery *query = self->query;
    const WpTask *task = query->task;
    lookup->regions = query->regions;
    lookup->region_count = query->region_count;
    lookup->filter = task->search.filter;
    /* An entry's distance is only estimated. */
    lookup->radius_m = task->search.radius_mm ? (float)task->search.radius_mm / 1000 + 1 : 0;
    lookup->typed_words = wp_word_count(query->words);
    self->allowed = allowed;
    g_auto(WpJoiner) joiner = {.lookup = lookup, .visit = visit_entry, .context = self};
    while ((lookup->classes = open_classes(self))) {
        const WpEntry *entry =
            wp_lookup_next(lookup, wp_ranking_floor(query->ranking, task) - WP_FIT_WEIGHT * (most_fit - query->loss));
        if (!entry) break;
        if (!(task->search.layers >> entry->layer & 1) || !is_new(self, (uintptr_t)entry)) continue;
        WpEntryRows rows;
        if (!wp_task_rows(task, entry, &rows) || !wp_joiner_take(&joiner, entry, &rows, task->error)) return;
    }
    wp_joiner_finish(&joiner);
}

static void look_up_whole(Run *self, WpTermMatch match, float most_fit, unsigned allowed)
{
    const WpNameQuery *query = self->query;
    g_auto(WpWordTerms) terms = {0};
    g_auto(WpLookup) lookup = wp_task_lookup(query->task, query->classes);
    /* A name may have the small words that lie between those of the core. */
    const WpWordSet stretch = wp_first_to_last(query->core);
    if (stretch & ~query->core & ~query->task->text->roles[WP_ROLE_FILLER]) return;
    wp_typed_terms_whole(query->task->terms, stretch, match, &terms);
    /* Where the list is too long to sort, the start of the name still narrows it. */
    if (match == WP_TERMS_PREFIX && query->passes & WP_PASS_PREFIX)
        terms.signature = wp_signature_of_prefix(wp_typed_word(query->task->text, wp_first_word(stretch)));
    lookup.words[lookup.word_count++] = &terms;
    if (terms.count) visit_entries(self, &lookup, most_fit, allowed);
}

/* The `loose` words are looked up as `match` says, or with WP_TERMS_END not at all, and the others as they are spelt.
 */
static void look_up_words(Run *self, WpWordSet loose, WpTermMatch match, float most_fit, unsigned allowed)
{
    const WpNameQuery *query = self->query;
    g_auto(WpLookup) lookup = wp_task_lookup(query->task, query->classes);
    WP_FOR_EACH_WORD (word, query->core & ~(match == WP_TERMS_END ? loose : 0)) {
        WpWordTerms *terms = wp_typed_terms_of(query->task->terms, word, loose >> word & 1 ? match : WP_TERMS_SPELT);
        if (!terms->count) return;
        lookup.words[lookup.word_count++] = terms;
    }
    lookup.loss_if_longer = WP_FIT_WEIGHT * (loose ? 0 : most_fit - WP_FIT_OF_A_PART);
    visit_entries(self, &lookup, most_fit, allowed);
}

static WpWordSet words_with_no_entry(const WpNameQuery *query)
{
    WpWordSet unknown = 0;
    WP_FOR_EACH_WORD (word, query->core)
        unknown |= (WpWordSet)!wp_typed_terms_of(query->task->terms, word, WP_TERMS_SPELT)->count << word;
    return unknown;
}

static void look_up_prefixes(Run *self)
{
    const WpNameQuery *query = self->query;
    const WpTyped *text = query->task->text;
    const WpWordSet last = query->core & wp_typed_last(text);
    const WpWordTerms *longer =
        last ? wp_typed_terms_of(query->task->terms, wp_first_word(last), WP_TERMS_PREFIX) : NULL;
    if (longer && longer->count) look_up_words(self, last, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    /* This finds the names whose words were run together, or split. */
    if (last && (last != query->core || wp_typed_span(text, last).size > 4) &&
        query->ranking->found.count < query->task->search.limit)
        look_up_whole(self, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    const WpWordSet early = query->core & ~last & ~text->numbers;
    if (early && query->core == query->words && !wp_ranking_best(query->ranking, WP_DOUBTS_INCOMPLETE)) {
        memset(self->seen, 0, sizeof self->seen);
        self->seen_count = 0;
        look_up_words(self, early | last, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, WP_ALLOW_PREFIXES);
    }
}

/* A typo is mostly in the word that no name has. Looking there alone is far quicker. */
static void look_up_typos(Run *self, WpTermMatch match)
{
    const WpNameQuery *query = self->query;
    const WpWordSet unknown = words_with_no_entry(query);
    const bool is_one_word = wp_word_count(query->core) == 1;
    /* It is quicker still to read the few names that have one of the other words. */
    bool has_rare = false;
    WP_FOR_EACH_WORD (word, unknown ? query->core & ~unknown : 0)
        has_rare |= wp_typed_terms_of(query->task->terms, word, WP_TERMS_SPELT)->count <= FEW_ENTRIES;
    if (unknown && !is_one_word)
        look_up_words(self, unknown, has_rare ? WP_TERMS_END : match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
    if (unknown && !is_one_word && wp_ranking_best(query->ranking, WP_DOUBTS_INCOMPLETE)) return;
    look_up_whole(self, match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
    if (is_one_word || (unknown != query->core && !wp_ranking_best(query->ranking, WP_DOUBTS_INCOMPLETE)))
        look_up_words(self, query->core, match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
}

void wp_name_query_run(WpNameQuery *query)
{
    if (!query->core || !wp_task_goes_on(query->task)) return;
    const int misses = (query->region_count ? MISSES_IN_REGIONS_MAX : MISSES_MAX) /
                       (*query->task->misses > MISSES_OF_A_SEARCH ? MISSES_MAX : 1);
    Run self = {.query = query, .street_misses_left = misses, .other_misses_left = misses};
    if (query->passes & WP_PASS_WHOLE) look_up_whole(&self, WP_TERMS_SPELT, 1, 0);
    /* The names that are just the one word have been found. */
    const bool is_one_word = wp_word_count(query->words) == 1 && query->passes & WP_PASS_WHOLE,
               is_short = query->passes & WP_PASS_PREFIX &&
                          wp_phrase_whole(&query->task->text->phrase).size < WP_SHORT_TEXT &&
                          !query->task->text->numbers;
    if (query->passes & WP_PASS_WORDS && !is_short)
        look_up_words(&self, 0, WP_TERMS_SPELT, is_one_word ? WP_FIT_OF_A_PART : FIT_OF_WORDS, 0);
    if (query->passes & WP_PASS_PREFIX) look_up_prefixes(&self);
    if (query->passes & WP_PASS_NAME_PREFIX) look_up_whole(&self, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    if (query->passes & WP_PASS_TYPO) look_up_typos(&self, WP_TERMS_ONE_TYPO);
    if (query->passes & WP_PASS_TWO_TYPOS) look_up_typos(&self, WP_TERMS_TWO_TYPOS);
}

/* The boxes of the smallest area so far. */
typedef struct {
    WpBox boxes[REGIONS_MAX];
    size_t count;
    int64_t extent;
} Regions;

static void try_area(const WpTask *task, WpWordTerms *name, WpEntryClass class, Regions *smallest)
{
    g_auto(WpLookup) lookup = wp_task_lookup_terms(task, 1U << class, name);
    Regions regions = {0};
    for (const WpEntry *entry; (entry = wp_lookup_next(&lookup, -INFINITY));) {
        if (regions.count == REGIONS_MAX) return;
        regions.boxes[regions.count++] = wp_entry_box(entry);
        regions.extent = MAX(regions.extent, wp_box_longer_side(wp_entry_box(entry)));
    }
    if (regions.count && (!smallest->count || regions.extent < smallest->extent)) *smallest = regions;
}

static void list_regions(const WpNameQuery *query, Regions *regions)
{
    const WpTask *task = query->task;
    const WpWordSet others = query->words & ~query->core,
                    postcode = wp_read_postcode(task->text, others) & task->text->numbers;
    WP_FOR_EACH (mention, wp_typed_terms_names(task->terms))
        if (mention->is_area && !(mention->words & ~others)) try_area(task, &mention->terms, WP_CLASS_AREA, regions);
    /* A town may be known only from the addresses in it. */
    WP_FOR_EACH (mention, wp_typed_terms_names(task->terms))
        if (!regions->count && !(mention->words & ~others) && mention->words > query->core)
            try_area(task, &mention->terms, WP_CLASS_POSTAL, regions);
    g_auto(WpWordTerms) terms = {0};
    if (regions->count || !postcode) return;
    wp_typed_terms_whole(task->terms, postcode, WP_TERMS_SPELT, &terms);
    try_area(task, &terms, WP_CLASS_POSTAL, regions);
}

void wp_name_query_run_by_area(WpNameQuery *query)
{
    Regions regions = {0};
    if (query->core && query->core != query->words && !query->region_count) list_regions(query, &regions);
    WpNameQuery within = *query;
    within.regions = regions.boxes;
    within.region_count = regions.count;
    if (within.region_count) wp_name_query_run(&within);
    if (within.region_count && wp_ranking_best(query->ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_PART)) return;
    wp_name_query_run(query);
}
