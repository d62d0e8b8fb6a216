#include "index/index.h"
#include "codec/parquet/parquet.h"
#include "index/cached_file.h"
#include "index/directory.h"
#include "index/part_file.h"
#include "storage/versions.h"

G_STATIC_ASSERT((int)WP_ROW_GROUP_ROWS <= (int)WP_SEGMENT_ROWS_MAX);

G_STATIC_ASSERT(WP_PARTS_MAX + WP_TIERS_MAX < 1 << (32 - WP_SEGMENT_BITS));

enum { FANOUT = 1 << WP_FANOUT_BITS };

typedef struct {
    pthread_mutex_t loading;
    WpCheckedFile *file;
    WpIndexNode *nodes; /* the segments' come first */
    uint32_t segment_count;
    atomic_bool failed;
} Part;

struct WpIndex {
    WpIndex *base;                 /* only this one owns the files and has the members from `store` on */
    const WpLayerChanges *changes; /* or NULL */
    char *root, *folder;
    const WpLayerInfo *layer;
    WpStore *store;
    WpIndexNode *nodes, *top; /* the parts' come first */
    WpCachedFile directory;
    WpDirectoryTerms *fresh_terms; /* or NULL */
    atomic_int failed_parts;
    Part parts[];
};

/* Room for a tree over so many leaves. */
static WpIndexNode *allocate_tree(size_t leaves)
{
    return g_new0(WpIndexNode, leaves + leaves / (FANOUT - 1) + 32 / WP_FANOUT_BITS + 1);
}

static void set_children(WpIndexNode *node, WpIndexNode *children, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        node->child_boxes[i] = children[i].bounds.box;
    node->child_count = count;
    node->children = children;
}

static void make_parent(WpIndexNode *node, WpIndexNode *children, uint32_t count)
{
    WpBox box = WP_BOX_EMPTY;
    for (uint32_t i = 0; i < count; i++) {
        box = wp_box_union(box, children[i].bounds.box);
        node->rows += children[i].rows;
    }
    node->bounds = wp_sphere_box_of(box);
    node->first = children[0].first;
    node->last = children[count - 1].last;
    set_children(node, children, count);
}

/* Adds levels after the leaves, until one has at most `most` nodes. Returns that, and sets *count to its size. */
static WpIndexNode *build_levels(WpIndexNode *level, uint32_t *count, uint32_t most)
{
    while (*count > most) {
        /* The children are shared out evenly, so that no node has only one. */
        const uint64_t parents = (*count + FANOUT - 1) / FANOUT;
        for (uint64_t i = 0; i < parents; i++) {
            const uint64_t first = i * *count / parents, end = (i + 1) * *count / parents;
            make_parent(&level[*count + i], level + first, end - first);
        }
        level += *count;
        *count = parents;
    }
    return level;
}

WpIndex *wp_index_new(const char *root, const WpLayerInfo *layer, WpStore *store)
{
    WpIndex *index = g_malloc(sizeof *index + layer->part_count * sizeof(Part));
    char *folder = g_build_filename(root, layer->manifest->dataset, layer->manifest->version, NULL);
    *index = (WpIndex){.base = index,
                       .root = g_strdup(root),
                       .folder = folder,
                       .layer = layer,
                       .store = store,
                       .nodes = layer->part_count ? allocate_tree(layer->part_count) : NULL,
                       .directory = {.path = g_strdup_printf("%s/%s.directory", folder, wp_layer_name(layer->layer)),
                                     .identity = wp_index_identity(layer->parts, layer->part_count, 'd'),
                                     .mutex = PTHREAD_MUTEX_INITIALIZER}};
    for (uint32_t i = 0; i < layer->part_count; i++) {
        index->parts[i] = (Part){.loading = PTHREAD_MUTEX_INITIALIZER};
        index->nodes[i] = (WpIndexNode){.bounds = wp_sphere_box_of(wp_part_bounds(&layer->parts[i])),
                                        .first = i << WP_SEGMENT_BITS,
                                        .last = i << WP_SEGMENT_BITS | (WP_PART_SEGMENTS_MAX - 1),
                                        .rows = layer->parts[i].rows};
    }
    index->top = build_levels(index->nodes, &(uint32_t){layer->part_count}, 1);
    return index;
}

WpSegmentTree wp_segment_tree_of(WpSegment *const *segments, uint32_t count)
{
    WpIndexNode *nodes = count ? allocate_tree(count) : NULL;
    for (uint32_t i = 0; i < count; i++)
        nodes[i] =
            (WpIndexNode){.bounds = wp_sphere_box_of(*wp_tree_node_bounds(segments[i], wp_segment_root(segments[i]))),
                          .first = segments[i]->id,
                          .last = segments[i]->id,
                          .rows = segments[i]->batch.rows,
                          .segment = segments[i]};
    return (WpSegmentTree){.count = count, .nodes = nodes, .top = build_levels(nodes, &(uint32_t){count}, 1)};
}

WpIndex *wp_index_new_over(WpIndex *base, const WpLayerInfo *layer, const WpLayerChanges *changes,
                           const WpDeadline *deadline, GError **error)
{
    /* The node of a part gets its children when it is opened, and a copy of it would not. */
    if (base->top && !wp_index_children(base, base->top, deadline, error)) return NULL;
    WpIndex *index = g_new(WpIndex, 1);
    *index =
        (WpIndex){.base = base, .changes = changes, .layer = layer, .nodes = allocate_tree(1 + changes->tier_count)};
    uint32_t count = 0;
    if (base->top) index->nodes[count++] = *base->top;
    for (unsigned tier = 0; tier < changes->tier_count; tier++)
        if (changes->tiers[tier].top) index->nodes[count++] = *changes->tiers[tier].top;
    if (count) index->top = build_levels(index->nodes, &count, 1);
    return index;
}

void wp_index_free(WpIndex *index)
{
    for (Part *part = index->parts; !index->changes && part < index->parts + index->layer->part_count; part++) {
        for (uint32_t i = 0; i < part->segment_count; i++) {
            WpSegment *segment = part->nodes[i].segment;
            if (segment) g_free(segment->id_slots);
            g_free(segment);
        }
        g_free(part->nodes);
        g_clear_pointer(&part->file, wp_checked_file_free);
    }
    wp_cached_file_clear(&index->directory);
    g_free(index->nodes);
    g_free(index->root);
    g_free(index->folder);
    g_free(index);
}

void wp_index_mark_fresh(WpIndex *index, WpDirectoryTerms *terms)
{
    index->fresh_terms = terms;
}

const WpLayerInfo *wp_index_layer(const WpIndex *index)
{
    return index->layer;
}

const char *wp_index_folder(const WpIndex *index)
{
    return index->base->folder;
}

const WpIndexNode *wp_index_root(const WpIndex *index)
{
    return index->top;
}

WpIndex *wp_index_base(WpIndex *index)
{
    return index->base;
}

const WpLayerChanges *wp_index_changes(const WpIndex *index)
{
    return index->changes;
}

WpSegmentId wp_index_tier_start(const WpIndex *index, unsigned tier)
{
    return (index->layer->part_count + tier) << WP_SEGMENT_BITS;
}

const WpGoneRows *wp_index_gone(const WpIndex *index, WpSegmentId segment)
{
    return index->changes ? wp_gone_of(&index->changes->gone, segment) : NULL;
}

uint64_t wp_index_node_rows(const WpIndex *index, const WpIndexNode *node)
{
    return node->rows - (index->changes ? wp_gone_count(&index->changes->gone, node->first, node->last) : 0);
}

static char *path_of(const WpIndex *index, size_t part)
{
    const WpManifest *manifest = index->layer->manifest;
    return wp_part_file_path(index->root, manifest->dataset, manifest->version, index->layer->parts[part].cell);
}

static bool add_row_group(void *writer, const WpBatch *batch, GError **error)
{
    return wp_part_writer_add(writer, batch, error) != NULL;
}

static bool fail_to_read_back(const WpIndex *index, size_t part, GError **error)
{
    g_autofree char *path = path_of(index, part);
    return wp_fail(error, WP_ERROR_DAMAGED, "%s does not read back as it was written", path);
}

/* The segments that were loaded from the old file stay in use. The caller holds the part's mutex. */
static bool rebuild(WpIndex *index, size_t part, const WpDeadline *deadline, GError **error)
{
    const WpPartInfo *info = &index->layer->parts[part];
    g_autofree char *path = path_of(index, part);
    g_autoptr(GBytes) parquet =
        wp_part_read(index->store, index->layer->manifest, info - index->layer->manifest->parts, deadline, error);
    g_auto(WpPartWriter) writer = {0};
    if (!parquet || !wp_part_writer_open(&writer, path, error) ||
        !wp_parquet_read_groups(wp_span_of_gbytes(parquet), add_row_group, &writer, error) ||
        !wp_part_writer_finish(&writer, info, error))
        return false;
    WpCheckedFile *file = wp_part_file_open(path, info);
    if (!file) return fail_to_read_back(index, part, error);
    file->replaced = index->parts[part].file;
    index->parts[part].file = file;
    return true;
}

static bool note_outcome(WpIndex *index, Part *part, bool succeeded)
{
    /* Only a change of the flag moves the count. */
    index->failed_parts += !succeeded - atomic_exchange(&part->failed, !succeeded);
    return succeeded;
}

static bool open_part(WpIndex *index, uint32_t number, const WpDeadline *deadline, GError **error)
{
    Part *part = &index->parts[number];
    WpIndexNode *node = &index->nodes[number];
    if (G_LIKELY(node->children)) return true;
    if (!wp_deadline_may_block(deadline, error) || !wp_deadline_check(deadline, error)) return false;
    WP_LOCKED(&part->loading);
    if (node->children) return true;
    g_autofree char *path = path_of(index, number);
    part->file = wp_part_file_open(path, &index->layer->parts[number]);
    if (!note_outcome(index, part, part->file || rebuild(index, number, deadline, error))) return false;
    if (index->fresh_terms) wp_checked_file_trust(part->file);
    const WpSegmentEntry *entries = wp_part_file_list(part->file, &part->segment_count);
    part->nodes = allocate_tree(part->segment_count);
    for (uint32_t i = 0; i < part->segment_count; i++)
        part->nodes[i] = (WpIndexNode){.bounds = wp_sphere_box_of(entries[i].box),
                                       .first = node->first + i,
                                       .last = node->first + i,
                                       .rows = entries[i].rows};
    uint32_t count = part->segment_count;
    WpIndexNode *children = build_levels(part->nodes, &count, FANOUT);
    set_children(node, children, count);
    return true;
}

const WpIndexNode *wp_index_children(WpIndex *index, const WpIndexNode *node, const WpDeadline *deadline,
                                     GError **error)
{
    return node->children || open_part(index->base, node->first >> WP_SEGMENT_BITS, deadline, error) ? node->children
                                                                                                     : NULL;
}

const WpSegment *wp_index_segment(WpIndex *index, const WpIndexNode *node, const WpDeadline *deadline, GError **error)
{
    if (G_LIKELY(node->segment)) return node->segment;
    if (!wp_deadline_may_block(deadline, error) || !wp_deadline_check(deadline, error)) return NULL;
    index = index->base;
    const uint32_t part_number = node->first >> WP_SEGMENT_BITS, number = node->first % WP_PART_SEGMENTS_MAX;
    Part *part = &index->parts[part_number];
    WP_LOCKED(&part->loading);
    if (node->segment) return node->segment;
    WpSegment *segment = wp_part_file_segment(part->file, number, node->bounds.box, node->rows);
    if (!segment) {
        if (rebuild(index, part_number, deadline, error) &&
            !(segment = wp_part_file_segment(part->file, number, node->bounds.box, node->rows)))
            fail_to_read_back(index, part_number, error);
        if (!note_outcome(index, part, segment != NULL)) return NULL;
    }
    segment->id = node->first;
    segment->batch.dataset = index->layer->manifest->dataset;
    part->nodes[number].segment = segment;
    return segment;
}

const WpIndexNode *wp_index_segment_node(WpIndex *index, WpSegmentId id, const WpDeadline *deadline, GError **error)
{
    const uint32_t number = id >> WP_SEGMENT_BITS, tier = number - index->layer->part_count;
    if (index->changes && tier < index->changes->tier_count &&
        id % WP_PART_SEGMENTS_MAX < index->changes->tiers[tier].count)
        return &index->changes->tiers[tier].nodes[id % WP_PART_SEGMENTS_MAX];
    index = index->base;
    if (number >= index->layer->part_count) {
        wp_error_set(error, WP_ERROR_DAMAGED, "the index in %s names a part that is not there: delete that folder",
                     index->folder);
        return NULL;
    }
    const Part *part = &index->parts[number];
    return open_part(index, number, deadline, error)
               ? &part->nodes[MIN(id % WP_PART_SEGMENTS_MAX, part->segment_count - 1)]
               : NULL;
}

/* The state of a pass over the parts. */
typedef struct {
    WpIndex *index;
    WpSegmentVisitor visit; /* or NULL, only to load the segments */
    void *context;
    const WpDeadline *deadline;
    _Atomic uint64_t size;
} Pass;

static bool visit_part(void *context, size_t number, unsigned thread, GError **error)
{
    const Pass *pass = context;
    const Part *part = &pass->index->parts[number];
    if (!open_part(pass->index, number, pass->deadline, error)) return false;
    for (uint32_t i = 0; i < part->segment_count; i++) {
        const WpSegment *segment = wp_index_segment(pass->index, &part->nodes[i], pass->deadline, error);
        if (!segment || (pass->visit && !pass->visit(pass->context, segment, thread, error))) return false;
    }
    return true;
}

bool wp_index_visit(WpIndex *index, unsigned threads, WpSegmentVisitor visit, void *context, const WpDeadline *deadline,
                    GError **error)
{
    return wp_parallel_for(index->layer->part_count, threads, visit_part,
                           &(Pass){.index = index->base, .visit = visit, .context = context, .deadline = deadline},
                           deadline, error);
}

static bool list_segment(void *segments, const WpSegment *segment, unsigned thread G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    wp_vector_push((WpSegments *)segments, segment);
    return true;
}

bool wp_index_segments(WpIndex *index, WpSegments *segments, const WpDeadline *deadline, GError **error)
{
    return wp_index_visit(index, 1, list_segment, segments, deadline, error);
}

bool wp_index_changed_segments(WpIndex *index, WpChangedSegments *segments, const WpDeadline *deadline, GError **error)
{
    const WpLayerChanges *changes = index->changes;
    if (!changes) return true;
    WP_FOR_EACH (gone, &changes->gone) {
        if (gone->segment >= wp_index_tier_start(index, 0)) break;
        const WpIndexNode *node = wp_index_segment_node(index, gone->segment, deadline, error);
        const WpSegment *segment = node ? wp_index_segment(index, node, deadline, error) : NULL;
        if (!segment) return false;
        wp_vector_push(segments, (WpChangedSegment){.segment = segment, .gone = gone->rows});
    }
    for (const WpSegmentTree *tier = changes->tiers; tier < changes->tiers + changes->tier_count; tier++)
        for (uint32_t i = 0; i < tier->count; i++)
            wp_vector_push(segments, (WpChangedSegment){.segment = tier->nodes[i].segment,
                                                        .gone = wp_index_gone(index, tier->nodes[i].first),
                                                        .is_new = true});
    return true;
}

/* A layer that fits one row group is searched as quickly without a directory. */
static bool needs_directory(const WpIndex *index)
{
    enum { FEW_ROWS = 4096 };
    return index->layer->part_count > 1 || index->layer->rows > FEW_ROWS;
}

bool wp_index_directory(WpIndex *index, WpCheckedFile **directory, const WpDeadline *deadline, GError **error)
{
    *directory = NULL;
    index = index->base;
    return !needs_directory(index) || wp_cached_file_try(&index->directory, directory, deadline, error);
}

static bool add_terms(void *terms, const WpSegment *segment, unsigned thread, GError **error)
{
    return wp_directory_add(terms, thread, segment, error);
}

static bool write_directory(void *context, WpCheckedWriter *file, WpBuildLimits limits, const WpDeadline *deadline,
                            GError **error)
{
    WpIndex *index = context;
    if (index->fresh_terms) return wp_directory_write(index->fresh_terms, file, limits.threads, deadline, error);
    g_autoptr(WpDirectoryTerms) terms = wp_directory_terms_new(index->layer->rows, limits);
    return wp_index_visit(index, limits.threads, add_terms, terms, deadline, error) &&
           wp_directory_write(terms, file, limits.threads, deadline, error);
}

static bool complete_part(void *context, size_t number, unsigned thread, GError **error)
{
    Pass *pass = context;
    WpIndex *index = pass->index;
    Part *part = &index->parts[number];
    g_autofree char *path = path_of(index, number);
    g_autoptr(WpCheckedFile) probed =
        part->failed ? NULL : wp_checked_file_open(path, wp_index_identity(&index->layer->parts[number], 1, 'p'));
    if (!probed &&
        !(part->failed ? visit_part(pass, number, thread, error) : open_part(index, number, pass->deadline, error)))
        return false;
    WP_LOCKED(&part->loading);
    pass->size += g_bytes_get_size((probed ? probed : part->file)->mapping);
    return true;
}

bool wp_index_complete(WpIndex *index, unsigned threads, uint64_t *size, const WpDeadline *deadline, GError **error)
{
    index = index->base;
    Pass pass = {.index = index, .deadline = deadline};
    if (!wp_parallel_for(index->layer->part_count, threads, complete_part, &pass, deadline, error)) return false;
    *size += pass.size;
    return !needs_directory(index) ||
           wp_cached_file_complete(&index->directory, write_directory, index, threads, size, deadline, error);
}

bool wp_index_is_damaged(const WpIndex *index)
{
    return index->base->failed_parts || wp_cached_file_is_damaged(&index->base->directory);
}
