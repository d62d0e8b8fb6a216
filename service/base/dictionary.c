#include "base/dictionary.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FEWEST_SLOTS = 16 };

static inline uint32_t hash_of(WpSpan string, uint32_t seed)
{
    return (uint32_t)XXH3_64bits_withSeed(string.data, string.size, seed);
}

void wp_dictionary_builder_clear(WpDictionaryBuilder *builder)
{
    wp_bytes_clear(&builder->text);
    wp_vector_clear(&builder->starts);
    wp_vector_clear(&builder->hashes);
    wp_vector_clear(&builder->slots);
    builder->count = 0;
}

static void set_slot_count(WpDictionaryBuilder *builder, size_t slot_count)
{
    if (!builder->slots.count) {
        builder->seed = g_random_int(); /* so that no file can be made to collide */
        wp_vector_push(&builder->starts, 0);
    }
    builder->slots.count = 0;
    uint32_t *slots = memset(wp_vector_reserve(&builder->slots, slot_count), 0xff, slot_count * sizeof *slots);
    builder->slots.count = slot_count;
    const uint32_t *hashes = builder->hashes.items;
    for (uint32_t id = 0; id < builder->count; id++) {
        size_t slot = hashes[id] & (slot_count - 1);
        while (slots[slot] != WP_ABSENT)
            slot = (slot + 1) & (slot_count - 1);
        slots[slot] = id;
    }
}

/* Keeps at least half of the slots free. */
static inline void make_room(WpDictionaryBuilder *builder)
{
    if (G_UNLIKELY(2 * (size_t)builder->count >= builder->slots.count))
        set_slot_count(builder, MAX(2 * builder->slots.count, FEWEST_SLOTS));
}

void wp_dictionary_builder_reset(WpDictionaryBuilder *builder)
{
    /* The next strings are likely to be about as many, and growing step by step costs as much as adding them. */
    const size_t slot_count = MAX((size_t)1 << g_bit_storage(2 * (size_t)builder->count), FEWEST_SLOTS);
    builder->text.size = builder->starts.count = builder->hashes.count = builder->slots.count = builder->count = 0;
    set_slot_count(builder, slot_count);
}

WpDictionary wp_dictionary_view(WpDictionaryBuilder *builder)
{
    make_room(builder);
    return (WpDictionary){.text = wp_bytes_span(&builder->text).data,
                          .starts = builder->starts.items,
                          .slots = builder->slots.items,
                          .count = builder->count,
                          .slot_count = builder->slots.count,
                          .seed = builder->seed};
}

uint32_t wp_dictionary_intern(WpDictionaryBuilder *builder, WpSpan string)
{
    make_room(builder);
    const uint32_t hash = hash_of(string, builder->seed), mask = builder->slots.count - 1;
    const uint32_t *hashes = builder->hashes.items, *starts = builder->starts.items;
    uint32_t slot = hash & mask;
    for (uint32_t id; (id = builder->slots.items[slot]) != WP_ABSENT; slot = (slot + 1) & mask)
        if (hashes[id] == hash &&
            wp_span_equal((WpSpan){wp_bytes_span(&builder->text).data + starts[id], starts[id + 1] - starts[id]},
                          string))
            return id;
    builder->slots.items[slot] = builder->count;
    wp_bytes_add(&builder->text, string.data, string.size);
    wp_vector_push(&builder->starts, (uint32_t)builder->text.size);
    wp_vector_push(&builder->hashes, hash);
    return builder->count++;
}

uint32_t wp_dictionary_find(const WpDictionary *dictionary, WpSpan string)
{
    const uint32_t mask = dictionary->slot_count - 1;
    if (!dictionary->count) return WP_ABSENT;
    for (uint32_t slot = hash_of(string, dictionary->seed) & mask;; slot = (slot + 1) & mask) {
        const uint32_t id = dictionary->slots[slot];
        if (id == WP_ABSENT || wp_span_equal(wp_dictionary_get(dictionary, id), string)) return id;
    }
}
