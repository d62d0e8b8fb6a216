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

WpSlots wp_slots_compact(WpSlots view, uint32_t id_count, WpU32Vector *room)
{
    g_assert(view.ids.bits == 64);
    /* Most slots are free at random, so a branch on that would be slow. The taken ones are gathered first. */
    g_autofree uint64_t *taken = g_new0(uint64_t, id_count + 1);
    for (uint32_t slot = 0, found = 0; slot < view.count; slot++) {
        taken[found] = wp_load_u64(view.ids.bytes + (size_t)slot * sizeof *taken);
        found += taken[found] != 0;
    }
    const uint32_t count = 2 * id_count + 1;
    room->count = 0;
    uint32_t *ids = memset(wp_vector_reserve(room, count), 0, count * sizeof *ids);
    room->count = count;
    for (uint32_t i = 0; i < id_count; i++) {
        uint32_t slot = wp_first_slot(taken[i] >> 32, count);
        while (ids[slot])
            slot = wp_next_slot(slot, count);
        ids[slot] = (uint32_t)taken[i];
    }
    return (WpSlots){.ids = WP_PACKED_OF_VECTOR(room), .count = count};
}
