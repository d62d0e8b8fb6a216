/* Hash tables that lead from a 32-bit hash to ids, by open addressing. The caller knows what an id stands for. */
#pragma once
#include "base/packed.h"

#define WP_ABSENT UINT32_MAX

/* A read-only view. The low 32 bits of a slot are an id plus one, or 0 if it is free. At least one is free. */
typedef struct {
    WpPacked ids;
    uint32_t count;
} WpSlots;

static inline uint32_t wp_first_slot(uint32_t hash, uint32_t count)
{
    return (uint64_t)hash * count >> 32;
}

static inline uint32_t wp_next_slot(uint32_t slot, uint32_t count)
{
    return slot + 1 < count ? slot + 1 : 0;
}

/* A loop over the ids that may have this hash. */
#define WP_FOR_EACH_SLOT(id, slots, hash)                                                                              \
    for (uint32_t slot = wp_first_slot(hash, (slots).count), (id);                                                     \
         ((id) = wp_packed_at((slots).ids, slot) - 1) != WP_ABSENT; slot = wp_next_slot(slot, (slots).count))

/* A table that is still growing. It starts as {0}. Each slot also has the hash, in its high half. */
typedef WP_VECTOR(uint64_t) WpSlotTable;

/* Makes it large enough for so many ids, and keeps those that it has. */
void wp_slot_table_grow(WpSlotTable *table, size_t id_count);

/* Frees every slot, and leaves room for so many ids. */
void wp_slot_table_reset(WpSlotTable *table, size_t id_count);

/* The first slot that is free or has this hash. The table has `id_count` ids, and gets room for one more. */
static inline uint64_t *wp_slot_table_first(WpSlotTable *table, uint32_t hash, size_t id_count)
{
    if (G_UNLIKELY(2 * id_count >= table->count)) wp_slot_table_grow(table, 2 * id_count);
    uint32_t slot = wp_first_slot(hash, table->count);
    while (table->items[slot] && table->items[slot] >> 32 != hash)
        slot = wp_next_slot(slot, table->count);
    return &table->items[slot];
}

/* The next slot after one that was not the right one. */
static inline uint64_t *wp_slot_table_next(const WpSlotTable *table, const uint64_t *slot)
{
    return &table->items[wp_next_slot(slot - table->items, table->count)];
}

static inline uint32_t wp_slot_id(uint64_t slot)
{
    return (uint32_t)slot - 1;
}

static inline uint64_t wp_slot_of(uint32_t hash, uint32_t id)
{
    return (uint64_t)hash << 32 | (id + 1);
}

/* Valid until the table changes. */
WpSlots wp_slot_table_view(WpSlotTable *table);

/* A table that is half full and keeps no hashes, for the ids from 0 up. It lies in `room`. */
WpSlots wp_slots_of_hashes(const uint32_t *hashes, uint32_t id_count, WpU32Vector *room);

/* The same for the ids in the view of a growing table. */
WpSlots wp_slots_compact(WpSlots view, uint32_t id_count, WpU32Vector *room);
