#include "codec/pbf/shapes.h"
#include "codec/pbf/decoder_private.h"
#include "codec/pbf/wire.h"

/* Field numbers that ways and relations share, as in osm.proto. */
enum { ID = 1, KEYS = 2, INFO = 4, INFO_VERSION = 1, TYPE_NODE = 0, TYPE_WAY = 1 };
enum { CLASSIFIED = 128, ALL_KEY_BITS = 127 };

void wp_pbf_shape_clear(WpPbfShape *shape)
{
    wp_bytes_clear(&shape->tags);
    wp_vector_clear(&shape->refs);
    wp_vector_clear(&shape->points);
    wp_vector_clear(&shape->members);
}

static bool is_string(const WpPbfDecoder *decoder, uint64_t index, const char *text)
{
    return index < decoder->key_bits.size &&
           wp_span_equal(wp_span_of_field(decoder->message->table->strings[index]), wp_span_of_text(text));
}

static unsigned bits_of_key(WpPbfDecoder *decoder, uint64_t index)
{
    /* A bad index counts as wanted, so that reading the object reports it. */
    if (index >= decoder->key_bits.size) return ALL_KEY_BITS;
    char *bits = &decoder->key_bits.data[index];
    if (!*bits)
        *bits =
            (char)(CLASSIFIED | decoder->classifier.bits_of(decoder->classifier.context,
                                                            wp_span_of_field(decoder->message->table->strings[index])));
    return *bits & ALL_KEY_BITS;
}

static bool fail_damaged(const WpPbfDecoder *decoder, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID, "a way or a relation is damaged") || wp_pbf_fail_in_blob(decoder, error);
}

bool wp_pbf_peek(WpPbfDecoder *decoder, WpSpan message, bool with_version, WpPbfObjectInfo *peek, GError **error)
{
    *peek = (WpPbfObjectInfo){0};
    for (WpProtobufField field, inner; wp_wire_next(&message, &field);) {
        if (field.number == ID) peek->id = (int64_t)field.value;
        if (field.number == KEYS && !field.has_bytes) peek->key_bits |= bits_of_key(decoder, field.value);
        for (uint64_t key; field.number == KEYS && wp_varint_take(&field.bytes, &key);)
            peek->key_bits |= bits_of_key(decoder, key);
        while (field.number == INFO && with_version && wp_wire_next(&field.bytes, &inner))
            if (inner.number == INFO_VERSION) peek->version = (int32_t)inner.value;
    }
    return !message.size || fail_damaged(decoder, error);
}

static bool read_way(WpPbfDecoder *decoder, const Osm__Way *way, WpPbfShape *shape)
{
    const bool located = way->n_lats || way->n_lons;
    if (located && (way->n_lats != way->n_refs || way->n_lons != way->n_refs)) return false;
    uint64_t ref = 0, lon = 0, lat = 0;
    for (size_t i = 0; i < way->n_refs; i++) {
        wp_vector_push(&shape->refs, (int64_t)(ref += way->refs[i]));
        if (!located) continue;
        WpPoint point;
        const bool known =
            wp_pbf_decoder_point(decoder, (int64_t)(lon += way->lons[i]), (int64_t)(lat += way->lats[i]), &point);
        wp_vector_push(&shape->points, known ? point : WP_NOWHERE);
    }
    return true;
}

static bool read_relation(const WpPbfDecoder *decoder, const Osm__Relation *relation, WpPbfShape *shape)
{
    if (relation->n_roles != relation->n_members || relation->n_types != relation->n_members) return false;
    uint64_t member = 0;
    for (size_t i = 0; i < relation->n_members; i++) {
        member += relation->members[i];
        wp_vector_push(&shape->refs, (int64_t)member);
        wp_vector_push(&shape->members, relation->types[i] == TYPE_NODE                   ? WP_MEMBER_NODE
                                        : relation->types[i] != TYPE_WAY                  ? WP_MEMBER_RELATION
                                        : is_string(decoder, relation->roles[i], "inner") ? WP_MEMBER_INNER_WAY
                                                                                          : WP_MEMBER_WAY);
    }
    return true;
}

static bool read_tags(WpPbfDecoder *decoder, const uint32_t *keys, const uint32_t *values, size_t count,
                      const Osm__Info *info, WpPbfShape *shape, uint64_t *repaired, GError **error)
{
    if (info && !info->visible) return wp_pbf_refuse_history(error);
    if (shape->refs.count > WP_SHAPE_PARTS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "a way or a relation has over %d parts, which is the limit",
                       WP_SHAPE_PARTS_MAX) ||
               wp_pbf_fail_in_blob(decoder, error);
    g_autofree WpPbfTag *tags = g_new(WpPbfTag, count);
    for (size_t i = 0; i < count; i++)
        tags[i] = (WpPbfTag){.key = keys[i], .value = values[i]};
    return wp_pbf_decoder_tags(decoder, tags, count, &shape->tags, repaired, error);
}

bool wp_pbf_shape_read(WpPbfDecoder *decoder, WpKind kind, WpSpan message, WpPbfShape *shape, uint64_t *repaired,
                       GError **error)
{
    shape->tags.size = shape->refs.count = shape->points.count = shape->members.count = 0;
    wp_arena_reset(&decoder->shape_arena);
    if (kind == WP_KIND_WAY) {
        const Osm__Way *way = wp_arena_unpack(&decoder->shape_arena, &osm__way__descriptor, message);
        if (!way || way->n_keys != way->n_values || !read_way(decoder, way, shape)) return fail_damaged(decoder, error);
        return read_tags(decoder, way->keys, way->values, way->n_keys, way->info, shape, repaired, error);
    }
    const Osm__Relation *relation = wp_arena_unpack(&decoder->shape_arena, &osm__relation__descriptor, message);
    if (!relation || relation->n_keys != relation->n_values || !read_relation(decoder, relation, shape))
        return fail_damaged(decoder, error);
    return read_tags(decoder, relation->keys, relation->values, relation->n_keys, relation->info, shape, repaired,
                     error);
}
