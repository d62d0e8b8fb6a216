#include "ingest/osm/locations.h"
#include "base/processor.h"
#include "base/sort/id_table.h"
#include "base/threads.h"

enum { RECENT_BLOCKS = 1024, SLICE_BLOCKS = 1 << 15, PREFETCH_AHEAD = 8, SOUGHT_AT_ONCE = 128 };

/* A thread has one table of these for roads, and one for all else. */
typedef struct WpRecentBlock {
    int64_t number;
    uint64_t bits, twice;
} RecentBlock;

void wp_locations_init(WpLocations *self, const char *folder, uint64_t memory, unsigned threads)
{
    *self = (WpLocations){.wanted = wp_sorter_new(folder, memory, threads),
                          .recent = g_new0(RecentBlock, (size_t)threads * 2 * RECENT_BLOCKS),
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

/* The sorter gets a block's bits. For a road it gets a zero, the bits, and those of them that came twice. */
static bool hand_over(WpLocations *self, unsigned thread, const RecentBlock *block, bool is_road, GError **error)
{
    if (!block->bits) return true;
    uint64_t *record =
        wp_sorter_add(self->wanted, thread, wp_id_key(block->number), (is_road ? 3 : 1) * sizeof *record, error);
    if (record && is_road)
        memcpy(record, (uint64_t[]){0, block->bits, block->twice}, 3 * sizeof *record);
    else if (record)
        *record = block->bits;
    return record != NULL;
}

static inline uint64_t bit_of(int64_t id)
{
    return (uint64_t)1 << (id & 63);
}

static inline bool want(WpLocations *self, unsigned thread, const int64_t *ids, size_t count, bool is_road,
                        GError **error)
{
    RecentBlock *recent = self->recent + (size_t)(2 * thread + is_road) * RECENT_BLOCKS;
    for (size_t i = 0; i < count; i++) {
        const int64_t number = ids[i] >> WP_BLOCK_BITS;
        RecentBlock *block = &recent[(uint64_t)number % RECENT_BLOCKS];
        if (block->number != number) {
            if (!hand_over(self, thread, block, is_road, error)) return false;
            *block = (RecentBlock){.number = number};
        }
        if (is_road) block->twice |= block->bits & bit_of(ids[i]);
        block->bits |= bit_of(ids[i]);
    }
    return true;
}

bool wp_locations_want(WpLocations *self, unsigned thread, const int64_t *ids, size_t count, GError **error)
{
    return want(self, thread, ids, count, false, error);
}

bool wp_locations_want_road(WpLocations *self, unsigned thread, const int64_t *ids, size_t count, GError **error)
{
    return want(self, thread, ids, count, true, error);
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

typedef struct {
    WpIdBlock block;
    uint64_t on_road, is_junction;
} Joined;

typedef WP_VECTOR(Joined) Blocks;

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
        Joined joined = {{.number = (int64_t)wp_id_key((int64_t)entries[i].key), .first = positions}};
        for (const uint64_t key = entries[i].key; i < slice.count && entries[i].key == key; i++) {
            __builtin_prefetch(entries[MIN(i + PREFETCH_AHEAD, slice.count - 1)].record);
            const uint64_t *record = entries[i].record;
            joined.block.bits |= record[0];
            if (record[0]) continue;
            joined.is_junction |= record[2] | (joined.on_road & record[1]);
            joined.on_road |= record[1];
        }
        joined.block.bits |= joined.on_road;
        positions += __builtin_popcountll(joined.block.bits);
        wp_vector_push(&blocks, joined);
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
        self->blocks[self->count + i] = blocks.items[i].block;
        if (self->roads)
            self->roads[self->count + i] = (WpRoadBits){blocks.items[i].on_road, blocks.items[i].is_junction};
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
    for (size_t i = 0; i < (size_t)self->threads * 2 * RECENT_BLOCKS; i++)
        if (!hand_over(self, i / RECENT_BLOCKS / 2, &self->recent[i], i / RECENT_BLOCKS % 2, error)) return false;
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(self->wanted, SLICE_BLOCKS, &slices, error)) return false;
    size_t most = 1;
    WP_FOR_EACH (slice, &slices)
        most += slice->count;
    const size_t blocks_size =
        most * (sizeof *self->blocks + sizeof *self->starts + self->has_roads * sizeof *self->roads);
    if (!(self->blocks = wp_zero_table_map(&self->block_memory, blocks_size, folder, memory / 2, error))) return false;
    self->starts = (size_t *)(self->blocks + most);
    self->roads = self->has_roads ? (WpRoadBits *)(self->starts + most) : NULL;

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

/* The blocks of a run of ids. Most are in the block of the one before, so each has only the number of its own. */
typedef struct {
    const WpIdBlock *blocks[SOUGHT_AT_ONCE];
    uint8_t which[SOUGHT_AT_ONCE];
    size_t count;
} SoughtBlocks;

/* Each step of a look-up may miss the cache, so each is prefetched for all the ids before the next begins. */
static void seek_all(const WpLocations *self, const int64_t *ids, size_t count, SoughtBlocks *found)
{
    int64_t sought[SOUGHT_AT_ONCE + 1];
    size_t last = 0;
    sought[0] = ids[0];
    for (size_t i = 0; i < count; i++) {
        last += (ids[i] ^ ids[i - (i > 0)]) >> WP_BLOCK_BITS != 0;
        sought[last] = ids[i];
        found->which[i] = last;
    }
    for (size_t i = 0; i <= last; i++)
        __builtin_prefetch(&self->starts[range_of(self, sought[i] >> WP_BLOCK_BITS)]);
    for (size_t i = 0; i <= last; i++)
        __builtin_prefetch(&self->blocks[self->starts[range_of(self, sought[i] >> WP_BLOCK_BITS)]]);
    for (size_t i = 0; i <= last; i++)
        found->blocks[i] = wp_locations_seek(self, sought[i]);
    found->count = last + 1;
}

WP_WITH_AVX2 void wp_locations_look_up(const WpLocations *self, const uint64_t *positions, uint64_t first,
                                       const int64_t *ids, size_t count, WpNodeFacts out)
{
    for (size_t done = 0; done < count; done += SOUGHT_AT_ONCE) {
        const size_t size = MIN(SOUGHT_AT_ONCE, count - done);
        SoughtBlocks sought;
        seek_all(self, ids + done, size, &sought);
        for (size_t i = 0; out.is_junction && i < sought.count; i++)
            __builtin_prefetch(&self->roads[sought.blocks[i] - self->blocks]);
        const uint64_t *found[SOUGHT_AT_ONCE];
        for (size_t i = 0; out.points && i < size; i++) {
            const WpIdBlock *block = sought.blocks[sought.which[i]];
            found[i] =
                &positions[block->first - first + __builtin_popcountll(block->bits & (bit_of(ids[done + i]) - 1))];
            __builtin_prefetch(found[i]);
        }
        for (size_t i = 0; out.is_junction && i < size; i++)
            out.is_junction[done + i] =
                self->roads[sought.blocks[sought.which[i]] - self->blocks].is_junction & bit_of(ids[done + i]);
        for (size_t i = 0; out.points && i < size; i++)
            out.points[done + i] = wp_location_unpack(*found[i]);
    }
}

bool wp_locations_cut_road(const WpLocations *self, int64_t id)
{
    const WpIdBlock *block = NULL;
    if (!wp_locations_find(self, id, &block) || !(self->roads[block - self->blocks].on_road & bit_of(id))) return false;
    self->roads[block - self->blocks].is_junction |= bit_of(id);
    return true;
}
