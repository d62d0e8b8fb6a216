#include "search/find/reading.h"
#include "search/lexicon/joined.h"
#include "search/lexicon/spelling.h"
#include "search/parse/address.h"
#include "search/words/name_fit.h"

/* A name that is not found as a whole differs from the words in some way. */
#define FIT_OF_WORDS 0.995F

enum {
    SEEN_SLOTS = 256,
    REGIONS_MAX = 32,
    MISSES_MAX = 6,
    MISSES_IN_REGIONS_MAX = 30,
    MISSES_OF_A_SEARCH = 24,
    FEW_ENTRIES = 48
};

typedef struct {
    WpReading *reading;
    unsigned tried, last_miss;
    const void *seen[SEEN_SLOTS]; /* an entry that is forgotten is only weighed twice */
} Run;

static bool is_new(Run *self, const void *item, size_t size)
{
    const void **slot = &self->seen[(uintptr_t)item / size % SEEN_SLOTS], *before = *slot;
    *slot = item;
    return before != item;
}

static void visit_entries(Run *self, WpLookup *lookup, float most_fit, unsigned allowed)
{
    WpReading *reading = self->reading;
    const WpTask *task = reading->task;
    lookup->regions = reading->regions;
    lookup->region_count = reading->region_count;
    lookup->filter = task->search.filter;
    /* An entry's distance is only estimated. */
    lookup->radius_m = task->search.radius_mm ? (float)task->search.radius_mm / 1000 + 1 : 0;
    lookup->typed_words = wp_word_count(reading->words);
    WpEntryRows rows;
    g_auto(WpJoinedCluster) joined = {0};
    for (const WpEntry *entry; (!reading->tries || self->tried < reading->tries) && *task->misses < self->last_miss &&
                               (entry = wp_lookup_next(lookup, wp_ranking_floor(reading->ranking, task) -
                                                                   WP_FIT_WEIGHT * (most_fit - reading->loss)));) {
        if (!(task->search.layers >> entry->layer & 1) || !is_new(self, entry, sizeof *entry)) continue;
        if (!wp_task_rows(task, entry, &rows) || !wp_cluster_join(&entry, &rows, &joined, task->meter, task->error))
            return;
        /* Each piece of a cluster leads to the whole of it, which is known by its first row. */
        if (rows.joined && !is_new(self, &rows.batch->points[rows.first], sizeof(WpPoint))) continue;
        self->tried++;
        reading->visit(reading, entry, &rows, allowed);
    }
}

static void look_up_whole(Run *self, WpTermMatch match, float most_fit, unsigned allowed)
{
    const WpReading *reading = self->reading;
    g_auto(WpWordTerms) terms = {0};
    g_auto(WpLookup) lookup = wp_task_lookup(reading->task, reading->classes);
    /* A name may have the small words that lie between those of the core. */
    const WpWordSet stretch = wp_first_to_last(reading->core);
    if (stretch & ~reading->core & ~reading->task->text->roles[WP_ROLE_FILLER]) return;
    wp_typed_terms_whole(reading->task->terms, stretch, match, &terms);
    /* Where the list is too long to sort, the start of the name still narrows it. */
    if (match == WP_TERMS_PREFIX && reading->passes & WP_PASS_PREFIX)
        terms.signature = wp_signature_of_prefix(wp_typed_word(reading->task->text, wp_first_word(stretch)));
    lookup.words[lookup.word_count++] = &terms;
    if (terms.count) visit_entries(self, &lookup, most_fit, allowed);
}

/* The `loose` words are looked up as `match` says, or with WP_TERMS_END not at all, and the others as they are spelt.
 */
static void look_up_words(Run *self, WpWordSet loose, WpTermMatch match, float most_fit, unsigned allowed)
{
    const WpReading *reading = self->reading;
    g_auto(WpLookup) lookup = wp_task_lookup(reading->task, reading->classes);
    WP_FOR_EACH_WORD (word, reading->core & ~(match == WP_TERMS_END ? loose : 0)) {
        WpWordTerms *terms = wp_typed_terms_of(reading->task->terms, word, loose >> word & 1 ? match : WP_TERMS_SPELT);
        if (!terms->count) return;
        lookup.words[lookup.word_count++] = terms;
    }
    lookup.loss_if_longer = WP_FIT_WEIGHT * (loose ? 0 : most_fit - WP_FIT_OF_A_PART);
    visit_entries(self, &lookup, most_fit, allowed);
}

static WpWordSet words_with_no_entry(const WpReading *reading)
{
    WpWordSet unknown = 0;
    WP_FOR_EACH_WORD (word, reading->core)
        unknown |= (WpWordSet)!wp_typed_terms_of(reading->task->terms, word, WP_TERMS_SPELT)->count << word;
    return unknown;
}

static void look_up_prefixes(Run *self)
{
    const WpReading *reading = self->reading;
    const WpTyped *text = reading->task->text;
    const WpWordSet last = reading->core & wp_typed_last(text);
    const WpWordTerms *longer =
        last ? wp_typed_terms_of(reading->task->terms, wp_first_word(last), WP_TERMS_PREFIX) : NULL;
    if (longer && longer->count) look_up_words(self, last, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    /* This finds the names whose words were run together, or split. */
    if (last && (last != reading->core || wp_typed_span(text, last).size > 4) &&
        reading->ranking->found.count < reading->task->search.limit)
        look_up_whole(self, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    const WpWordSet early = reading->core & ~last & ~text->numbers;
    if (early && reading->core == reading->words && !wp_ranking_best(reading->ranking, WP_DOUBTS_INCOMPLETE)) {
        memset((void *)self->seen, 0, sizeof self->seen);
        look_up_words(self, early | last, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, WP_ALLOW_PREFIXES);
    }
}

/* A typo is mostly in the word that no name has. Looking there alone is far quicker. */
static void look_up_typos(Run *self, WpTermMatch match)
{
    const WpReading *reading = self->reading;
    const WpWordSet unknown = words_with_no_entry(reading);
    const bool is_one_word = wp_word_count(reading->core) == 1;
    /* It is quicker still to read the few names that have one of the other words. */
    bool has_rare = false;
    WP_FOR_EACH_WORD (word, unknown ? reading->core & ~unknown : 0)
        has_rare |= wp_typed_terms_of(reading->task->terms, word, WP_TERMS_SPELT)->count <= FEW_ENTRIES;
    if (unknown && !is_one_word)
        look_up_words(self, unknown, has_rare ? WP_TERMS_END : match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
    if (unknown && !is_one_word && wp_ranking_best(reading->ranking, WP_DOUBTS_INCOMPLETE)) return;
    look_up_whole(self, match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
    if (is_one_word || (unknown != reading->core && !wp_ranking_best(reading->ranking, WP_DOUBTS_INCOMPLETE)))
        look_up_words(self, reading->core, match, WP_FIT_OF_A_TYPO, WP_ALLOW_TYPOS);
}

void wp_reading_run(WpReading *reading)
{
    if (!reading->core || !wp_task_goes_on(reading->task)) return;
    const unsigned misses = *reading->task->misses;
    Run self = {.reading = reading,
                .last_miss = misses + (reading->region_count ? MISSES_IN_REGIONS_MAX : MISSES_MAX) /
                                          (misses > MISSES_OF_A_SEARCH ? MISSES_MAX : 1)};
    if (reading->passes & WP_PASS_WHOLE) look_up_whole(&self, WP_TERMS_SPELT, 1, 0);
    /* The names that are just the one word have been found. */
    const bool is_one_word = wp_word_count(reading->words) == 1 && reading->passes & WP_PASS_WHOLE,
               is_short = reading->passes & WP_PASS_PREFIX &&
                          wp_phrase_whole(&reading->task->text->phrase).size < WP_SHORT_TEXT &&
                          !reading->task->text->numbers;
    if (reading->passes & WP_PASS_WORDS && !is_short)
        look_up_words(&self, 0, WP_TERMS_SPELT, is_one_word ? WP_FIT_OF_A_PART : FIT_OF_WORDS, 0);
    if (reading->passes & WP_PASS_PREFIX) look_up_prefixes(&self);
    if (reading->passes & WP_PASS_NAME_PREFIX) look_up_whole(&self, WP_TERMS_PREFIX, WP_FIT_OF_A_PREFIX, 0);
    if (reading->passes & WP_PASS_TYPO) look_up_typos(&self, WP_TERMS_ONE_TYPO);
    if (reading->passes & WP_PASS_TWO_TYPOS) look_up_typos(&self, WP_TERMS_TWO_TYPOS);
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
        regions.extent = MAX(regions.extent, wp_box_extent(wp_entry_box(entry)));
    }
    if (regions.count && (!smallest->count || regions.extent < smallest->extent)) *smallest = regions;
}

static void list_regions(const WpReading *reading, Regions *regions)
{
    const WpTask *task = reading->task;
    const WpWordSet others = reading->words & ~reading->core,
                    postcode = wp_read_postcode(task->text, others) & task->text->numbers;
    WP_FOR_EACH (mention, wp_typed_terms_names(task->terms))
        if (mention->is_area && !(mention->words & ~others)) try_area(task, &mention->terms, WP_CLASS_AREA, regions);
    /* A town may be known only from the addresses in it. */
    WP_FOR_EACH (mention, wp_typed_terms_names(task->terms))
        if (!regions->count && !(mention->words & ~others) && mention->words > reading->core)
            try_area(task, &mention->terms, WP_CLASS_POSTAL, regions);
    g_auto(WpWordTerms) terms = {0};
    if (regions->count || !postcode) return;
    wp_typed_terms_whole(task->terms, postcode, WP_TERMS_SPELT, &terms);
    try_area(task, &terms, WP_CLASS_POSTAL, regions);
}

void wp_reading_run_by_area(WpReading *reading)
{
    Regions regions = {0};
    if (reading->core && reading->core != reading->words && !reading->region_count) list_regions(reading, &regions);
    WpReading within = *reading;
    within.regions = regions.boxes;
    within.region_count = regions.count;
    if (within.region_count) wp_reading_run(&within);
    if (within.region_count && wp_ranking_best(reading->ranking, WP_DOUBTS_INCOMPLETE | WP_DOUBT_PART)) return;
    wp_reading_run(reading);
}
