#include "search/lexicon/term_cache.h"

enum { SLOT_BITS_MAX = 12, WAITING_MAX = 64 };

/* One term, in one line of the processor's cache. */
typedef struct {
    _Alignas(64) uint64_t text[2]; /* padded with zeros */
    uint16_t size, count;
    WpEntryId entries[WP_TERM_ENTRIES_MAX];
} Slot;

/* A term that has yet to be looked up. To read its bytes as words just after they were written would stall. */
typedef struct {
    uint64_t text[2];
    uint32_t size;
    WpEntryId entry;
} Waiting;

struct WpTermCache {
    WpSorter *terms;
    unsigned thread, bits, waiting_count;
    Waiting waiting[WAITING_MAX];
    Slot slots[];
};

WpTermCache *wp_term_cache_new(WpSorter *terms, unsigned thread, size_t entry_count)
{
    const unsigned bits = MIN(g_bit_storage(entry_count), SLOT_BITS_MAX);
    WpTermCache *cache = g_aligned_alloc0(1, sizeof *cache + (sizeof(Slot) << bits), _Alignof(Slot));
    cache->terms = terms;
    cache->thread = thread;
    cache->bits = bits;
    return cache;
}

static bool flush_slot(const WpTermCache *cache, Slot *slot, GError **error)
{
    const unsigned count = slot->count;
    slot->count = 0;
    return !count || wp_term_table_add(cache->terms, cache->thread, (WpSpan){(const char *)slot->text, slot->size},
                                       slot->entries, count, error);
}

static bool take_waiting(WpTermCache *cache, GError **error)
{
    const uint64_t golden = 0x9e3779b97f4a7c15U;
    Slot *slots[WAITING_MAX];
    const unsigned count = cache->waiting_count;
    for (unsigned i = 0; i < count; i++) {
        const uint64_t *text = cache->waiting[i].text;
        __builtin_prefetch(slots[i] = &cache->slots[(text[0] + text[1] * golden) * golden >> (64 - cache->bits)]);
    }
    for (unsigned i = 0; i < count; i++) {
        const Waiting *term = &cache->waiting[i];
        Slot *slot = slots[i];
        const bool is_same = slot->count && slot->text[0] == term->text[0] && slot->text[1] == term->text[1];
        if (is_same && slot->entries[slot->count - 1] == term->entry) continue;
        if ((!is_same || slot->count == WP_TERM_ENTRIES_MAX) && !flush_slot(cache, slot, error)) return false;
        memcpy(slot->text, term->text, sizeof slot->text);
        slot->size = term->size;
        slot->entries[slot->count++] = term->entry;
    }
    cache->waiting_count = 0;
    return true;
}

bool wp_term_cache_add(WpTermCache *cache, WpSpan text, WpEntryId entry, GError **error)
{
    /* A long term is seldom repeated. */
    if (text.size > sizeof cache->slots->text)
        return wp_term_table_add(cache->terms, cache->thread, text, &entry, 1, error);
    Waiting *term = &cache->waiting[cache->waiting_count++];
    *term = (Waiting){.size = text.size, .entry = entry};
    memcpy(term->text, text.data, text.size);
    return cache->waiting_count < WAITING_MAX || take_waiting(cache, error);
}

bool wp_term_cache_flush(WpTermCache *cache, GError **error)
{
    if (!take_waiting(cache, error)) return false;
    for (size_t i = 0; i < (size_t)1 << cache->bits; i++)
        if (!flush_slot(cache, &cache->slots[i], error)) return false;
    return true;
}
