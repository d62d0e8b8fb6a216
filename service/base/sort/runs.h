/* What the files of the sorter share. */
#pragma once
#include "base/files.h"
#include "base/sort/sorter.h"
#include "base/threads.h"

enum { WP_SORT_PREFETCH_AHEAD = 8, WP_SPILLS_MAX = 16 };

/* Records grow from its front and entries from its back, until they meet. */
typedef struct {
    char *base; /* NULL while it is in a file that is not mapped */
    size_t size, records_size, count;
    uint64_t file_offset;
} WpRun;

typedef WP_VECTOR(WpRun) WpRuns;

/* Sorted runs in one nameless file, with one mapping for them all. It starts with no runs and a `file` of -1. */
typedef struct {
    uint64_t last_key; /* it has the keys after those of the spill before it */
    WpRuns runs;
    WpFd file;
    uint64_t size;
    char *mapping; /* or NULL */
} WpSpill;

/* The run that one thread is filling. */
typedef struct {
    WpRun run;
    char padding[64]; /* so that no two threads write to one cache line */
} WpOpenRun;

struct WpSorter {
    char *folder;
    size_t run_size;
    uint64_t memory;
    unsigned threads;
    WpOpenRun *open_runs;

    pthread_mutex_t mutex; /* for what follows */
    WpRuns in_memory;
    uint64_t memory_used;
    WpSpill spills[WP_SPILLS_MAX]; /* the first run that is spilled sets their ranges */
    unsigned spill_count;
    bool has_ranges;
};

/* Some of a run's entries. */
typedef struct {
    const WpRun *run;
    const WpSortEntry *first, *end;
} WpStretch;

typedef WP_VECTOR(WpStretch) WpStretches;

static inline WpSortEntry *wp_run_entries(const WpRun *run)
{
    return (WpSortEntry *)(run->base + run->size) - run->count;
}

static inline WpStretch wp_run_stretch(const WpRun *run)
{
    return (WpStretch){.run = run, .first = wp_run_entries(run), .end = wp_run_entries(run) + run->count};
}

static inline WpSortEntry wp_run_locate(const WpRun *run, WpSortEntry entry)
{
    return (WpSortEntry){.key = entry.key, .record = run->base + entry.offset};
}
