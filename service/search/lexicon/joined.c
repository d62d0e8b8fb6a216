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

/* One entry that is being joined. */
typedef struct {
    const WpEntry *entry;
    const WpEntryRows *rows;
    WpSpan pair;
    WpWorkMeter *meter;
    GError **error;
} Piece;

/* The segment of the version that a row is in, or will be in. It is NULL if there is none, or after an error. */
static const WpSegment *home_of(const Piece *self, WpRowRef row)
{
    WpIndex *index = self->rows->index;
    const WpSegment *home = wp_segment_of(row.batch);
    return home->id < wp_index_tier_start(index, 0) ||
                   (!*self->error && wp_index_home_segment(index, wp_row_order(row.batch, row.row), &home,
                                                           self->meter->deadline, self->error))
               ? home
               : NULL;
}

/* How many of the rows, which are in stored order, belong to the segments before this one. */
static size_t count_before(const Piece *self, const WpRowRefs *rows, WpSegmentId segment)
{
    size_t at = 0;
    for (size_t count = rows->count; count; count /= 2) {
        const WpSegment *home = home_of(self, rows->items[at + count / 2]);
        at += home && home->id < segment ? count - count / 2 : 0;
    }
    return at;
}

/* The rows with one pair that a segment has or will have, and their clusters. A cluster never leaves its segment. */
struct WpPairGroup {
    const WpSegment *home;
    WpBytes pair;
    WpBox reach; /* within which it has all the changed rows */
    WpRowRefs rows;
    WpU32Vector numbers; /* of each row's cluster */
    WpClusters clusters;
};

static void gather(const Piece *self, WpPairGroup *group)
{
    const WpSegment *home = group->home;
    WpRowRefs *all = &group->rows;
    group->reach = wp_entry_box(self->entry);
    if (home) group->reach = wp_box_union(group->reach, *wp_tree_node_bounds(home, wp_segment_root(home)));
    group->reach = wp_box_widened(group->reach, wp_cluster_gap_e7(self->entry->class));
    if (home) add_rows(self->rows->index, home, self->pair, WP_BOX_WORLD, all);
    add_changed_rows(self->rows->index, self->pair, group->reach, all);
    wp_vector_sort(all, in_stored_order);
    self->meter->steps += all->count;
    if (!home) return;
    all->count = count_before(self, all, home->id + 1);
    const size_t earlier = count_before(self, all, home->id);
    all->count -= earlier;
    if (earlier) memmove(all->items, all->items + earlier, all->count * sizeof *all->items);
}

/* A common street has many pieces in one segment, and they share the work. */
static const WpPairGroup *group_of(WpJoiner *joiner, const Piece *self, const WpSegment *home)
{
    WP_FOR_EACH (known, &joiner->groups)
        if (home && (*known)->home == home && wp_span_equal(wp_bytes_span(&(*known)->pair), self->pair) &&
            wp_box_contains((*known)->reach, wp_entry_box(self->entry)))
            return *known;
    WpPairGroup *group = g_new0(WpPairGroup, 1);
    wp_vector_push(&joiner->groups, group);
    group->home = home;
    wp_bytes_add(&group->pair, self->pair.data, self->pair.size);
    gather(self, group);
    uint32_t latest = 0;
    WP_FOR_EACH (row, &group->rows) {
        const uint32_t number = wp_clusters_add(&group->clusters, &latest, *row, 0, self->entry->class) - 1;
        wp_vector_push(&group->numbers, number);
    }
    return group;
}

/* Adds the clusters that the piece's own rows now belong to. */
static void add_clusters(WpJoiner *joiner, const Piece *self, const WpPairGroup *group)
{
    g_autofree bool *is_added = g_new0(bool, group->clusters.count + 1);
    self->meter->steps += group->rows.count / 8;
    for (size_t i = 0; i < group->rows.count; i++) {
        const WpRowRef row = group->rows.items[i];
        const uint32_t number = group->numbers.items[i];
        if (is_added[number] || row.batch != self->rows->batch || !wp_entry_has_row(self->entry, row.batch, row.row))
            continue;
        is_added[number] = true;
        const WpCluster *cluster = &group->clusters.items[number];
        WpJoinedCluster whole = {.entry = *self->entry,
                                 .rows = {.index = self->rows->index,
                                          .batch = cluster->first.batch,
                                          .layer = self->rows->layer,
                                          .first = cluster->first.row,
                                          .pair = pair_with_key(cluster->first, self->entry->key),
                                          .joined = &group->rows}};
        whole.entry.row = cluster->first.row;
        wp_entry_place(&whole.entry, cluster->box, wp_cluster_importance(cluster, self->entry->class));
        whole.bound = wp_lookup_bound(joiner->lookup, &whole.entry);
        wp_vector_push(&joiner->waiting, whole);
    }
}

static bool is_changed(const Piece *self)
{
    WP_AUTO_VECTOR WpRowRefs near = {0};
    if (wp_gone_among(self->rows->gone, self->rows->others)) return true;
    add_changed_rows(self->rows->index, self->pair,
                     wp_box_widened(wp_entry_box(self->entry), wp_cluster_gap_e7(self->entry->class)), &near);
    return near.count;
}

/* False if no change bears on the entry. */
static bool join(WpJoiner *joiner, const WpEntry *entry, const WpEntryRows *rows, GError **error)
{
    if (entry->class < WP_CLASS_STREET || !wp_index_changes(rows->index)) return false;
    g_auto(WpBytes) pair = {0};
    wp_pair_add(&pair, wp_batch_key(rows->batch, rows->pair), wp_batch_value(rows->batch, rows->pair));
    const Piece self = {entry, rows, wp_bytes_span(&pair), joiner->lookup->meter, error};
    if (!is_changed(&self)) return false;
    const WpRowRef *last = NULL;
    /* The rows of a tier's entry may be bound for several segments. */
    WP_FOR_EACH_ROW (each, entry, rows) {
        if (*error || (last && in_stored_order(&each.ref, last) <= 0)) continue;
        const WpPairGroup *group = group_of(joiner, &self, home_of(&self, each.ref));
        add_clusters(joiner, &self, group);
        if (group->rows.count) last = &group->rows.items[group->rows.count - 1];
    }
    return true;
}

/* Whether the cluster comes no later than the entry, which has that bound and whose rows are in that batch. */
static bool is_due(const WpJoinedCluster *cluster, float bound, const WpEntry *entry, const WpBatch *batch)
{
    return cluster->bound != bound ? cluster->bound > bound
                                   : wp_entry_compare(&cluster->entry, cluster->rows.batch, entry, batch) <= 0;
}

/* With no entry, all are due. */
static void visit_due(WpJoiner *joiner, const WpEntry *entry, const WpBatch *batch)
{
    while (joiner->waiting.count) {
        WpJoinedCluster *first = joiner->waiting.items;
        WP_FOR_EACH (other, &joiner->waiting)
            if (!is_due(first, other->bound, &other->entry, other->rows.batch)) first = other;
        if (entry && !is_due(first, joiner->lookup->bound, entry, batch)) return;
        joiner->visit(joiner->context, &first->entry, &first->rows);
        *first = joiner->waiting.items[--joiner->waiting.count];
    }
}

bool wp_joiner_take(WpJoiner *joiner, const WpEntry *entry, const WpEntryRows *rows, GError **error)
{
    const bool is_joined = join(joiner, entry, rows, error);
    if (*error) return false;
    visit_due(joiner, entry, rows->batch);
    if (!is_joined) joiner->visit(joiner->context, entry, rows);
    return true;
}

void wp_joiner_finish(WpJoiner *joiner)
{
    visit_due(joiner, NULL, NULL);
}

void wp_joiner_clear(WpJoiner *joiner)
{
    WP_FOR_EACH (group, &joiner->groups) {
        wp_bytes_clear(&(*group)->pair);
        wp_vector_clear(&(*group)->rows);
        wp_vector_clear(&(*group)->numbers);
        wp_vector_clear(&(*group)->clusters);
        g_free(*group);
    }
    wp_vector_clear(&joiner->groups);
    wp_vector_clear(&joiner->waiting);
}
