/* Changes split a cluster between the version's lexicon and those of the tiers, and a removed way may cut a street in
 * two. This makes the clusters anew, and holds each until its turn. They are those of the checkpoint, except where
 * that moves the end of a segment. */
#pragma once

#include "search/lexicon/lookup.h"

/* A cluster that waits for its turn. */
typedef struct {
    WpEntry entry;
    WpEntryRows rows;
    float bound;
} WpJoinedCluster;

typedef struct WpPairGroup WpPairGroup;

/* It starts with the first three members set. */
typedef struct {
    const WpLookup *lookup;
    void (*visit)(void *context, const WpEntry *entry, const WpEntryRows *rows);
    void *context;
    WP_VECTOR(WpJoinedCluster) waiting;
    WP_VECTOR(WpPairGroup *) groups;
} WpJoiner;

void wp_joiner_clear(WpJoiner *joiner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJoiner, wp_joiner_clear)

/* Takes the look-up's next entry, and visits all that is due by then. A cluster is visited once for each piece. */
WP_MUST_USE bool wp_joiner_take(WpJoiner *joiner, const WpEntry *entry, const WpEntryRows *rows, GError **error);

/* Visits the clusters that still wait. */
void wp_joiner_finish(WpJoiner *joiner);
