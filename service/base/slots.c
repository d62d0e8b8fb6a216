#include "base/slots.h"

enum { FEWEST_SLOTS = 16 };

void wp_slot_table_reset(WpSlotTable *table, size_t id_count)
{
    const size_t count = 2 * id_count + FEWEST_SLOTS;
    table->count = 0;
    memset(wp_vector_reserve(table, count), 0, count * sizeof *table->items);
    table->count = count;
}

void wp_slot_table_grow(WpSlotTable *table, size_t id_count)
{
    WP_AUTO_VECTOR WpSlotTable old = *table;
    *table = (WpSlotTable){0};
    wp_slot_table_reset(table, id_count);
    WP_FOR_EACH (taken, &old) {
        if (!*taken) continue;
        uint32_t slot = wp_first_slot(*taken >> 32, table->count);
        while (table->items[slot])
            slot = wp_next_slot(slot, table->count);
        table->items[slot] = *taken;
    }
}

WpSlots wp_slot_table_view(WpSlotTable *table)
{
    if (!table->count) wp_slot_table_reset(table, 0);
    return (WpSlots){.ids = {(const char *)table->items, 64}, .count = table->count};
}

WpSlots wp_slots_of_hashes(const uint32_t *hashes, uint32_t id_count, WpU32Vector *room)
{
    const uint32_t count = 2 * id_count + 1;
    room->count = 0;
    uint32_t *ids = memset(wp_vector_reserve(room, count), 0, count * sizeof *ids);
    room->count = count;
    for (uint32_t id = 0; id < id_count; id++) {
        uint32_t slot = wp_first_slot(hashes[id], count);
        while (ids[slot])
            slot = wp_next_slot(slot, count);
        ids[slot] = id + 1;
    }
    return (WpSlots){.ids = WP_PACKED_OF_VECTOR(room), .count = count};
}

WpSlots wp_slots_compact(WpSlots view, uint32_t id_count, WpU32Vector *room)
{
    g_assert(view.ids.bits == 64);
    /* The free slots all write to the first place. */
    g_autofree uint32_t *hashes = g_new0(uint32_t, id_count + 1);
    for (uint32_t slot = 0; slot < view.count; slot++) {
        const uint64_t taken = wp_load_u64(view.ids.bytes + (size_t)slot * sizeof taken);
        hashes[(uint32_t)taken] = taken >> 32;
    }
    return wp_slots_of_hashes(hashes + 1, id_count, room);
}
