#include "ingest/osm/locations.h"
#include "base/processor.h"
#include "base/sort/id_table.h"
#include "base/threads.h"

enum { SLICE_BLOCKS = 1 << 15, PREFETCH_AHEAD = 8, LOOKED_UP_AT_ONCE = 128 };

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
    wp_zero_table_clear(&self->block_memory);
    wp_zero_table_clear(&self->position_memory);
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

typedef WP_VECTOR(WpIdBlock) Blocks;

typedef struct {
    WpLocations *locations;
    const WpSlice *slices;
    Blocks *pieces; /* by thread; their positions count from the slice's first */
} Building;

WP_WITH_AVX2 static bool join_blocks(void *context, size_t number, unsigned thread, GError **error G_GNUC_UNUSED)
{
    const Building *self = context;
    const WpSlice slice = self->slices[number];
    g_autofree WpSortEntry *entries = wp_sorter_collect(self->locations->wanted, slice, NULL);
    Blocks blocks = self->pieces[thread];
    blocks.count = 0;
    uint64_t positions = 0;
    for (size_t i = 0; i < slice.count;) {
        WpIdBlock block = {.number = (int64_t)wp_id_key((int64_t)entries[i].key), .first = positions};
        for (const uint64_t key = entries[i].key; i < slice.count && entries[i].key == key; i++) {
            __builtin_prefetch(entries[MIN(i + PREFETCH_AHEAD, slice.count - 1)].record);
            block.bits |= *(const uint64_t *)entries[i].record;
        }
        positions += __builtin_popcountll(block.bits);
        wp_vector_push(&blocks, block);
    }
    self->pieces[thread] = blocks;
    return true;
}

static bool add_blocks(void *context, size_t number G_GNUC_UNUSED, unsigned thread, GError **error G_GNUC_UNUSED)
{
    const Building *building = context;
    WpLocations *self = building->locations;
    const Blocks blocks = building->pieces[thread];
    for (size_t i = 0; i < blocks.count; i++) {
        self->blocks[self->count + i] = blocks.items[i];
        self->blocks[self->count + i].first += self->position_count;
    }
    self->count += blocks.count;
    const WpIdBlock last = self->blocks[self->count - 1];
    self->position_count = last.first + __builtin_popcountll(last.bits);
    return true;
}

bool wp_locations_build(WpLocations *self, const char *folder, uint64_t memory, const WpDeadline *deadline,
                        GError **error)
{
    for (size_t i = 0; i < (size_t)self->threads * WP_RECENT_BLOCKS; i++)
        if (!hand_over(self, i / WP_RECENT_BLOCKS, &self->recent[i], error)) return false;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(self->wanted, SLICE_BLOCKS, &slices, error)) return false;
    size_t most = 1;
    WP_FOR_EACH (slice, &slices)
        most += slice->count;
    const size_t blocks_size = most * (sizeof *self->blocks + sizeof *self->starts);
    if (!(self->blocks = wp_zero_table_map(&self->block_memory, blocks_size, folder, memory / 2, error))) return false;
    self->starts = (size_t *)(self->blocks + most);

    g_autofree Blocks *pieces = g_new0(Blocks, self->threads);
    const bool is_built = wp_parallel_in_order(slices.count, self->threads, (WpLoopSteps){join_blocks, add_blocks},
                                               &(Building){self, slices.items, pieces}, deadline, error);
    for (unsigned thread = 0; thread < self->threads; thread++)
        wp_vector_clear(&pieces[thread]);
    if (!is_built) return false;
    g_clear_pointer(&self->wanted, wp_sorter_free);
    /* A spare block after the last ends every search. */
    self->blocks[self->count] = (WpIdBlock){.number = INT64_MAX, .first = self->position_count};
    index_blocks(self);
    self->positions = wp_zero_table_map(&self->position_memory, (self->position_count + 1) * sizeof *self->positions,
                                        folder, memory - MIN(blocks_size, memory / 2), error);
    return self->positions != NULL;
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

/* Each of the three reads for an id may wait for memory. So each is asked for, for many ids, before any is made. */
WP_WITH_AVX2 void wp_locations_look_up(const WpLocations *self, const uint64_t *positions, uint64_t first,
                                       const int64_t *ids, size_t count, WpPoint *points)
{
    for (size_t done = 0; done < count; done += LOOKED_UP_AT_ONCE) {
        const size_t size = MIN(LOOKED_UP_AT_ONCE, count - done);
        /* Most ids are in the block of the one before, and only the others are sought. */
        int64_t sought[LOOKED_UP_AT_ONCE + 1];
        uint8_t which[LOOKED_UP_AT_ONCE];
        size_t last = 0;
        sought[0] = ids[done];
        for (size_t i = 0; i < size; i++) {
            last += (ids[done + i] ^ ids[done + i - (i > 0)]) >> WP_BLOCK_BITS != 0;
            sought[last] = ids[done + i];
            which[i] = last;
        }
        for (size_t i = 0; i <= last; i++)
            __builtin_prefetch(&self->starts[range_of(self, sought[i] >> WP_BLOCK_BITS)]);
        for (size_t i = 0; i <= last; i++)
            __builtin_prefetch(&self->blocks[self->starts[range_of(self, sought[i] >> WP_BLOCK_BITS)]]);
        const WpIdBlock *blocks[LOOKED_UP_AT_ONCE];
        for (size_t i = 0; i <= last; i++)
            blocks[i] = wp_locations_seek(self, sought[i]);
        const uint64_t *found[LOOKED_UP_AT_ONCE];
        for (size_t i = 0; i < size; i++) {
            const WpIdBlock *block = blocks[which[i]];
            const uint64_t before = block->bits & (((uint64_t)1 << (ids[done + i] & 63)) - 1);
            found[i] = &positions[block->first - first + __builtin_popcountll(before)];
            __builtin_prefetch(found[i]);
        }
        for (size_t i = 0; i < size; i++)
            points[done + i] = wp_location_unpack(*found[i]);
    }
}
