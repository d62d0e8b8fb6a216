#include "travel/build.h"
#include "base/sort/zeros.h"
#include "codec/parquet/roads.h"
#include "storage/versions.h"

enum { SLICE_RECORDS = 1 << 15, PREFETCH_AHEAD = 16, RULE_MEMORY = 4 << 20, RESTRICTED = 1 << WP_TRAVEL_END };

/* A group of edges, and where they and their records begin in the whole. */
typedef struct {
    WpSegmentId id;
    const WpEdgeGroup *group;
    uint32_t first_edge, first_word;
} PlacedGroup;

/* What linking a junction finds out about one of its ends. */
typedef struct __attribute__((packed)) {
    uint32_t next; /* plus 1, or 0 at a dead end */
    uint8_t marks; /* a bit for each WpTravelMode that a barrier stops, and RESTRICTED */
} End;

typedef struct {
    const WpNetworkParts *parts;
    WpBuildLimits limits;
    const WpDeadline *deadline;
    WP_VECTOR(PlacedGroup) groups;
    WpZeroTable end_memory, node_memory;
    End *ends;
    WpSlices slices; /* of the junctions */
    WpSorter *rules;
    WpNetworkFooter footer;
} Builder;

static void builder_clear(Builder *self)
{
    wp_vector_clear(&self->groups);
    wp_vector_clear(&self->slices);
    wp_zero_table_clear(&self->end_memory);
    wp_zero_table_clear(&self->node_memory);
    g_clear_pointer(&self->rules, wp_sorter_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Builder, builder_clear)

static WpSortEntry *collect_all(WpSorter *sorter, GCompareFunc compare_ties, size_t *count, GError **error)
{
    if (!wp_sorter_close(sorter, error)) return NULL;
    const WpSlice all = wp_sorter_slice(sorter, 0, UINT64_MAX);
    *count = all.count;
    return all.count ? wp_sorter_collect(sorter, all, compare_ties) : g_new(WpSortEntry, 1);
}

static bool place_groups(Builder *self, GError **error)
{
    size_t count = 0;
    g_autofree WpSortEntry *entries = collect_all(self->parts->groups, NULL, &count, error);
    if (!entries) return false;
    uint64_t edges = 0, words = 0;
    for (size_t i = 0; i < count; i++) {
        const WpEdgeGroup *group = entries[i].record;
        wp_vector_push(&self->groups, (PlacedGroup){entries[i].key, group, edges, words});
        edges += group->edge_count;
        words += group->word_count;
    }
    if (edges > WP_EDGES_MAX || words > UINT32_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "roads: the limit is 16 GiB of lines, between a billion pairs of junctions: give a bbox");
    self->footer.edge_count = edges;
    self->ends = wp_zero_table_map(&self->end_memory, (2 * edges + 1) * sizeof *self->ends, self->limits.folder,
                                   self->parts->spare_memory / 8 * 7, error);
    return self->ends != NULL;
}

/* `near` is the one that was found last, and mostly is the one again. */
static const PlacedGroup *find_group(const Builder *self, WpSegmentId id, const PlacedGroup *near)
{
    if (near->id == id) return near;
    const PlacedGroup *found = self->groups.items;
    for (size_t count = self->groups.count; count > 1; count -= count / 2)
        found += found[count / 2].id <= id ? count / 2 : 0;
    return found;
}

static int64_t way_of(const Builder *self, const WpJunctionRecord *record, uint32_t end)
{
    const WpEdgeGroup *group = find_group(self, record->group, self->groups.items)->group;
    return ((const WpStoredRoad *)(wp_group_words(group) + group->edges[end / 2].road))->id;
}

static int compare_records(const void *left, const void *right)
{
    const WpJunctionRecord *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    if (a->node != b->node) return a->node < b->node ? -1 : 1;
    if (a->group != b->group) return a->group < b->group ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static unsigned count_ends(const WpJunctionRecord *record)
{
    return record->type == WP_TWO_ENDS ? 2 : record->type == WP_ONE_END;
}

static bool mark_end(Builder *self, unsigned thread, const WpJunctionRecord *mark, const WpJunctionRecord *of_end,
                     unsigned which, GError **error)
{
    const uint32_t local = of_end->value + which,
                   end = 2 * find_group(self, of_end->group, self->groups.items)->first_edge + local;
    const WpStoredRestriction *restriction = (const WpStoredRestriction *)(mark + 1);
    if (mark->type == WP_BARRIER) self->ends[end].marks |= mark->value;
    if (mark->type != WP_RESTRICTION || way_of(self, of_end, local) != restriction->from) return true;
    self->ends[end].marks |= RESTRICTED;
    WpTurnRule *rule = wp_sorter_add(self->rules, thread, end, sizeof *rule, error);
    if (!rule) return false;
    *rule = restriction->rule;
    rule->end = end;
    return true;
}

/* Applies a barrier or a restriction to the ends among a junction's records. */
static bool mark_junction(Builder *self, unsigned thread, const WpJunctionRecord *mark, const WpSortEntry *entries,
                          size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++)
        for (unsigned which = 0; which < count_ends(entries[i].record); which++)
            if (!mark_end(self, thread, mark, entries[i].record, which, error)) return false;
    return wp_deadline_check(self->deadline, error);
}

static bool link_slice(void *context, size_t number, unsigned thread, GError **error)
{
    Builder *self = context;
    const WpSlice slice = self->slices.items[number];
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->parts->junctions, slice, compare_records);
    const PlacedGroup *group = self->groups.items;
    for (size_t first = 0, end = 0; first < slice.count; first = end) {
        const int64_t node = ((const WpJunctionRecord *)entries[first].record)->node;
        End head = {0}, *last = &head;
        for (; end < slice.count && entries[end].key == entries[first].key; end++) {
            const WpJunctionRecord *record = entries[end].record;
            if (record->node != node) break;
            __builtin_prefetch(entries[MIN(end + PREFETCH_AHEAD, slice.count - 1)].record);
            group = find_group(self, record->group, group);
            for (unsigned which = 0; which < count_ends(record); which++) {
                last->next = 2 * group->first_edge + record->value + which + 1;
                last = &self->ends[last->next - 1];
            }
        }
        last->next = head.next;
        for (size_t i = first; i < end; i++)
            if (!count_ends(entries[i].record) &&
                !mark_junction(self, thread, entries[i].record, entries + first, end - first, error))
                return false;
    }
    return true;
}

/* Gives a group's edge its numbers in the whole. */
static WpRoadEdge finish_edge(const Builder *self, const PlacedGroup *placed, uint32_t number)
{
    WpRoadEdge edge = placed->group->edges[number];
    edge.line += placed->first_word;
    edge.road += placed->first_word;
    for (uint32_t side = 0, at = 2 * (placed->first_edge + number); side < 2; side++, at++) {
        const End end = self->ends[at];
        edge.next[side] = end.next ? end.next - 1 : at;
        if (G_LIKELY(!end.marks)) continue;
        edge.restricted |= !!(end.marks & RESTRICTED) << side;
        for (WpTravelMode mode = 0; mode < WP_TRAVEL_END; mode++)
            edge.uses[mode].stopped |= (end.marks >> mode & 1) << side;
    }
    return edge;
}

/* Memory is given back as soon as it can be, since the file's own pages then take its place. */
static bool write_edges(Builder *self, WpCheckedWriter *file, GError **error)
{
    if (!wp_sorter_cut(self->parts->junctions, SLICE_RECORDS, &self->slices, error) ||
        !wp_parallel_for(self->slices.count, self->limits.threads, link_slice, self, self->deadline, error))
        return false;
    wp_sorter_reset(self->parts->junctions);
    WpRoadEdge edges[256];
    WP_FOR_EACH (placed, &self->groups)
        for (uint32_t done = 0, count; (count = MIN(placed->group->edge_count - done, G_N_ELEMENTS(edges)));
             done += count) {
            for (uint32_t i = 0; i < count; i++)
                edges[i] = finish_edge(self, placed, done + i);
            if (!wp_checked_write(file, (WpSpan){(char *)edges, count * sizeof *edges}, error)) return false;
        }
    wp_zero_table_clear(&self->end_memory);
    return true;
}

static bool write_records(Builder *self, WpCheckedWriter *file, GError **error)
{
    self->footer.records = file->size;
    WP_FOR_EACH (placed, &self->groups) {
        const WpSpan words = {(const char *)wp_group_words(placed->group),
                              placed->group->word_count * sizeof(uint32_t)};
        if (!wp_checked_write(file, words, error)) return false;
    }
    return wp_checked_align(file, sizeof(uint64_t), error);
}

static size_t nodes_for(size_t children)
{
    return (children + WP_BOX_BATCH - 1) / WP_BOX_BATCH;
}

static void set_child(WpRoadNode *node, unsigned i, WpBox box, uint8_t holds)
{
    node->west[i] = box.west;
    node->south[i] = box.south;
    node->east[i] = box.east;
    node->north[i] = box.north;
    node->holds[i] = holds;
}

/* Writes a node, and enters it in the level above. */
static bool write_node(WpCheckedWriter *file, const WpRoadNode *node, WpRoadNode *above, size_t number, GError **error)
{
    if (!wp_checked_write(file, (WpSpan){(const char *)node, sizeof *node}, error)) return false;
    WpBox box = WP_BOX_EMPTY;
    uint8_t holds = 0;
    for (unsigned i = 0; i < WP_BOX_BATCH; i++) {
        box = wp_box_union(box, node->holds[i] ? wp_road_node_box(node, i) : WP_BOX_EMPTY);
        holds |= node->holds[i];
    }
    WpRoadNode *parent = &above[number / WP_BOX_BATCH];
    if (number % WP_BOX_BATCH == 0) *parent = (WpRoadNode){0};
    if (holds) set_child(parent, number % WP_BOX_BATCH, box, holds);
    return true;
}

/* Each level takes the place of the one below it in memory, once that is written. */
static bool write_tree(Builder *self, WpCheckedWriter *file, GError **error)
{
    WpNetworkFooter *footer = &self->footer;
    if (!footer->edge_count) return true;
    size_t count = nodes_for(footer->edge_count), at = 0;
    WpRoadNode leaf = {0}, *nodes = wp_zero_table_map(&self->node_memory, nodes_for(count) * sizeof leaf,
                                                      self->limits.folder, self->parts->spare_memory / 8, error);
    if (!nodes) return false;
    footer->levels[footer->level_count++] = file->size;
    WP_FOR_EACH (placed, &self->groups)
        for (uint32_t i = 0; i < placed->group->edge_count; i++) {
            set_child(&leaf, at % WP_BOX_BATCH, wp_group_boxes(placed->group)[i], wp_group_holds(placed->group)[i]);
            if (++at % WP_BOX_BATCH && at < footer->edge_count) continue;
            if (!write_node(file, &leaf, nodes, (at - 1) / WP_BOX_BATCH, error)) return false;
            leaf = (WpRoadNode){0};
        }
    while (count > 1) {
        count = nodes_for(count);
        footer->levels[footer->level_count++] = file->size;
        for (size_t i = 0; i < count; i++)
            if (!write_node(file, &nodes[i], nodes, i, error)) return false;
    }
    return true;
}

static int compare_rules(const void *left, const void *right)
{
    const WpTurnRule *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    const int order = memcmp(a->ways, b->ways, sizeof a->ways);
    return order ? order : 2 * (a->is_only - b->is_only) + a->is_u_turn - b->is_u_turn;
}

static bool write_rules(Builder *self, WpCheckedWriter *file, GError **error)
{
    size_t count = 0;
    g_autofree WpSortEntry *entries = collect_all(self->rules, compare_rules, &count, error);
    self->footer.rules = file->size;
    self->footer.rule_count = count;
    for (size_t i = 0; i < count; i++)
        if (!wp_checked_write(file, (WpSpan){entries[i].record, sizeof(WpTurnRule)}, error)) return false;
    return entries != NULL;
}

static bool write_parts(const WpNetworkParts *parts, WpCheckedWriter *file, WpBuildLimits limits,
                        const WpDeadline *deadline, GError **error)
{
    g_auto(Builder) self = {.parts = parts,
                            .limits = limits,
                            .deadline = deadline,
                            .rules = wp_sorter_new(limits.folder, RULE_MEMORY, limits.threads)};
    return place_groups(&self, error) && write_edges(&self, file, error) && write_records(&self, file, error) &&
           write_tree(&self, file, error) && write_rules(&self, file, error) &&
           wp_checked_write(file, (WpSpan){(char *)&self.footer, sizeof self.footer}, error);
}

typedef struct {
    const WpNetworkSource *source;
    const WpNetworkParts *parts;
    const WpDeadline *deadline;
} PartReader;

static bool cut_row(void *cutter, const WpRoadView *road, GError **error)
{
    return wp_edge_cutter_add(cutter, road, error);
}

static bool read_part(void *context, size_t part, unsigned thread, GError **error)
{
    const PartReader *self = context;
    const WpLayerInfo *layer = self->source->layer;
    g_autoptr(WpEdgeCutter) cutter = wp_edge_cutter_new(self->parts, thread, part);
    g_autoptr(GBytes) parquet = wp_part_read(self->source->store, layer->manifest,
                                             layer->parts + part - layer->manifest->parts, self->deadline, error);
    return parquet && wp_parquet_read_roads(wp_span_of_gbytes(parquet), cut_row, cutter, error) &&
           wp_edge_cutter_flush(cutter, error);
}

bool wp_network_write(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                      GError **error)
{
    const WpNetworkSource *source = context;
    if (source->parts) return write_parts(source->parts, file, limits, deadline, error);
    g_auto(WpNetworkParts) parts = {0};
    wp_network_parts_init(&parts, limits);
    PartReader reader = {.source = source, .parts = &parts, .deadline = deadline};
    return wp_parallel_for(source->layer->part_count, limits.threads, read_part, &reader, deadline, error) &&
           write_parts(&parts, file, limits, deadline, error);
}
