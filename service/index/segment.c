#include "index/segment.h"

uint16_t wp_all_rows[WP_SEGMENT_ROWS_MAX];

__attribute__((constructor)) static void number_rows(void)
{
    for (size_t row = 0; row < WP_SEGMENT_ROWS_MAX; row++)
        wp_all_rows[row] = row;
}

static uint32_t first_slot(const WpBatch *batch, int64_t id)
{
    /* The seed is random, so that no file can be made to collide. */
    uint64_t hash = ((uint64_t)id + batch->keys.seed) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93U;
    return wp_first_slot(hash >> 32, 2 * batch->rows);
}

/* Each slot has a row plus one, and half of them are free. */
static const uint16_t *make_id_slots(WpSegment *segment)
{
    const WpBatch *batch = &segment->batch;
    uint16_t *slots = g_new0(uint16_t, (size_t)2 * batch->rows), *made_meanwhile = NULL;
    for (uint32_t row = 0; row < batch->rows; row++) {
        uint32_t slot = first_slot(batch, wp_batch_id(batch, row));
        while (slots[slot])
            slot = wp_next_slot(slot, 2 * batch->rows);
        slots[slot] = row + 1;
    }
    if (atomic_compare_exchange_strong(&segment->id_slots, &made_meanwhile, slots)) return slots;
    g_free(slots);
    return made_meanwhile;
}

uint32_t wp_segment_find(const WpSegment *segment, WpKind kind, int64_t id)
{
    const WpBatch *batch = &segment->batch;
    const uint16_t *slots = segment->id_slots;
    if (!slots) slots = make_id_slots((WpSegment *)segment);
    for (uint32_t slot = first_slot(batch, id); slots[slot]; slot = wp_next_slot(slot, 2 * batch->rows)) {
        const uint32_t row = slots[slot] - 1;
        if (wp_batch_id(batch, row) == id && wp_batch_kind(batch, row) == kind) return row;
    }
    return WP_ABSENT;
}
