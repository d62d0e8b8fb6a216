#include "base/dictionary.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

uint32_t wp_dictionary_hash(WpSpan string, uint32_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(string.data, string.size, seed);
}

void wp_dictionary_builder_clear(WpDictionaryBuilder *builder)
{
    wp_bytes_clear(&builder->text);
    wp_vector_clear(&builder->starts);
    wp_vector_clear(&builder->slots);
    builder->count = 0;
}

void wp_dictionary_builder_reset(WpDictionaryBuilder *builder)
{
    /* With a random seed, no file can be made to collide. */
    if (!builder->starts.count) builder->seed = g_random_int();
    /* The next strings are likely to be about as many, and growing step by step costs as much as adding them. */
    wp_slot_table_reset(&builder->slots, builder->count + builder->count / 2);
    builder->text.size = builder->starts.count = builder->count = 0;
    wp_vector_push(&builder->starts, 0);
}

WpDictionary wp_dictionary_view(WpDictionaryBuilder *builder)
{
    if (!builder->starts.count) wp_dictionary_builder_reset(builder);
    return (WpDictionary){.text = wp_bytes_span(&builder->text).data,
                          .starts = WP_PACKED_OF_VECTOR(&builder->starts),
                          .slots = wp_slot_table_view(&builder->slots),
                          .count = builder->count,
                          .seed = builder->seed};
}

uint32_t wp_dictionary_intern_hashed(WpDictionaryBuilder *builder, WpSpan string, uint32_t hash)
{
    uint64_t *slot = wp_slot_table_first(&builder->slots, hash, builder->count);
    for (; *slot; slot = wp_slot_table_next(&builder->slots, slot))
        if (wp_span_equal(wp_dictionary_builder_get(builder, wp_slot_id(*slot)), string)) return wp_slot_id(*slot);
    *slot = wp_slot_of(hash, builder->count);
    wp_bytes_add(&builder->text, string.data, string.size);
    wp_bytes_add_byte(&builder->text, '\0');
    wp_vector_push(&builder->starts, (uint32_t)builder->text.size);
    return builder->count++;
}

uint32_t wp_dictionary_intern(WpDictionaryBuilder *builder, WpSpan string)
{
    if (!builder->starts.count) wp_dictionary_builder_reset(builder);
    return wp_dictionary_intern_hashed(builder, string, wp_dictionary_hash(string, builder->seed));
}

uint32_t wp_dictionary_find(const WpDictionary *dictionary, WpSpan string)
{
    if (!dictionary->count) return WP_ABSENT;
    WP_FOR_EACH_SLOT (id, dictionary->slots, wp_dictionary_hash(string, dictionary->seed))
        if (wp_span_equal(wp_dictionary_get(dictionary, id), string)) return id;
    return WP_ABSENT;
}
