/* Numbers distinct strings in order of first sight. It is three flat arrays, so the index maps it from disk. */
#pragma once
#include "base/slots.h"

/* Maps strings to their ids and back. It is a read-only view. */
typedef struct {
    const char *text; /* a NUL follows each string */
    WpPacked starts;  /* count + 1 offsets into text */
    WpSlots slots;
    uint32_t count, seed;
} WpDictionary;

/* A dictionary that is still growing. It starts as {0}. The caller keeps the text under 4 GiB. */
typedef struct {
    WpBytes text;
    WpU32Vector starts;
    WpSlotTable slots;
    uint32_t count, seed;
} WpDictionaryBuilder;

void wp_dictionary_builder_clear(WpDictionaryBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpDictionaryBuilder, wp_dictionary_builder_clear)

/* Forgets the strings and keeps the memory. */
void wp_dictionary_builder_reset(WpDictionaryBuilder *builder);

/* The string's id, which for a new one is the count so far. */
uint32_t wp_dictionary_intern(WpDictionaryBuilder *builder, WpSpan string);

/* The same in two steps, for a caller that needs the hash too. The builder was reset at least once. */
uint32_t wp_dictionary_hash(WpSpan string, uint32_t seed);
uint32_t wp_dictionary_intern_hashed(WpDictionaryBuilder *builder, WpSpan string, uint32_t hash);

/* Valid until the builder changes. */
WpDictionary wp_dictionary_view(WpDictionaryBuilder *builder);

/* The string's id, or WP_ABSENT. */
uint32_t wp_dictionary_find(const WpDictionary *dictionary, WpSpan string);

static inline WpSpan wp_dictionary_get(const WpDictionary *dictionary, uint32_t id)
{
    const WpRange range = wp_packed_range(dictionary->starts, id);
    return (WpSpan){dictionary->text + range.first, range.end - range.first - 1};
}

static inline WpSpan wp_dictionary_builder_get(const WpDictionaryBuilder *builder, uint32_t id)
{
    const uint32_t *start = &builder->starts.items[id];
    return (WpSpan){builder->text.data + start[0], start[1] - start[0] - 1};
}
