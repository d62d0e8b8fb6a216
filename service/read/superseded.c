#include "read/superseded.h"
#include "base/threads.h"

enum { SLICE_NODES = 1 << 18 };

typedef struct {
    int32_t version;
    uint32_t blob, node;
    bool tagged;
} Occurrence;

typedef struct {
    const WpReading *reading;
    WpPbfBlock **blocks;
    WpSorter *by_id;
    GPtrArray *superseded;
} Search;

static bool list_blob(void *context, size_t blob, unsigned thread, GError **error)
{
    const Search *search = context;
    int64_t since_us = wp_now_us();
    const WpPbfNodes *nodes = wp_pbf_block_load(search->blocks[thread], blob, true, error);
    if (!nodes) return false;
    const size_t count = wp_pbf_nodes_count(nodes);
    const WpPbfTagged *tagged = (const WpPbfTagged *)nodes->tagged.data;
    for (size_t node = 0, seen = 0; node < count; node++) {
        const bool has_tags = seen < WP_BYTES_COUNT(&nodes->tagged, WpPbfTagged) && tagged[seen].node == node;
        seen += has_tags;
        Occurrence *occurrence =
            wp_sorter_add(search->by_id, thread, ((const uint64_t *)nodes->ids.data)[node], sizeof *occurrence, error);
        if (!occurrence) return false;
        *occurrence = (Occurrence){((const int32_t *)nodes->versions.data)[node], blob, node, has_tags};
    }
    search->superseded->pdata[blob] = g_byte_array_new_take(g_malloc0(count / 8 + 1), count / 8 + 1);
    wp_progress_worked(search->reading->progress, WP_STAGE_READ, &since_us);
    return true;
}

static int compare_age(const void *left, const void *right)
{
    const Occurrence *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    if (a->version != b->version) return a->version < b->version ? -1 : 1;
    if (a->tagged != b->tagged) return a->tagged ? 1 : -1;
    if (a->blob != b->blob) return a->blob < b->blob ? -1 : 1;
    return a->node < b->node ? -1 : 1;
}

static void mark_older(const Search *search, WpSlice slice)
{
    g_autofree WpSortEntry *entries = wp_sorter_collect(search->by_id, slice, compare_age);
    for (size_t i = 0; i + 1 < slice.count; i++) {
        if (entries[i].key != entries[i + 1].key) continue;
        const Occurrence *older = entries[i].record;
        const GByteArray *bits = search->superseded->pdata[older->blob];
        bits->data[older->node / 8] |= 1 << older->node % 8;
    }
}

static void free_bits(void *bits)
{
    if (bits) g_byte_array_unref(bits);
}

GPtrArray *wp_superseded_find(const WpReading *reading, WpPbfBlock **blocks, size_t blob_count, GError **error)
{
    g_autoptr(WpSorter) by_id = wp_sorter_new(reading->work_folder, reading->memory, reading->threads);
    g_autoptr(GPtrArray) superseded = g_ptr_array_new_with_free_func(free_bits);
    g_ptr_array_set_size(superseded, (int)blob_count);
    Search search = {reading, blocks, by_id, superseded};
    if (!wp_parallel_for(blob_count, reading->threads, list_blob, &search, reading->watch, error)) return NULL;
    g_autoptr(GArray) slices = wp_sorter_cut(by_id, SLICE_NODES, error);
    if (!slices) return NULL;
    for (unsigned i = 0; i < slices->len; i++) {
        if (!wp_watch_check(reading->watch, error)) return NULL;
        mark_older(&search, g_array_index(slices, WpSlice, i));
    }
    return g_steal_pointer(&superseded);
}
