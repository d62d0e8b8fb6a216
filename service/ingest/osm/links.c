#include "ingest/osm/links.h"
#include "geo/corners.h"

#include <zstd.h>

enum { MEMORY_SHARES = 16, SLICE_LINKS = 1 << 16, BLOCK_LINKS = 512, ALL_SIDES = 15 };

/* A bit for each side of the box that the point lies beyond. */
static unsigned sides_beyond(const WpExtent *bbox, WpPoint point)
{
    if (!bbox->count) return 0;
    if (wp_point_equal(point, WP_NOWHERE)) return ALL_SIDES;
    const WpBox box = wp_box_union(bbox->boxes[0], bbox->boxes[bbox->count - 1]);
    return (point.lon_e7 < box.west) | (point.lon_e7 > box.east) << 1 | (point.lat_e7 < box.south) << 2 |
           (point.lat_e7 > box.north) << 3;
}

bool wp_move_may_enter_bbox(const WpExtent *bbox, WpPoint from, WpPoint to)
{
    /* A node that was missing when the links were made has its own. */
    return !wp_point_equal(from, WP_NOWHERE) && sides_beyond(bbox, from) & ~sides_beyond(bbox, to);
}

void wp_links_add_nodes(WpLinks *links, const WpLinkedObject *object, const WpExtent *bbox)
{
    const WpPlaceView *row = object->row;
    unsigned shared_sides = ALL_SIDES;
    for (size_t i = 0; !row && i < object->node_count; i++)
        shared_sides &= sides_beyond(bbox, object->points[i]);
    uint32_t near = 0;
    for (size_t i = 0; i < object->node_count; i++) {
        const WpPoint point = object->points[i];
        const bool needs_none =
            !wp_point_equal(point, WP_NOWHERE) && (!row         ? shared_sides != 0
                                                   : row->shape ? wp_shape_has_corner(row->shape, point, &near)
                                                                : wp_point_equal(row->point, point));
        if (!needs_none)
            wp_vector_push(links, (WpLink){object->nodes[i], object->record->id, WP_KIND_NODE, object->kind});
    }
}

void wp_links_add_members(WpLinks *links, const WpLinkedObject *object)
{
    const WpShapeRecord *record = object->record;
    for (size_t i = 0; object->kind == WP_KIND_RELATION && i < record->ref_count; i++)
        if (wp_member_is_way(wp_shape_extras(record)[i]))
            wp_vector_push(links, (WpLink){record->refs[i], record->id, WP_KIND_WAY, WP_KIND_RELATION});
}

WpLookupTables wp_lookup_tables_new(const WpReadContext *input)
{
    WpLookupTables tables = {.members =
                                 wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, input->threads)};
    for (WpKind kind = 0; kind < WP_KIND_RELATION; kind++)
        tables.links[kind] = wp_sorter_new(input->work_folder, input->memory / MEMORY_SHARES, input->threads);
    return tables;
}

void wp_lookup_tables_clear(WpLookupTables *tables)
{
    wp_vector_clear(&tables->blocks);
    g_clear_pointer(&tables->members, wp_sorter_free);
    for (WpKind kind = 0; kind < WP_KIND_RELATION; kind++)
        g_clear_pointer(&tables->links[kind], wp_sorter_free);
}

bool wp_lookup_tables_add_links(WpLookupTables *tables, unsigned thread, const WpLinks *links, GError **error)
{
    WP_FOR_EACH (link, links) {
        WpLink *room =
            wp_sorter_add(tables->links[link->part_kind], thread, wp_id_key(link->part), sizeof *link, error);
        if (!room) return false;
        *room = *link;
    }
    return true;
}

bool wp_lookup_tables_write_block(WpLookupTables *tables, WpBlockRange range, WpSpan block, WpSource *file,
                                  GError **error)
{
    range.offset = file->size;
    range.size = block.size;
    range.crc = wp_crc32(0, block);
    range.is_sorted = true;
    wp_vector_push(&tables->blocks, range);
    file->size += block.size;
    return wp_file_write(file->fd, block, "a table for later diffs", error);
}

/* Without this, the bytes would depend on which thread came first. */
static int by_whole(const void *left, const void *right)
{
    const WpLink *a = ((const WpSortEntry *)left)->record, *b = ((const WpSortEntry *)right)->record;
    return a->whole != b->whole ? (a->whole > b->whole) - (a->whole < b->whole)
                                : (int)a->whole_kind - (int)b->whole_kind;
}

static bool write_block(WpLookupTables *tables, ZSTD_CCtx *zstd, const WpSortEntry *entries, size_t count,
                        WpSource *file, GError **error)
{
    WpLink links[BLOCK_LINKS];
    char packed[ZSTD_COMPRESSBOUND(sizeof links)];
    for (size_t i = 0; i < count; i++)
        links[i] = *(const WpLink *)entries[i].record;
    const WpSpan block = {packed, ZSTD_compressCCtx(zstd, packed, sizeof packed, links, count * sizeof *links, 1)};
    if (ZSTD_isError(block.size))
        return wp_fail(error, WP_ERROR_IO, "cannot compress the links: %s", ZSTD_getErrorName(block.size));
    const WpBlockRange range = {
        .low = links->part, .high = links[count - 1].part, .kind = links->part_kind, .file = WP_KEPT_LINKS};
    return wp_lookup_tables_write_block(tables, range, block, file, error);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_CCtx, ZSTD_freeCCtx)

bool wp_lookup_tables_write_links(WpLookupTables *tables, WpSource *file, const WpDeadline *deadline, GError **error)
{
    g_autoptr(ZSTD_CCtx) zstd = ZSTD_createCCtx();
    for (WpKind kind = 0; kind < WP_KIND_RELATION; kind++) {
        WP_AUTO_VECTOR WpSlices slices = {0};
        if (!wp_sorter_cut(tables->links[kind], SLICE_LINKS, &slices, error)) return false;
        WP_FOR_EACH (slice, &slices) {
            g_autofree WpSortEntry *entries = wp_sorter_collect(tables->links[kind], *slice, by_whole);
            for (size_t first = 0; first < slice->count; first += BLOCK_LINKS)
                if (!wp_deadline_check(deadline, error) ||
                    !write_block(tables, zstd, entries + first, MIN(BLOCK_LINKS, slice->count - first), file, error))
                    return false;
        }
    }
    return true;
}

bool wp_links_unpack(WpSpan block, WpLinks *links, GError **error)
{
    const size_t size =
        ZSTD_decompress(wp_vector_reserve(links, BLOCK_LINKS), BLOCK_LINKS * sizeof(WpLink), block.data, block.size);
    if (ZSTD_isError(size))
        return wp_fail(error, WP_ERROR_DAMAGED,
                       "the kept links are damaged: restore them, or import the extract again");
    links->count += size / sizeof(WpLink);
    return true;
}
