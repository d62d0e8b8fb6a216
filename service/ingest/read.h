/* The first stage: a file's places, fed to a sorter as WpPlace records under their Hilbert keys. */
#pragma once
#include "base/sort/sorter.h"
#include "base/source.h"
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
    const json_t *options;   /* the job's */
    const char *objects;     /* the rule for places: given for a PBF, and set to "rows" for a table */
    const char *attribution; /* set by the reader, if the data needs one */
    const WpFilter *filter;  /* if set, only a table's rows that pass it are places */
    uint32_t source_crc32;   /* set by the reader */
    WpTagTally *tallies;     /* private */
} WpReading;

/* Recognises the file by its content, and reads it. Fails if the file changes meanwhile. */
WP_MUST_USE bool wp_read_places(WpReading *reading, GError **error);

/* Orders two WpSortEntry of places that lie on one spot. */
int wp_compare_places(const void *left, const void *right);

/* For the readers. `tags` are packed. */
WP_MUST_USE bool wp_reading_add(const WpReading *reading, unsigned thread, WpKind kind, int64_t id, WpPoint point,
                                WpSpan tags, GError **error);
