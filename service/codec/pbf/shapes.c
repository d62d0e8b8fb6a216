#include "codec/pbf/shapes.h"
#include "codec/pbf/decoder_private.h"
#include "codec/pbf/wire.h"

/* Field numbers that ways and relations share, as in osm.proto. */
enum {
    ID = 1,
    KEYS = 2,
    VALUES = 3,
    INFO = 4,
    FIRST_LIST = 8,
    LAST_LIST = 10,
    INFO_VERSION = 1,
    INFO_VISIBLE = 6,
    TYPE_NODE = 0,
    TYPE_WAY = 1
};
enum { CLASSIFIED = 1 << 15, ALL_KEY_BITS = CLASSIFIED - 1 };

void wp_pbf_object_clear(WpPbfObject *shape)
{
    wp_bytes_clear(&shape->tags);
    wp_vector_clear(&shape->key_bits);
    wp_vector_clear(&shape->refs);
    wp_vector_clear(&shape->points);
    wp_vector_clear(&shape->members);
}

static inline unsigned bits_of_key(WpPbfDecoder *decoder, uint64_t index)
{
    /* A bad index counts as wanted, so that reading the object reports it. */
    if (index >= decoder->strings.count) return ALL_KEY_BITS;
    uint16_t *bits = &decoder->key_bits.items[index];
    if (G_UNLIKELY(!*bits))
        *bits = CLASSIFIED | decoder->classifier.bits_of(decoder->classifier.context, decoder->strings.items[index]);
    return *bits & ALL_KEY_BITS;
}

static bool fail_damaged(const WpPbfDecoder *decoder, GError **error)
{
    return wp_fail(error, WP_ERROR_INVALID, "a way or a relation is damaged") || wp_pbf_fail_in_blob(decoder, error);
}

/* Takes a field with this number and with bytes from the front of a message, if one is there. */
static inline WpSpan take_bytes(WpSpan *message, unsigned number)
{
    enum { LENGTH_DELIMITED = 2 };
    if (!message->size || (uint8_t)*message->data != (number << 3 | LENGTH_DELIMITED)) return (WpSpan){0};
    WpSpan rest = wp_span_after(*message, 1);
    uint64_t size;
    if (!wp_varint_take(&rest, &size) || size > rest.size) return (WpSpan){0};
    *message = wp_span_after(rest, size);
    return (WpSpan){rest.data, size};
}

/* Every common writer puts a way's fields in the order of their numbers. Expecting that is twice as quick as a loop
 * over them. It returns what is left. */
static inline WpSpan peek_at_usual_fields(WpPbfDecoder *decoder, WpSpan message, WpPbfObjectInfo *peek)
{
    if (!message.size || *message.data != ID << 3) return message;
    WpSpan rest = wp_span_after(message, 1);
    uint64_t id;
    if (!wp_varint_take(&rest, &id)) return message;
    WpSpan keys = take_bytes(&rest, KEYS);
    take_bytes(&rest, VALUES);
    take_bytes(&rest, INFO);
    take_bytes(&rest, FIRST_LIST);
    unsigned bits = 0;
    for (uint64_t key; wp_varint_take(&keys, &key);)
        bits |= bits_of_key(decoder, key);
    *peek = (WpPbfObjectInfo){.id = (int64_t)id, .key_bits = bits};
    return rest;
}

bool wp_pbf_peek(WpPbfDecoder *decoder, WpSpan message, bool with_version, WpPbfObjectInfo *peek, GError **error)
{
    *peek = (WpPbfObjectInfo){0};
    if (!with_version) message = peek_at_usual_fields(decoder, message, peek);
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

/* A repeated field may be packed or not, and may come in several pieces. */
static bool append_list(WpProtobufField field, WpI64Vector *list)
{
    int64_t *next = wp_vector_reserve(list, field.bytes.size + 1);
    if (!field.has_bytes) *next++ = (int64_t)field.value;
    for (uint64_t value; field.has_bytes && wp_varint_take(&field.bytes, &value);)
        *next++ = (int64_t)value;
    list->count = next - list->items;
    return !field.bytes.size;
}

static bool read_fields(WpPbfDecoder *decoder, WpSpan message, bool *is_visible)
{
    for (size_t i = 0; i < WP_PBF_LIST_END; i++)
        decoder->lists[i].count = 0;
    bool has_id = false;
    for (WpProtobufField field, inner; wp_wire_next(&message, &field);) {
        const uint64_t number = field.number;
        has_id |= number == ID && !field.has_bytes;
        if ((number == KEYS || number == VALUES) && !append_list(field, &decoder->lists[WP_PBF_KEYS + number - KEYS]))
            return false;
        if (number >= FIRST_LIST && number <= LAST_LIST &&
            !append_list(field, &decoder->lists[WP_PBF_FIRST + number - FIRST_LIST]))
            return false;
        while (number == INFO && wp_wire_next(&field.bytes, &inner))
            if (inner.number == INFO_VISIBLE) *is_visible = inner.value != 0;
        if (number == INFO && field.bytes.size) return false;
    }
    return has_id && !message.size && decoder->lists[WP_PBF_KEYS].count == decoder->lists[WP_PBF_VALUES].count;
}

static void add_sums(const WpI64Vector *deltas, WpI64Vector *out)
{
    int64_t *sums = wp_vector_reserve(out, deltas->count);
    uint64_t sum = 0;
    for (size_t i = 0; i < deltas->count; i++)
        sums[i] = (int64_t)(sum += wp_zigzag_decode(deltas->items[i]));
    out->count += deltas->count;
}

static bool read_way(WpPbfDecoder *decoder, WpPbfObject *shape)
{
    const WpI64Vector *refs = &decoder->lists[WP_PBF_FIRST], *lats = &decoder->lists[WP_PBF_SECOND],
                      *lons = &decoder->lists[WP_PBF_THIRD];
    if (lats->count != lons->count || (lats->count && lats->count != refs->count)) return false;
    add_sums(refs, &shape->refs);
    uint64_t lon = 0, lat = 0;
    for (size_t i = 0; i < lats->count; i++) {
        lon += wp_zigzag_decode(lons->items[i]);
        lat += wp_zigzag_decode(lats->items[i]);
        WpPoint point;
        const bool is_known = wp_pbf_decoder_point(decoder, (int64_t)lon, (int64_t)lat, &point);
        wp_vector_push(&shape->points, is_known ? point : WP_NOWHERE);
    }
    return true;
}

static WpMemberType member_type(const WpPbfDecoder *decoder, uint32_t type, uint32_t role)
{
    if (type == TYPE_NODE) return WP_MEMBER_NODE;
    if (type != TYPE_WAY) return WP_MEMBER_RELATION;
    return role < decoder->strings.count ? wp_member_way_with_role(decoder->strings.items[role]) : WP_MEMBER_WAY;
}

static bool read_relation(const WpPbfDecoder *decoder, WpPbfObject *shape)
{
    const WpI64Vector *roles = &decoder->lists[WP_PBF_FIRST], *members = &decoder->lists[WP_PBF_SECOND],
                      *types = &decoder->lists[WP_PBF_THIRD];
    if (roles->count != members->count || types->count != members->count) return false;
    add_sums(members, &shape->refs);
    for (size_t i = 0; i < members->count; i++)
        wp_vector_push(&shape->members, member_type(decoder, types->items[i], roles->items[i]));
    return true;
}

bool wp_pbf_message_read(WpPbfDecoder *decoder, WpKind kind, WpSpan message, WpPbfObject *shape, uint64_t *repaired,
                         GError **error)
{
    shape->tags.size = shape->refs.count = shape->points.count = shape->members.count = 0;
    bool is_visible = true;
    if (!read_fields(decoder, message, &is_visible) ||
        !(kind == WP_KIND_WAY ? read_way(decoder, shape) : read_relation(decoder, shape)))
        return fail_damaged(decoder, error);
    if (!is_visible) return wp_pbf_refuse_history(error);
    if (shape->refs.count > WP_SHAPE_PARTS_MAX)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "a way or a relation has over %d parts, which is the limit",
                       WP_SHAPE_PARTS_MAX) ||
               wp_pbf_fail_in_blob(decoder, error);
    const WpI64Vector *keys = &decoder->lists[WP_PBF_KEYS], *values = &decoder->lists[WP_PBF_VALUES];
    WpPbfTag *tags = wp_vector_reserve(&decoder->tags, keys->count);
    shape->key_bits.count = 0;
    for (size_t i = 0; i < keys->count; i++) {
        tags[i] = (WpPbfTag){.key = keys->items[i], .value = values->items[i]};
        wp_vector_push(&shape->key_bits, bits_of_key(decoder, tags[i].key));
    }
    return wp_pbf_decoder_tags(decoder, tags, keys->count, &shape->tags, repaired, error);
}

static int compare_tagged(const void *node, const void *tagged)
{
    const size_t wanted = *(const size_t *)node, own = ((const WpPbfTagged *)tagged)->node;
    return (wanted > own) - (wanted < own);
}

bool wp_pbf_object_read(WpPbfDecoder *decoder, WpKind kind, size_t index, WpPbfObjectInfo *info, WpPbfObject *content,
                        GError **error)
{
    const WpPbfObjects *objects = &decoder->objects;
    uint64_t repaired = 0;
    if (kind != WP_KIND_NODE) {
        const WpSpan message = wp_pbf_shape_at(objects, kind, index);
        return wp_pbf_peek(decoder, message, true, info, error) &&
               wp_pbf_message_read(decoder, kind, message, content, &repaired, error);
    }
    *info = (WpPbfObjectInfo){.id = objects->ids.items[index], .version = objects->versions.items[index]};
    content->tags.size = content->refs.count = content->points.count = content->members.count = 0;
    WpPoint point;
    const bool is_on_globe =
        wp_pbf_decoder_point(decoder, objects->lons.items[index], objects->lats.items[index], &point);
    wp_vector_push(&content->points, is_on_globe ? point : WP_NOWHERE);
    const WpPbfTagged *tagged = objects->tagged.count ? bsearch(&index, objects->tagged.items, objects->tagged.count,
                                                                sizeof *tagged, compare_tagged)
                                                      : NULL;
    return !tagged || wp_pbf_decoder_tags(decoder, objects->tags.items + tagged->first, tagged->count, &content->tags,
                                          &repaired, error);
}
