#include "codec/pbf/decoder.h"
#include "base/text.h"
#include "codec/pbf/decoder_private.h"
#include "model/place.h"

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
    wp_bytes_clear(&decoder->key_bits);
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
    return wp_fail_within(error, "the blob at offset %" G_GUINT64_FORMAT ": ", blob_of(decoder)->offset);
}

static bool decode(WpPbfDecoder *decoder, bool with_versions, GError **error)
{
    WpSpan bytes;
    if (!wp_pbf_inflate(decoder->inflater, decoder->file, blob_of(decoder), &bytes, error)) return false;
    wp_arena_reset(&decoder->arena);
    const Osm__Block *message = decoder->message = wp_arena_unpack(&decoder->arena, &osm__block__descriptor, bytes);
    if (!message) return wp_fail(error, WP_ERROR_INVALID, "its block is damaged: download the file again");
    if (message->granularity < 1)
        return wp_fail(error, WP_ERROR_INVALID, "its granularity is %d, not a positive number", message->granularity);

    const size_t strings = message->table ? message->table->n_strings : 0;
    decoder->known_clean.size = decoder->key_bits.size = 0;
    memset(wp_bytes_extend(&decoder->key_bits, strings), 0, strings);
    memset(wp_bytes_extend(&decoder->known_clean, strings), 0, strings);
    wp_pbf_objects_reset(&decoder->objects);
    decoder->objects.with_versions = with_versions;
    for (size_t i = 0; i < message->n_groups; i++) {
        const WpSpan group = wp_span_of_field(message->groups[i]);
        if (wp_pbf_group_scan(group, &decoder->objects)) continue;
        if (!wp_pbf_group_unpack(group, &decoder->arena, &decoder->objects, error)) return false;
    }
    return true;
}

const WpPbfObjects *wp_pbf_decoder_load(WpPbfDecoder *decoder, size_t blob, bool with_versions, GError **error)
{
    decoder->blob = blob;
    return decode(decoder, with_versions, error) || wp_pbf_fail_in_blob(decoder, error) ? &decoder->objects : NULL;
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
    const Osm__Block *message = decoder->message;
    /* Nearly every file has the units that a point has. */
    if (G_LIKELY(message->granularity == 100 && !message->lon_offset && !message->lat_offset)) {
        *point = (WpPoint){(int32_t)lon, (int32_t)lat};
        return lon >= -WP_LON_MAX_E7 && lon <= WP_LON_MAX_E7 && lat >= -WP_LAT_MAX_E7 && lat <= WP_LAT_MAX_E7;
    }
    return scale(lon, message->granularity, message->lon_offset, WP_LON_MAX_E7, &point->lon_e7) &&
           scale(lat, message->granularity, message->lat_offset, WP_LAT_MAX_E7, &point->lat_e7);
}

static WpSpan clean_string(WpPbfDecoder *decoder, uint32_t index, WpBytes *room, uint64_t *repaired)
{
    const WpSpan text = wp_span_of_field(decoder->message->table->strings[index]);
    if (decoder->known_clean.data[index] || (decoder->known_clean.data[index] = wp_text_is_clean(text))) return text;
    ++*repaired;
    room->size = 0;
    wp_text_add_repaired(room, text);
    return wp_bytes_span(room);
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
        wp_tags_add(out, clean_string(decoder, tags[i].key, &decoder->repaired_key, repaired),
                    clean_string(decoder, tags[i].value, &decoder->repaired_value, repaired));
        if (out->size - start > WP_PLACE_TAGS_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "one object's tags are over the limit of 1 MiB") ||
                   wp_pbf_fail_in_blob(decoder, error);
    }
    return true;
}
