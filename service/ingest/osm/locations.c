#include "ingest/osm/locations.h"
#include "base/sort/id_table.h"
#include "base/sort/zeros.h"
#include <sys/mman.h>

enum { SLICE_BLOCKS = 1 << 15 };

void wp_locations_init(WpLocations *self, const char *folder, uint64_t memory, unsigned threads)
{
    *self = (WpLocations){.wanted = wp_sorter_new(folder, memory, threads),
                          .recent = g_new0(WpIdBlock, (size_t)threads * WP_RECENT_BLOCKS),
                          .threads = threads};
}

void wp_locations_clear(WpLocations *self)
{
    g_clear_pointer(&self->wanted, wp_sorter_free);
    g_free(self->recent);
    if (self->blocks) munmap(self->blocks, self->blocks_size);
    if (self->positions) munmap(self->positions, self->positions_size);
    *self = (WpLocations){0};
}

static bool hand_over(WpLocations *self, unsigned thread, const WpIdBlock *block, GError **error)
{
    uint64_t *bits =
        block->bits ? wp_sorter_add(self->wanted, thread, wp_id_key(block->number), sizeof *bits, error) : NULL;
    if (bits) *bits = block->bits;
    return bits || !block->bits;
}

bool wp_locations_want(WpLocations *self, unsigned thread, const int64_t *ids, size_t count, GError **error)
{
    for (size_t i = 0; i < count; i++) {
        const int64_t number = ids[i] >> WP_BLOCK_BITS;
        WpIdBlock *block = &self->recent[thread * WP_RECENT_BLOCKS + (uint64_t)number % WP_RECENT_BLOCKS];
        if (block->number != number) {
            if (!hand_over(self, thread, block, error)) return false;
            *block = (WpIdBlock){.number = number};
        }
        block->bits |= (uint64_t)1 << (ids[i] & 63);
    }
    return true;
}

static size_t range_of(const WpLocations *self, int64_t number)
{
    return (uint64_t)(number - self->blocks[0].number) >> self->shift;
}

static void index_blocks(WpLocations *self)
{
    while (self->count && range_of(self, self->blocks[self->count - 1].number) >= self->count)
        self->shift++;
    for (size_t range = 0, at = 0; range <= self->count; range++) {
        while (at < self->count && range_of(self, self->blocks[at].number) < range)
            at++;
        self->starts[range] = at;
    }
}

bool wp_locations_build(WpLocations *self, const char *folder, uint64_t memory, const WpDeadline *deadline,
                        GError **error)
{
    for (size_t i = 0; i < (size_t)self->threads * WP_RECENT_BLOCKS; i++)
        if (!hand_over(self, i / WP_RECENT_BLOCKS, &self->recent[i], error)) return false;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(self->wanted, SLICE_BLOCKS, &slices, error)) return false;
    size_t most = 1, positions = 0;
    WP_FOR_EACH (slice, &slices)
        most += slice->count;
    self->blocks_size = most * (sizeof *self->blocks + sizeof *self->starts);
    if (!(self->blocks = wp_map_zeros(self->blocks_size, folder, memory / 2, error))) return false;
    self->starts = (size_t *)(self->blocks + most);
    WP_FOR_EACH (slice, &slices) {
        if (!wp_deadline_check(deadline, error)) return false;
        g_autofree WpSortEntry *entries = wp_sorter_collect(self->wanted, *slice, NULL);
        for (size_t i = 0; i < slice->count; i++) {
            if (!i || entries[i].key != entries[i - 1].key)
                self->blocks[self->count++].number = (int64_t)wp_id_key((int64_t)entries[i].key);
            self->blocks[self->count - 1].bits |= *(const uint64_t *)entries[i].record;
        }
    }
    g_clear_pointer(&self->wanted, wp_sorter_free);
    for (size_t i = 0; i < self->count; i++) {
        self->blocks[i].first = positions;
        positions += __builtin_popcountll(self->blocks[i].bits);
    }
    /* A spare block after the last ends every search. */
    self->blocks[self->count].number = INT64_MAX;
    index_blocks(self);
    self->positions_size = (positions + 1) * sizeof *self->positions;
    return (self->positions =
                wp_map_zeros(self->positions_size, folder, memory - MIN(self->blocks_size, memory / 2), error)) != NULL;
}

const WpIdBlock *wp_locations_seek(const WpLocations *self, int64_t id)
{
    const int64_t number = id >> WP_BLOCK_BITS;
    if (number <= self->blocks[0].number) return self->blocks;
    const size_t range = range_of(self, number);
    if (range >= self->count) return self->blocks + self->count;
    const WpIdBlock *block = self->blocks + self->starts[range];
    for (size_t count = self->starts[range + 1] - self->starts[range]; count; count /= 2)
        block += block[count / 2].number < number ? count - count / 2 : 0;
    return block;
}
