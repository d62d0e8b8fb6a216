#include "search/lexicon/joined.h"

#include "index/queries.h"

static int in_stored_order(const void *left, const void *right)
{
    const WpRowRef *a = left, *b = right;
    return a->batch == b->batch ? (a->row > b->row) - (a->row < b->row)
                                : wp_row_order_compare(wp_row_order(a->batch, a->row), wp_row_order(b->batch, b->row));
}

static void add_rows(const WpIndex *index, const WpSegment *segment, WpSpan pair, WpBox box, WpRowRefs *rows)
{
    const WpPostings list = wp_segment_pair_rows(segment, pair);
    const WpGoneRows *gone = list.count ? wp_index_gone(index, segment->id) : NULL;
    for (uint32_t i = 0; i < list.count; i++)
        if (!wp_row_is_gone(gone, list.rows[i]) && wp_boxes_meet(box, wp_batch_row_box(&segment->batch, list.rows[i])))
            wp_vector_push(rows, (WpRowRef){&segment->batch, list.rows[i]});
}

static void add_changed_rows(const WpIndex *index, WpSpan pair, WpBox box, WpRowRefs *rows)
{
    const WpLayerChanges *changes = wp_index_changes(index);
    for (const WpSegmentTree *tier = changes->tiers; tier < changes->tiers + changes->tier_count; tier++)
        for (const WpIndexNode *node = tier->nodes; node < tier->nodes + tier->count; node++)
            if (wp_boxes_meet(box, node->bounds.box)) add_rows(index, node->segment, pair, box, rows);
}

static uint32_t pair_with_key(WpRowRef row, WpKnownKey key)
{
    WP_FOR_EACH_PAIR (pair, row.batch, row.row)
        if (wp_batch_pair_info(row.batch, pair).known == key) return pair;
    return WP_ABSENT;
}

/* The cluster that has the entry's own first row, which is among these. */
static WpCluster find_cluster(const WpRowRefs *all, const WpEntry *entry, const WpEntryRows *rows)
{
    WP_AUTO_VECTOR WpClusters clusters = {0};
    uint32_t latest = 0, own = 1;
    WP_FOR_EACH (row, all) {
        const uint32_t number = wp_clusters_add(&clusters, &latest, *row, 0, entry->class);
        if (row->batch == rows->batch && row->row == rows->first) own = number;
    }
    g_assert(clusters.count);
    return clusters.items[own - 1];
}

bool wp_cluster_join(const WpEntry **entry, WpEntryRows *rows, WpJoinedCluster *room, WpWorkMeter *meter,
                     GError **error)
{
    const WpEntry *found = *entry;
    WpIndex *index = rows->index;
    if (found->class < WP_CLASS_STREET || !wp_index_changes(index)) return true;
    g_auto(WpBytes) text = {0};
    wp_pair_add(&text, wp_batch_key(rows->batch, rows->pair), wp_batch_value(rows->batch, rows->pair));
    const WpSpan pair = wp_bytes_span(&text);
    const int64_t gap_e7 = wp_cluster_gap_e7(found->class);
    WpRowRefs *all = &room->rows;
    all->count = 0;
    WpBox reach = wp_box_widened(wp_entry_box(found), gap_e7);
    add_changed_rows(index, pair, reach, all);
    if (!all->count && !wp_gone_among(rows->gone, rows->others)) return true;

    /* A cluster never leaves its segment, so a changed row joins those of the segment that it will be in. */
    const WpSegment *home = wp_segment_of(rows->batch);
    if (home->id >= wp_index_tier_start(index, 0) &&
        !wp_index_home_segment(index, wp_row_order(rows->batch, rows->first), &home, meter->deadline, error))
        return false;
    all->count = 0;
    if (home) add_rows(index, home, pair, WP_BOX_WORLD, all);
    WP_FOR_EACH (row, all)
        reach = wp_box_union(reach, wp_batch_row_box(row->batch, row->row));
    add_changed_rows(index, pair, wp_box_widened(reach, gap_e7), all);
    if (!all->count) return true;
    wp_vector_sort(all, in_stored_order);
    meter->steps += all->count;

    const WpCluster cluster = find_cluster(all, found, rows);
    room->entry = *found;
    wp_entry_place(&room->entry, cluster.box, wp_cluster_importance(&cluster, found->class));
    *entry = &room->entry;
    *rows = (WpEntryRows){.index = index,
                          .batch = cluster.first.batch,
                          .layer = rows->layer,
                          .first = cluster.first.row,
                          .pair = pair_with_key(cluster.first, found->key),
                          .joined = all};
    return true;
}
