#include "base/dictionary.h"
#define XXH_INLINE_ALL
#include <xxhash.h>

static uint32_t hash_of(WpSpan string, uint32_t seed)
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

/* Keeps at least half of the slots free. */
static void make_room(WpDictionaryBuilder *builder)
{
    size_t slot_count = builder->slots.count;
    if (G_LIKELY(2 * (size_t)builder->count < slot_count)) return;
    if (!slot_count) {
        builder->seed = g_random_int(); /* so that no file can be made to collide */
        wp_vector_push(&builder->starts, 0);
    }
    slot_count = MAX(2 * slot_count, 16);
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
    const WpDictionary view = wp_dictionary_view(builder);
    const uint32_t hash = hash_of(string, view.seed), *hashes = builder->hashes.items;
    uint32_t slot = hash & (view.slot_count - 1);
    for (uint32_t id; (id = view.slots[slot]) != WP_ABSENT; slot = (slot + 1) & (view.slot_count - 1))
        if (hashes[id] == hash && wp_span_equal(wp_dictionary_get(&view, id), string)) return id;
    builder->slots.items[slot] = builder->count;
    wp_bytes_add(&builder->text, string.data, string.size);
    wp_vector_push(&builder->starts, (uint32_t)builder->text.size);
    wp_vector_push(&builder->hashes, hash);
    return builder->count++;
}

uint32_t wp_dictionary_find(const WpDictionary *dictionary, WpSpan string)
{
    const uint32_t mask = dictionary->slot_count - 1;
    for (uint32_t slot = hash_of(string, dictionary->seed) & mask;; slot = (slot + 1) & mask) {
        const uint32_t id = dictionary->slots[slot];
        if (id == WP_ABSENT || wp_span_equal(wp_dictionary_get(dictionary, id), string)) return id;
    }
}
