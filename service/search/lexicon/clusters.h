/* Rows that share a name or a part of their address, and lie close together, have one entry between them. */
#pragma once

#include "model/importance.h"
#include "search/lexicon/format.h"

/* One row of a segment. */
typedef struct {
    const WpBatch *batch;
    uint32_t row;
} WpRowRef;
typedef WP_VECTOR(WpRowRef) WpRowRefs;

typedef struct {
    WpBox box;
    WpRowRef first;
    uint32_t pair;    /* that the rows share, in the batch of the first */
    uint32_t earlier; /* the pair's cluster before this one, counted from 1 */
} WpCluster;
typedef WP_VECTOR(WpCluster) WpClusters;

/* The rows of a cluster lie within this of each other's box, in units of 1e-7 degrees. */
int64_t wp_cluster_gap_e7(WpEntryClass class);
/* Puts a row into one of its pair's clusters, or begins another. The rows come in stored order, and *latest is the
 * pair's last cluster. Returns the row's own. Both are counted from 1. */
uint32_t wp_clusters_add(WpClusters *clusters, uint32_t *latest, WpRowRef row, uint32_t pair, WpEntryClass class);
WpImportance wp_cluster_importance(const WpCluster *cluster, WpEntryClass class);

/* Sets an entry's position and its weight. */
void wp_entry_place(WpEntry *entry, WpBox box, WpImportance importance);
