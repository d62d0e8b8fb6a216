#include "ingest/osm/members.h"

enum { MANY_PARTS = 128, SLICE_WAYS = 1 << 12, BLOCK_SIZE = 8 << 10 };

typedef struct {
    int64_t id;
    size_t size;
    char bytes[];
} Record;

bool wp_lookup_tables_add_members(WpLookupTables *tables, unsigned thread, WpObjectAssembler *assembler,
                                  const WpLinkedObject *object, GError **error)
{
    if (object->kind != WP_KIND_RELATION || object->node_count + object->record->ref_count < MANY_PARTS) return true;
    WP_AUTO_VECTOR WpLocatedWays ways = {0};
    g_auto(WpBytes) bytes = {0};
    wp_object_list_ways(assembler, object->record, object->points, &ways);
    WP_FOR_EACH (way, &ways) {
        bytes.size = 0;
        wp_located_way_add(&bytes, way);
        Record *record = wp_sorter_add(tables->members, thread, wp_id_key(way->id), sizeof *record + bytes.size, error);
        if (!record) return false;
        *record = (Record){.id = way->id, .size = bytes.size};
        memcpy(record->bytes, bytes.data, bytes.size);
    }
    return true;
}

static bool write_slice(WpLookupTables *tables, WpSlice slice, WpSource *file, GError **error)
{
    g_autofree WpSortEntry *entries = wp_sorter_collect(tables->members, slice, NULL);
    g_auto(WpBytes) block = {0};
    WpBlockRange range = {.kind = WP_KIND_WAY, .file = WP_KEPT_MEMBERS};
    for (size_t i = 0; i < slice.count; i++) {
        if (i + 1 < slice.count && entries[i + 1].key == entries[i].key) continue;
        const Record *record = entries[i].record;
        if (!block.size) range.low = record->id;
        range.high = record->id;
        wp_bytes_add(&block, record->bytes, record->size);
        if (block.size < BLOCK_SIZE && i + 1 < slice.count) continue;
        if (!wp_lookup_tables_write_block(tables, range, wp_bytes_span(&block), file, error)) return false;
        block.size = 0;
    }
    return true;
}

bool wp_lookup_tables_write_members(WpLookupTables *tables, WpSource *file, const WpDeadline *deadline, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(tables->members, SLICE_WAYS, &slices, error)) return false;
    WP_FOR_EACH (slice, &slices)
        if (!wp_deadline_check(deadline, error) || !write_slice(tables, *slice, file, error)) return false;
    return true;
}
