/* One search while it runs. A step that fails sets the error, and the steps after it then do nothing. */
#pragma once
#include "index/queries.h"
#include "search/lexicon/typed_terms.h"
#include "search/request.h"
#include "search/reverse.h"
#include "search/words/name_fit.h"

/* A copy may ask with another origin or filter. All that it points to is shared. */
typedef struct {
    WpSearch search;
    const WpTyped *text;
    const WpLexicon *lexicon;
    WpTypedTerms *terms;
    WpWorkMeter *meter;
    unsigned *misses; /* how many rows were located, only to find that they do not explain the text */
    GError **error;
} WpTask;

static inline bool wp_task_goes_on(const WpTask *task)
{
    return !*task->error && wp_work_spend(task->meter, 1, task->error);
}

static inline WpLocator wp_task_locator(const WpTask *task)
{
    return (WpLocator){task->search.datasets, task->search.language, task->search.deadline};
}

/* Gives the answer its address, and fills `around`, which starts as {0}. */
static inline bool wp_task_locate(const WpTask *task, WpFound *found, WpReverse *around)
{
    enum { STEPS = 60 };
    const WpLocator locator = wp_task_locator(task);
    *around = (WpReverse){.found = found->hit, .layer = found->layer};
    task->meter->steps += STEPS;
    found->is_located = wp_task_goes_on(task) && wp_locate_row(&locator, found->point, around, task->error);
    found->address = around->address;
    return found->is_located;
}

static inline bool wp_task_rows(const WpTask *task, const WpEntry *entry, WpEntryRows *rows)
{
    enum { STEPS = 8 };
    task->meter->steps += STEPS;
    return wp_task_goes_on(task) && wp_lexicon_rows(task->lexicon, entry, rows, task->search.deadline, task->error);
}

/* Any two letters are the prefix of some large city, so a short text gives less weight to fame. */
static inline WpViewpoint wp_task_viewpoint(const WpTask *task)
{
    return (WpViewpoint){task->search.origin, wp_phrase_whole(&task->text->phrase).size < WP_SHORT_TEXT ? 0.35F : 1};
}

/* A look-up of some classes, from the search's origin. */
static inline WpLookup wp_task_lookup(const WpTask *task, unsigned classes)
{
    return (WpLookup){
        .lexicon = task->lexicon, .meter = task->meter, .classes = classes, .from = wp_task_viewpoint(task)};
}

/* The same for the entries that have one of these terms. */
static inline WpLookup wp_task_lookup_terms(const WpTask *task, unsigned classes, WpWordTerms *terms)
{
    WpLookup lookup = wp_task_lookup(task, classes);
    lookup.words[lookup.word_count++] = terms;
    return lookup;
}

/* Fills `hits` with the first page of the nearest places that pass a list of tests, which may be NULL. */
static inline bool wp_task_nearest(const WpTask *task, WpQuery query, WpFilter *tests, WpHits *hits)
{
    query.filter = &(WpFilter){.type = WP_FILTER_AND, .children = tests};
    query.after.distance_mm = -1;
    return wp_task_goes_on(task) && wp_datasets_nearest(task->search.datasets, WP_LAYER_PLACES, &query, hits,
                                                        task->search.deadline, task->error);
}

/* Whether the row passes the search's layers and filter. */
static inline bool wp_task_wants(const WpTask *task, WpLayer layer, const WpBatch *batch, uint32_t row)
{
    return task->search.layers >> layer & 1 &&
           (!task->search.filter->children || wp_filter_matches(task->search.filter, batch, row, task->meter));
}
