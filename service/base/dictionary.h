/* Numbers distinct strings in order of first sight. It is three flat arrays, so the index maps it from disk as it is.
 */
#pragma once
#include "base/bytes.h"

#define WP_ABSENT UINT32_MAX

/* Maps strings to their ids and back. It is a read-only view. */
typedef struct {
    const char *text;
    const uint32_t *starts; /* count + 1 offsets into text */
    const uint32_t *slots;  /* open addressing: an id, or WP_ABSENT */
    uint32_t count, slot_count, seed;
} WpDictionary;

/* A dictionary that is still growing. It starts as {0}. The caller keeps the text under 4 GiB. */
typedef struct {
    WpBytes text;
    WpU32Vector starts, hashes, slots;
    uint32_t count, seed;
} WpDictionaryBuilder;

void wp_dictionary_builder_clear(WpDictionaryBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpDictionaryBuilder, wp_dictionary_builder_clear)

/* Forgets the strings and keeps the memory. */
void wp_dictionary_builder_reset(WpDictionaryBuilder *builder);

/* The string's id, which for a new one is the count so far. */
uint32_t wp_dictionary_intern(WpDictionaryBuilder *builder, WpSpan string);

/* Valid until the builder changes. */
WpDictionary wp_dictionary_view(WpDictionaryBuilder *builder);

/* The string's id, or WP_ABSENT. */
uint32_t wp_dictionary_find(const WpDictionary *dictionary, WpSpan string);

static inline WpSpan wp_dictionary_get(const WpDictionary *dictionary, uint32_t id)
{
    return (WpSpan){dictionary->text + dictionary->starts[id], dictionary->starts[id + 1] - dictionary->starts[id]};
}
