/* Changes split a cluster between the version's lexicon and those of the tiers, and a removed way may cut a street in
 * two. This makes the clusters that the checkpoint will, and gives each at the turn that it will have then. */
#pragma once

#include "search/lexicon/lookup.h"

/* A cluster that waits for its turn. */
typedef struct {
    WpEntry entry;
    WpEntryRows rows;
    WpRowRefs joined;
    float bound;
} WpJoinedCluster;

/* It starts with all but the last member set. */
typedef struct {
    const WpLookup *lookup;
    void (*visit)(void *context, const WpEntry *entry, const WpEntryRows *rows);
    void *context;
    WP_VECTOR(WpJoinedCluster) waiting;
} WpJoiner;

void wp_joiner_clear(WpJoiner *joiner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJoiner, wp_joiner_clear)

/* Takes the look-up's next entry, and visits all that is due by then. A cluster is visited once for each piece. */
WP_MUST_USE bool wp_joiner_take(WpJoiner *joiner, const WpEntry *entry, const WpEntryRows *rows, GError **error);

/* Visits the clusters that still wait. */
void wp_joiner_finish(WpJoiner *joiner);
