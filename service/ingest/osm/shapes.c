/* The passes over relations and over ways. */
#include "ingest/osm/reader.h"

static bool keep(WpOsmReader *reader, WpKind kind, int64_t id, const WpPbfShape *shape, bool is_place, unsigned thread,
                 GError **error)
{
    const WpSpan tags = is_place ? wp_bytes_span(&shape->tags) : (WpSpan){"", 0},
                 refs = WP_SPAN_OF_VECTOR(&shape->refs);
    const WpSpan extras = kind == WP_KIND_WAY ? WP_SPAN_OF_VECTOR(&shape->points) : WP_SPAN_OF_VECTOR(&shape->inner);
    WpShapeRecord *record = wp_sorter_add(reader->shapes[kind], thread, wp_id_key(id),
                                          sizeof *record + refs.size + extras.size + tags.size, error);
    if (!record) return false;
    *record = (WpShapeRecord){.id = id,
                              .ref_count = shape->refs.count,
                              .tags_size = tags.size,
                              .is_place = is_place,
                              .located = shape->points.count > 0,
                              .may_be_area = wp_place_rule_is_area(tags)};
    memcpy(mempcpy(mempcpy(record->refs, refs.data, refs.size), extras.data, extras.size), tags.data, tags.size);
    for (size_t i = 0; i < record->ref_count && !record->located; i++)
        if (!wp_sorter_add(reader->wanted, thread, wp_id_key(record->refs[i]), 0, error)) return false;
    return true;
}

static void note_id(WpOsmReader *reader, WpBlobInfo *blob, WpKind kind, size_t object, int64_t id)
{
    if (!object) blob->ids[kind].first = id;
    if (object && id <= blob->ids[kind].last) reader->disordered = true;
    blob->ids[kind].last = id;
}

bool wp_osm_shapes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, WpKind kind, unsigned thread,
                   GError **error)
{
    WpPbfDecoder *decoder = reader->decoders[thread];
    g_auto(WpPbfShape) shape = {0};
    WpImportCounts counts = {0};
    size_t near = 0;
    for (size_t i = 0; i < wp_pbf_shape_count(objects, kind); i++) {
        const WpSpan message = wp_pbf_shape_at(objects, kind, i);
        WpPbfObjectInfo peek;
        if (!wp_pbf_peek(decoder, message, false, &peek, error)) return false;
        note_id(reader, blob, kind, i, peek.id);
        if (wp_is_superseded(blob, kind, i)) {
            counts.of[WP_COUNT_SUPERSEDED]++;
            continue;
        }
        const bool is_member = kind == WP_KIND_WAY && wp_id_table_find(&reader->member_ways, peek.id, &near);
        const bool may_be_place = wp_place_rule_accepts_keys(peek.key_bits);
        uint64_t repaired = 0;
        if ((may_be_place || is_member) && !wp_pbf_shape_read(decoder, kind, message, &shape, &repaired, error))
            return false;
        const bool is_place = may_be_place && wp_place_rule_accepts_tags(kind, wp_bytes_span(&shape.tags));
        counts.of[WP_COUNT_NOT_PLACES] += !is_place;
        counts.of[WP_COUNT_REPAIRED_TEXT] += is_place ? repaired : 0;
        if ((is_place || is_member) && !keep(reader, kind, peek.id, &shape, is_place, thread, error)) return false;
    }
    wp_progress_count(reader->input->progress, &counts);
    return true;
}
