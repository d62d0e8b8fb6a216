/* Changes split a cluster between the version's lexicon and those of the tiers. This puts it together again, so that a
 * search finds the same way of a street, or the same house, as it will after the checkpoint. */
#pragma once

#include "search/lexicon/lexicon.h"

/* Room for one such cluster. It starts as {0}. */
typedef struct {
    WpEntry entry;
    WpRowRefs rows;
} WpJoinedCluster;
static inline void wp_joined_cluster_clear(WpJoinedCluster *joined)
{
    wp_vector_clear(&joined->rows);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpJoinedCluster, wp_joined_cluster_clear)

/* If the entry is a cluster that changes bear on, it points *entry and `rows` to the whole of that. */
WP_MUST_USE bool wp_cluster_join(const WpEntry **entry, WpEntryRows *rows, WpJoinedCluster *room, WpWorkMeter *meter,
                                 GError **error);
