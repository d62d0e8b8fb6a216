/* Finds the objects that another version of themselves replaces. Only a file whose ids are out of order pays for a
 * sort. */
#include "base/threads.h"
#include "ingest/osm/reader.h"

enum { SLICE_OBJECTS = 1 << 18 };

typedef struct {
    int32_t version;
    uint32_t blob, object;
    uint8_t kind;
    bool is_place;
} Occurrence;

typedef struct {
    WpOsmReader *reader;
    WpSorter *by_id;
} Search;

static void make_room_for_marks(WpBlobInfo *blob, WpKind kind, size_t count)
{
    if (!blob->superseded[kind])
        blob->superseded[kind] = g_byte_array_new_take(g_malloc0(count / 8 + 1), count / 8 + 1);
}

static void mark(WpBlobInfo *blob, WpKind kind, size_t object)
{
    blob->superseded[kind]->data[object / 8] |= 1 << object % 8;
}

static bool note(const Search *search, unsigned thread, int64_t id, Occurrence occurrence, GError **error)
{
    Occurrence *room = wp_sorter_add(search->by_id, thread, wp_id_key(id), sizeof *room, error);
    if (room) *room = occurrence;
    return room != NULL;
}

static bool list_nodes(const Search *search, uint32_t blob, const WpPbfObjects *objects, unsigned thread,
                       GError **error)
{
    const WpPbfTagged *tagged = objects->tagged.items;
    for (size_t node = 0, seen = 0; node < wp_pbf_node_count(objects); node++) {
        const bool has_tags = seen < objects->tagged.count && tagged[seen].node == node;
        seen += has_tags;
        const Occurrence occurrence = {.version = objects->versions.items[node],
                                       .blob = blob,
                                       .object = node,
                                       .kind = WP_KIND_NODE,
                                       .is_place = has_tags};
        if (!note(search, thread, objects->ids.items[node], occurrence, error)) return false;
    }
    return true;
}

static bool list_blob(void *context, size_t blob, unsigned thread, GError **error)
{
    const Search *search = context;
    WpOsmReader *reader = search->reader;
    int64_t since_us = wp_now_us();
    const WpPbfObjects *objects = wp_osm_load(reader, blob, thread, true, error);
    if (!objects || !list_nodes(search, blob, objects, thread, error)) return false;
    for (WpKind kind = WP_KIND_NODE; kind < (reader->with_shapes ? WP_OSM_KINDS : 1); kind++) {
        const size_t count = wp_pbf_object_count(objects, kind);
        if (count) make_room_for_marks(&reader->current->blobs[blob], kind, count);
        WpPbfObjectInfo peek;
        for (size_t i = 0; kind != WP_KIND_NODE && i < count; i++)
            if (!wp_pbf_peek(reader->current->decoders[thread], wp_pbf_shape_at(objects, kind, i), true, &peek,
                             error) ||
                !note(search, thread, peek.id,
                      (Occurrence){.version = peek.version,
                                   .blob = blob,
                                   .object = i,
                                   .kind = kind,
                                   .is_place = wp_place_rule_accepts_keys(peek.key_bits)},
                      error))
                return false;
    }
    wp_progress_worked(reader->input->progress, WP_STAGE_READ, &since_us);
    return true;
}

static int compare_age(const void *left, const void *right)
{
    const Occurrence *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    if (a->kind != b->kind) return a->kind - b->kind;
    if (a->version != b->version) return a->version < b->version ? -1 : 1;
    if (a->is_place != b->is_place) return a->is_place - b->is_place;
    if (a->blob != b->blob) return a->blob < b->blob ? -1 : 1;
    return a->object < b->object ? -1 : 1;
}

/* Whether the blob is of the extract that the job adds. */
static bool is_added(const WpOsmReader *reader, size_t blob)
{
    return reader->changes && reader->extract.file->blobs.items[blob].offset >= reader->changes->added_from;
}

static bool mark_older(const Search *search, WpSlice slice, GError **error)
{
    g_autofree WpSortEntry *entries = wp_sorter_collect(search->by_id, slice, compare_age);
    for (size_t i = 0; i + 1 < slice.count; i++) {
        const Occurrence *older = entries[i].record, *newer = entries[i + 1].record;
        if (entries[i].key != entries[i + 1].key || older->kind != newer->kind) continue;
        const int64_t id = (int64_t)wp_id_key((int64_t)entries[i].key);
        if (id < 0 && is_added(search->reader, older->blob) != is_added(search->reader, newer->blob))
            return wp_refuse_shared_id(older->kind, id, error);
        mark(&search->reader->current->blobs[older->blob], older->kind, older->object);
    }
    return true;
}

bool wp_osm_find_superseded(WpOsmReader *reader, GError **error)
{
    const WpReadContext *input = reader->input;
    g_autoptr(WpSorter) by_id = wp_sorter_new(input->work_folder, input->memory, input->threads);
    Search search = {.reader = reader, .by_id = by_id};
    if (!wp_parallel_for(reader->current->blob_count, input->threads, list_blob, &search, input->deadline, error))
        return false;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(by_id, SLICE_OBJECTS, &slices, error)) return false;
    for (unsigned i = 0; i < slices.count; i++) {
        if (!wp_deadline_check(input->deadline, error) || !mark_older(&search, slices.items[i], error)) return false;
    }
    reader->deduplicated = true;
    return true;
}

/* `change` is the object's value in the table of the changes' versions. */
static bool loses(const WpOsmReader *reader, uint64_t *change, int32_t version)
{
    const uint64_t value = __atomic_load_n(change, __ATOMIC_RELAXED);
    if (reader->current == &reader->changed) return value & WP_CHANGE_IS_OLD;
    if (!(uint32_t)value) __atomic_store_n(change, wp_change_raise_floor(value, version), __ATOMIC_RELAXED);
    if (wp_change_wins((int32_t)value, version)) return true;
    __atomic_store_n(change, value | WP_CHANGE_IS_OLD, __ATOMIC_RELAXED);
    return false;
}

bool wp_osm_compare_with_changes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, WpKind kind,
                                 unsigned thread, GError **error)
{
    const WpIdTable *changed = &reader->changes->versions[kind];
    const size_t count = wp_pbf_object_count(objects, kind);
    /* No changed id lies between these two, which spares most objects the search. */
    int64_t after = 0, before = 0;
    for (size_t i = 0, near = 0; changed->count && i < count; i++) {
        WpPbfObjectInfo object;
        if (kind == WP_KIND_NODE)
            object = (WpPbfObjectInfo){.id = objects->ids.items[i], .version = objects->versions.items[i]};
        else if (!wp_pbf_peek(reader->current->decoders[thread], wp_pbf_shape_at(objects, kind, i), true, &object,
                              error))
            return false;
        if (object.id > after && object.id < before) continue;
        uint64_t *change = wp_id_table_find(changed, object.id, &near);
        after = object.id;
        before = near < changed->count ? changed->ids[near] : INT64_MAX;
        if (change && object.id < 0 && reader->current == &reader->extract &&
            (__atomic_load_n(change, __ATOMIC_RELAXED) & WP_CHANGE_IS_UNSAVED ||
             is_added(reader, blob - reader->extract.blobs)))
            return wp_refuse_shared_id(kind, object.id, error);
        if (!change || !loses(reader, change, object.version)) continue;
        make_room_for_marks(blob, kind, count);
        mark(blob, kind, i);
    }
    return true;
}
