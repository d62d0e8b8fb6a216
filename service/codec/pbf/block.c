#include "codec/pbf/block.h"
#include "base/text.h"
#include "codec/pbf/block_private.h"
#include "model/place.h"

WpPbfBlock *wp_pbf_block_new(WpPbfFile *file, WpKeyClassifier *classify_key)
{
    WpPbfBlock *block = g_new0(WpPbfBlock, 1);
    block->file = file;
    block->classify_key = classify_key;
    block->inflater = wp_pbf_inflater_new();
    return block;
}

void wp_pbf_block_free(WpPbfBlock *block)
{
    wp_pbf_inflater_free(block->inflater);
    wp_arena_clear(&block->arena);
    wp_pbf_objects_clear(&block->objects);
    wp_arena_clear(&block->shape_arena);
    wp_bytes_clear(&block->key_bits);
    wp_bytes_clear(&block->known_clean);
    wp_bytes_clear(&block->repaired_key);
    wp_bytes_clear(&block->repaired_value);
    g_free(block);
}

static WpPbfBlob *blob_of(const WpPbfBlock *block)
{
    return &block->file->blobs.items[block->blob];
}

bool wp_pbf_fail_in_blob(const WpPbfBlock *block, GError **error)
{
    return wp_fail_within(error, "the blob at offset %" G_GUINT64_FORMAT ": ", blob_of(block)->offset);
}

static bool decode(WpPbfBlock *block, bool with_versions, GError **error)
{
    WpSpan bytes;
    if (!wp_pbf_inflate(block->inflater, block->file, blob_of(block), &bytes, error)) return false;
    wp_arena_reset(&block->arena);
    const Osm__Block *message = block->message = wp_arena_unpack(&block->arena, &osm__block__descriptor, bytes);
    if (!message) return wp_fail(error, WP_ERROR_INVALID, "its block is damaged: download the file again");
    if (message->granularity < 1)
        return wp_fail(error, WP_ERROR_INVALID, "its granularity is %d, not a positive number", message->granularity);

    const size_t strings = message->table ? message->table->n_strings : 0;
    block->known_clean.size = block->key_bits.size = 0;
    memset(wp_bytes_extend(&block->key_bits, strings), 0, strings);
    memset(wp_bytes_extend(&block->known_clean, strings), 0, strings);
    wp_pbf_objects_reset(&block->objects);
    for (size_t i = 0; i < message->n_groups; i++) {
        const WpSpan group = wp_span_of_field(message->groups[i]);
        if (!with_versions && wp_pbf_group_scan(group, &block->objects)) continue;
        if (!wp_pbf_group_unpack(group, &block->arena, &block->objects, error)) return false;
    }
    return true;
}

const WpPbfObjects *wp_pbf_block_load(WpPbfBlock *block, size_t blob, bool with_versions, GError **error)
{
    block->blob = blob;
    return decode(block, with_versions, error) || wp_pbf_fail_in_blob(block, error) ? &block->objects : NULL;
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

bool wp_pbf_block_point(const WpPbfBlock *block, int64_t lon, int64_t lat, WpPoint *point)
{
    const Osm__Block *message = block->message;
    return scale(lon, message->granularity, message->lon_offset, WP_LON_MAX_E7, &point->lon_e7) &&
           scale(lat, message->granularity, message->lat_offset, WP_LAT_MAX_E7, &point->lat_e7);
}

static WpSpan clean_string(WpPbfBlock *block, uint32_t index, WpBytes *room, uint64_t *repaired)
{
    const WpSpan text = wp_span_of_field(block->message->table->strings[index]);
    if (block->known_clean.data[index] || (block->known_clean.data[index] = wp_text_is_clean(text))) return text;
    ++*repaired;
    room->size = 0;
    wp_text_add_repaired(room, text);
    return wp_bytes_span(room);
}

bool wp_pbf_block_tags(WpPbfBlock *block, const WpPbfTag *tags, size_t count, WpBytes *out, uint64_t *repaired,
                       GError **error)
{
    const size_t start = out->size;
    for (size_t i = 0; i < count; i++) {
        const uint32_t highest = MAX(tags[i].key, tags[i].value);
        if (highest >= block->known_clean.size)
            return wp_fail(error, WP_ERROR_INVALID, "a tag uses string %u, and the string table has %zu", highest,
                           block->known_clean.size) ||
                   wp_pbf_fail_in_blob(block, error);
        wp_tags_add(out, clean_string(block, tags[i].key, &block->repaired_key, repaired),
                    clean_string(block, tags[i].value, &block->repaired_value, repaired));
        if (out->size - start > WP_PLACE_TAGS_MAX)
            return wp_fail(error, WP_ERROR_TOO_LARGE, "one object's tags are over the limit of 1 MiB") ||
                   wp_pbf_fail_in_blob(block, error);
    }
    return true;
}
