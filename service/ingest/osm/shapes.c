/* The passes over relations and over ways. */
#include "ingest/osm/reader.h"

static bool has_tag(WpSpan tags, const char *key, const char *value)
{
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (g_str_equal(pair.data, key) && g_str_equal(pair.data + strlen(key) + 1, value)) return true;
    return false;
}

static bool keep(WpScan *scan, WpKind kind, int64_t id, const WpPbfShape *shape, bool is_place, unsigned thread,
                 GError **error)
{
    const WpSpan tags = is_place ? wp_bytes_span(&shape->tags) : (WpSpan){"", 0}, refs = wp_bytes_span(&shape->refs);
    const WpSpan extras = wp_bytes_span(kind == WP_KIND_WAY ? &shape->points : &shape->inner);
    WpShapeRecord *record = wp_sorter_add(scan->shapes[kind], thread, wp_id_key(id),
                                          sizeof *record + refs.size + extras.size + tags.size, error);
    if (!record) return false;
    *record = (WpShapeRecord){id,       refs.size / sizeof(int64_t), tags.size,
                              is_place, shape->points.size > 0,      !has_tag(tags, "area", "no")};
    memcpy(mempcpy(mempcpy(record->refs, refs.data, refs.size), extras.data, extras.size), tags.data, tags.size);
    for (size_t i = 0; i < record->ref_count && !record->located; i++)
        if (!wp_sorter_add(scan->wanted, thread, wp_id_key(record->refs[i]), 0, error)) return false;
    return true;
}

static void note_id(WpScan *scan, WpBlobFacts *blob, WpKind kind, size_t object, int64_t id)
{
    if (!object) blob->ids[kind].first = id;
    if (object && id <= blob->ids[kind].last) scan->disordered = true;
    blob->ids[kind].last = id;
}

bool wp_scan_shapes(WpScan *scan, WpBlobFacts *blob, const WpPbfObjects *objects, WpKind kind, unsigned thread,
                    GError **error)
{
    WpPbfBlock *block = scan->blocks[thread];
    g_auto(WpPbfShape) shape = {0};
    WpCounts counts = {0};
    size_t near = 0;
    for (size_t i = 0; i < wp_pbf_shape_count(objects, kind); i++) {
        const WpSpan message = wp_pbf_shape_at(objects, kind, i);
        WpPbfPeek peek;
        if (!wp_pbf_peek(block, message, false, &peek, error)) return false;
        note_id(scan, blob, kind, i, peek.id);
        if (wp_is_superseded(blob, kind, i)) {
            counts.of[WP_COUNT_SUPERSEDED]++;
            continue;
        }
        const bool is_member = kind == WP_KIND_WAY && wp_id_table_find(&scan->member_ways, peek.id, &near);
        uint64_t repaired = 0;
        if ((peek.named || is_member) && !wp_pbf_shape_read(block, kind, message, &shape, &repaired, error))
            return false;
        /* A boundary is a multipolygon in all but name, and many nature reserves are mapped as one. */
        const WpSpan tags = wp_bytes_span(&shape.tags);
        const bool is_place = peek.named && (kind == WP_KIND_WAY || has_tag(tags, "type", "multipolygon") ||
                                             has_tag(tags, "type", "boundary"));
        counts.of[WP_COUNT_NOT_PLACES] += !is_place;
        counts.of[WP_COUNT_REPAIRED_TEXT] += is_place ? repaired : 0;
        if ((is_place || is_member) && !keep(scan, kind, peek.id, &shape, is_place, thread, error)) return false;
    }
    wp_progress_count(scan->reading->progress, &counts);
    return true;
}
