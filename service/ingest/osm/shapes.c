/* The passes over relations and over ways. */
#include "ingest/osm/roads.h"

static bool want_parts(WpOsmReader *reader, WpKind kind, const WpShapeRecord *record, unsigned thread, GError **error)
{
    if (kind == WP_KIND_WAY && record->is_road)
        return wp_locations_want_road(&reader->locations, thread, record->refs, record->ref_count, error);
    if (kind == WP_KIND_WAY)
        return record->located || wp_locations_want(&reader->locations, thread, record->refs, record->ref_count, error);
    for (size_t i = 0; i < record->ref_count; i++) {
        const WpMemberType type = (uint8_t)wp_shape_extras(record)[i];
        if (type == WP_MEMBER_NODE ? record->form != WP_FORM_AREA &&
                                         !wp_locations_want(&reader->locations, thread, &record->refs[i], 1, error)
                                   : type != WP_MEMBER_RELATION && !wp_sorter_add(reader->wanted_ways, thread,
                                                                                  wp_id_key(record->refs[i]), 0, error))
            return false;
    }
    return true;
}

/* `head` has the id, the layers and the form. */
static bool keep(WpOsmReader *reader, WpKind kind, WpShapeRecord head, const WpPbfObject *shape, unsigned thread,
                 GError **error)
{
    const WpSpan tags = head.layers || head.is_road ? wp_bytes_span(&shape->tags) : (WpSpan){"", 0},
                 refs = WP_SPAN_OF_VECTOR(&shape->refs);
    const WpSpan extras = kind == WP_KIND_WAY ? WP_SPAN_OF_VECTOR(&shape->points) : WP_SPAN_OF_VECTOR(&shape->members);
    if (shape->points.count && reader->input->options->updatable)
        return wp_fail(error, WP_ERROR_INVALID,
                       "updatable: this file has positions on its ways, which a diff could not move: send an extract "
                       "with its nodes");
    WpShapeRecord *record = wp_sorter_add(reader->shapes[kind], thread, wp_id_key(head.id),
                                          sizeof *record + refs.size + extras.size + tags.size, error);
    if (!record) return false;
    *record = head;
    record->ref_count = shape->refs.count;
    record->tags_size = tags.size;
    record->located = shape->points.count > 0;
    memcpy(mempcpy(mempcpy(record->refs, refs.data, refs.size), extras.data, extras.size), tags.data, tags.size);
    return want_parts(reader, kind, record, thread, error);
}

static void apply_rule(const WpPlaceRule *rule, WpKind kind, const WpPbfObject *shape, WpShapeRecord *head)
{
    const WpRuling ruling = wp_place_rule_apply(rule, kind, wp_bytes_span(&shape->tags), shape->key_bits.items,
                                                wp_refs_are_closed(shape->refs.items, shape->refs.count));
    head->form = ruling.form;
    head->layers = ruling.layers;
}

bool wp_osm_read_shapes(WpOsmReader *reader, WpBlobInfo *blob, const WpPbfObjects *objects, WpKind kind,
                        unsigned thread, GError **error)
{
    WpPbfDecoder *decoder = reader->current->decoders[thread];
    g_auto(WpPbfObject) shape = {0};
    WpImportCounts counts = {0};
    size_t near = 0;
    for (size_t i = 0; i < wp_pbf_object_count(objects, kind); i++) {
        const WpSpan message = wp_pbf_shape_at(objects, kind, i);
        WpPbfObjectInfo peek;
        if (!wp_pbf_peek(decoder, message, false, &peek, error)) return false;
        wp_blob_note_id(blob, kind, i, peek.id);
        if (blob->ids[kind].is_unsorted) reader->disordered = true;
        if (wp_is_superseded(blob, kind, i)) {
            counts.of[WP_COUNT_SUPERSEDED]++;
            continue;
        }
        const bool is_member = kind == WP_KIND_WAY && wp_id_table_find(&reader->member_ways, peek.id, &near);
        const bool may_be_place = wp_place_rule_accepts_keys(peek.key_bits);
        const bool may_be_road = wp_place_rule_suspects_road(peek.key_bits);
        uint64_t repaired = 0;
        if ((may_be_place || may_be_road || is_member) &&
            !wp_pbf_message_read(decoder, kind, message, &shape, &repaired, error))
            return false;
        WpShapeRecord head = {.id = peek.id, .is_member = is_member, .is_changed = reader->current == &reader->changed};
        if (may_be_place) apply_rule(&reader->input->options->rule, kind, &shape, &head);
        if (may_be_road && (kind == WP_KIND_WAY || !head.layers))
            head.is_road = wp_is_road_or_restriction(kind, &shape);
        counts.of[WP_COUNT_NOT_PLACES] += !(head.layers & 1U << WP_LAYER_PLACES);
        counts.of[WP_COUNT_REPAIRED_TEXT] += head.layers ? repaired : 0;
        if ((head.layers || head.is_road || is_member) && !keep(reader, kind, head, &shape, thread, error))
            return false;
    }
    wp_progress_count(reader->input->progress, &counts);
    return true;
}
