/* What the reader of every file format is given, and how it hands its places to the sorter. */
#pragma once
#include "base/sort/sorter.h"
#include "base/source.h"
#include "ingest/options.h"
#include "model/filter.h"
#include "model/place.h"
#include "model/progress.h"

typedef struct {
    _Alignas(64) uint64_t bytes; /* a cache line to each thread */
} WpTagTally;

typedef struct {
    const WpSource *source;
    WpSorter *sorter; /* made for `threads` */
    unsigned threads;
    uint64_t memory;
    const char *work_folder;
    WpProgress *progress;
    const WpWatch *watch;
    const WpImportOptions *options;
    const char *objects;     /* set by the reader: what the places are, for the manifest */
    const char *attribution; /* set by the reader, if the data needs one */
    const WpFilter *filter;  /* if set, only a table's rows that pass it are places */
    uint32_t source_crc32;   /* set by the reader */
    WpTagTally *tallies;     /* private */
} WpReading;

/* Orders two WpSortEntry of places that lie on one spot. */
int wp_compare_places(const void *left, const void *right);

/* Adds a place to the sorter, as a WpPlace under its Hilbert key. The tags are packed. */
WP_MUST_USE bool wp_reading_add(const WpReading *reading, unsigned thread, WpKind kind, int64_t id, WpPoint point,
                                WpSpan tags, GError **error);
