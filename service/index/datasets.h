/* Asks the indexes of several datasets as one. An OSM object that several have belongs to the first of them. */
#pragma once
#include "index/cached_file.h"
#include "index/overlay.h"
#include "index/queries.h"

enum { WP_DATASETS_MAX = 16 };

/* It borrows everything. */
typedef struct {
    unsigned count;
    struct {
        WpIndex *const *indexes; /* by layer */
        WpCachedFile *lexicon;
        const WpOverlay *overlay; /* or NULL */
    } of[WP_DATASETS_MAX];
} WpDatasets;

/* The number of the dataset that has the row. */
unsigned wp_datasets_number_of(const WpDatasets *datasets, const WpBatch *batch);

/* These four work like their wp_index_ forms in queries.h. The first also serves a query with a journey. */
WP_MUST_USE bool wp_datasets_nearest(const WpDatasets *datasets, WpLayer layer, const WpQuery *query, WpHits *hits,
                                     const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_datasets_scan(const WpDatasets *datasets, WpLayer layer, const WpQuery *query,
                                  WpScanVisitor *visitor, const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_datasets_count(const WpDatasets *datasets, const WpQuery *query, WpGroupCounts *counts,
                                   const WpDeadline *deadline, GError **error);
WP_MUST_USE bool wp_datasets_find(const WpDatasets *datasets, WpLayer layer, WpKind kind, int64_t id, WpHit *hit,
                                  const WpDeadline *deadline, GError **error);
