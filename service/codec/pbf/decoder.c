#include "codec/pbf/decoder.h"
#include "base/text.h"
#include "codec/pbf/decoder_private.h"
#include "codec/pbf/wire.h"
#include "model/place.h"

/* Field numbers, as in osm.proto. */
enum { TABLE = 1, GROUPS = 2, GRANULARITY = 17, LAT_OFFSET = 19, LON_OFFSET = 20, TABLE_STRINGS = 1 };
enum { USUAL_GRANULARITY = 100 };

WpPbfDecoder *wp_pbf_decoder_new(WpPbfFile *file, WpKeyClassifier classifier)
{
    WpPbfDecoder *decoder = g_new0(WpPbfDecoder, 1);
    decoder->file = file;
    decoder->classifier = classifier;
    decoder->inflater = wp_pbf_inflater_new();
    return decoder;
}

void wp_pbf_decoder_free(WpPbfDecoder *decoder)
{
    wp_pbf_inflater_free(decoder->inflater);
    wp_arena_clear(&decoder->arena);
    wp_pbf_objects_clear(&decoder->objects);
    for (size_t i = 0; i < WP_PBF_LIST_END; i++)
        wp_vector_clear(&decoder->lists[i]);
    wp_vector_clear(&decoder->tags);
    wp_vector_clear(&decoder->strings);
    wp_vector_clear(&decoder->groups);
    wp_vector_clear(&decoder->key_bits);
    wp_bytes_clear(&decoder->known_clean);
    wp_bytes_clear(&decoder->repaired_key);
    wp_bytes_clear(&decoder->repaired_value);
    g_free(decoder);
}

static WpPbfBlob *blob_of(const WpPbfDecoder *decoder)
{
    return &decoder->file->blobs.items[decoder->blob];
}

bool wp_pbf_fail_in_blob(const WpPbfDecoder *decoder, GError **error)
{
    return decoder->file &&
           wp_fail_prefixed(error, "the blob at offset %" G_GUINT64_FORMAT ": ", blob_of(decoder)->offset);
}

static bool parse_strings(WpSpan table, WpSpans *strings)
{
    for (WpProtobufField field; wp_wire_next(&table, &field);) {
        if (!field.number || (field.number == TABLE_STRINGS && !field.has_bytes)) return false;
        if (field.number == TABLE_STRINGS) wp_vector_push(strings, field.bytes);
    }
    return !table.size;
}

/* protobuf-c would copy every string and every group. */
static bool parse_block(WpPbfDecoder *decoder, WpSpan block)
{
    decoder->strings.count = decoder->groups.count = 0;
    decoder->granularity = USUAL_GRANULARITY;
    decoder->lon_offset = decoder->lat_offset = 0;
    for (WpProtobufField field; wp_wire_next(&block, &field);) {
        const uint64_t number = field.number;
        const bool is_message = number == TABLE || number == GROUPS,
                   is_number = number == GRANULARITY || number == LAT_OFFSET || number == LON_OFFSET;
        if (!number || (field.has_bytes ? is_number : is_message)) return false;
        if (number == TABLE && !parse_strings(field.bytes, &decoder->strings)) return false;
        if (number == GROUPS) wp_vector_push(&decoder->groups, field.bytes);
        if (number == GRANULARITY) decoder->granularity = (int32_t)field.value;
        if (number == LAT_OFFSET) decoder->lat_offset = (int64_t)field.value;
        if (number == LON_OFFSET) decoder->lon_offset = (int64_t)field.value;
    }
    return !block.size;
}

static bool decode(WpPbfDecoder *decoder, WpSpan bytes, bool with_versions, GError **error)
{
    wp_arena_reset(&decoder->arena);
    if (!parse_block(decoder, bytes))
        return wp_fail(error, WP_ERROR_INVALID, "its block is damaged: download the file again");
    if (decoder->granularity < 1)
        return wp_fail(error, WP_ERROR_INVALID, "its granularity is %d, not a positive number", decoder->granularity);

    const size_t strings = decoder->strings.count;
    decoder->known_clean.size = decoder->key_bits.count = 0;
    memset(wp_vector_reserve(&decoder->key_bits, strings), 0, strings * sizeof *decoder->key_bits.items);
    memset(wp_bytes_extend(&decoder->known_clean, strings), 0, strings);
    wp_pbf_objects_reset(&decoder->objects);
    decoder->objects.with_versions = with_versions;
    for (size_t i = 0; i < decoder->groups.count; i++) {
        const WpSpan group = decoder->groups.items[i];
        if (wp_pbf_group_scan(group, &decoder->objects)) continue;
        if (!wp_pbf_group_unpack(group, &decoder->arena, &decoder->objects, error)) return false;
    }
    return true;
}

const WpPbfObjects *wp_pbf_decoder_load_block(WpPbfDecoder *decoder, WpSpan block, bool with_versions, GError **error)
{
    if (decode(decoder, block, with_versions, error)) return &decoder->objects;
    wp_pbf_fail_in_blob(decoder, error);
    return NULL;
}

const WpPbfObjects *wp_pbf_decoder_load(WpPbfDecoder *decoder, size_t blob, bool with_versions, GError **error)
{
    decoder->blob = blob;
    WpSpan block;
    if (wp_pbf_inflate(decoder->inflater, decoder->file, blob_of(decoder), &block, error))
        return wp_pbf_decoder_load_block(decoder, block, with_versions, error);
    wp_pbf_fail_in_blob(decoder, error);
    return NULL;
}

static bool scale(int64_t value, int64_t granularity, int64_t offset, int64_t limit_e7, int32_t *e7)
{
    int64_t nanodegrees;
    if (__builtin_mul_overflow(value, granularity, &nanodegrees) ||
        __builtin_add_overflow(nanodegrees, offset, &nanodegrees) || nanodegrees > limit_e7 * 100 ||
        nanodegrees < -limit_e7 * 100)
        return false;
    *e7 = (int32_t)(nanodegrees / 100); /* toward zero, as osmium does */
    return true;
}

bool wp_pbf_decoder_point(const WpPbfDecoder *decoder, int64_t lon, int64_t lat, WpPoint *point)
{

    /* Nearly every file has the units that a point has. */
    if (G_LIKELY(decoder->granularity == USUAL_GRANULARITY && !decoder->lon_offset && !decoder->lat_offset)) {
        *point = (WpPoint){(int32_t)lon, (int32_t)lat};
        return lon >= -WP_LON_MAX_E7 && lon <= WP_LON_MAX_E7 && lat >= -WP_LAT_MAX_E7 && lat <= WP_LAT_MAX_E7;
    }
    return scale(lon, decoder->granularity, decoder->lon_offset, WP_LON_MAX_E7, &point->lon_e7) &&
           scale(lat, decoder->granularity, decoder->lat_offset, WP_LAT_MAX_E7, &point->lat_e7);
}

static WpSpan clean_string(WpPbfDecoder *decoder, uint32_t index, WpBytes *room, uint64_t *repaired)
{
    const WpSpan text = decoder->strings.items[index];
    if (decoder->known_clean.data[index] || (decoder->known_clean.data[index] = wp_text_is_clean(text))) return text;
    ++*repaired;
    room->size = 0;
    wp_text_add_repaired(room, text);
    return wp_bytes_span(room);
}

/* Nearly every tag is two short strings that were seen before. Copying a fixed size takes no call and no branch. */
static inline bool add_short_tag(const WpPbfDecoder *decoder, WpPbfTag tag, WpBytes *out)
{
    const WpSpan key = decoder->strings.items[tag.key], value = decoder->strings.items[tag.value];
    if (!(decoder->known_clean.data[tag.key] & decoder->known_clean.data[tag.value]) ||
        MAX(key.size, value.size) > WP_PBF_SLACK)
        return false;
    const uint32_t size = key.size + value.size + 2;
    char *pair = mempcpy(wp_bytes_reserve(out, sizeof size + 2 * WP_PBF_SLACK + 2), &size, sizeof size);
    out->size += sizeof size + size;
    memcpy(pair, key.data, WP_PBF_SLACK);
    pair[key.size] = '\0';
    memcpy(pair + key.size + 1, value.data, WP_PBF_SLACK);
    pair[size - 1] = '\0';
    return true;
}

bool wp_pbf_decoder_tags(WpPbfDecoder *decoder, const WpPbfTag *tags, size_t count, WpBytes *out, uint64_t *repaired,
                         GError **error)
{
    const size_t start = out->size;
    for (size_t i = 0; i < count; i++) {
        const uint32_t highest = MAX(tags[i].key, tags[i].value);
        if (highest >= decoder->known_clean.size)
            return wp_fail(error, WP_ERROR_INVALID, "a tag uses string %u, and the string table has %zu", highest,
                           decoder->known_clean.size) ||
                   wp_pbf_fail_in_blob(decoder, error);
        if (!add_short_tag(decoder, tags[i], out))
            wp_tags_add(out, clean_string(decoder, tags[i].key, &decoder->repaired_key, repaired),
                        clean_string(decoder, tags[i].value, &decoder->repaired_value, repaired));
        if (out->size - start > WP_PLACE_TAGS_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "one object's tags are over the limit of 1 MiB") ||
                   wp_pbf_fail_in_blob(decoder, error);
    }
    return true;
}
