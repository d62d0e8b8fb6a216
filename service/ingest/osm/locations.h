/* The positions of the nodes that ways and relations need. A way's nodes mostly have ids close together, so ids are
 * kept in blocks of 64, with a bit for each. That takes little to sort, and the table of blocks stays in the cache. */
#pragma once
#include "base/bytes.h"
#include "base/deadline.h"
#include "base/sort/sorter.h"
#include "base/sort/zeros.h"
#include "codec/pbf/shapes.h"

enum { WP_BLOCK_BITS = 6 };

/* The wanted ids in one block. */
typedef struct {
    int64_t number; /* its first id, shifted down */
    uint64_t bits;
    uint64_t first; /* where their positions begin */
} WpIdBlock;

/* Which of a block's ids lie on roads, and at which of those a road has to be cut. */
typedef struct {
    uint64_t on_road;
    _Atomic uint64_t is_junction;
} WpRoadBits;

/* It starts as {0}. First the ids are gathered, then the table is built, and then threads may fill and read it. */
typedef struct {
    WpSorter *wanted;
    struct WpRecentBlock *recent; /* for each thread, the blocks that it is still adding to */
    unsigned threads;
    bool has_roads; /* it is set before any id is wanted */

    WpIdBlock *blocks; /* rising */
    size_t count;
    WpRoadBits *roads; /* for each block, if it has roads */
    size_t *starts;    /* for each equal range of numbers, where its blocks begin */
    unsigned shift;
    uint64_t *positions; /* each is from wp_location_pack */
    size_t position_count;
    WpZeroTable block_memory, position_memory;
} WpLocations;

void wp_locations_init(WpLocations *locations, const char *folder, uint64_t memory, unsigned threads);
void wp_locations_clear(WpLocations *locations);

WP_MUST_USE bool wp_locations_want(WpLocations *locations, unsigned thread, const int64_t *ids, size_t count,
                                   GError **error);

/* The same for the nodes of a road. One that two roads have, or one has twice, is a junction. */
WP_MUST_USE bool wp_locations_want_road(WpLocations *locations, unsigned thread, const int64_t *ids, size_t count,
                                        GError **error);

/* Ends the gathering. What does not fit the memory lies on disk. */
WP_MUST_USE bool wp_locations_build(WpLocations *locations, const char *folder, uint64_t memory,
                                    const WpDeadline *deadline, GError **error);

/* The first block whose number is not below that of this id's. */
const WpIdBlock *wp_locations_seek(const WpLocations *locations, int64_t id);

/* Where the id's position is kept, or NULL if it is not wanted. *near is NULL, or the block of the id before. */
static inline uint64_t *wp_locations_find(const WpLocations *locations, int64_t id, const WpIdBlock **near)
{
    const WpIdBlock *block = *near;
    if (!block || block->number != id >> WP_BLOCK_BITS) block = *near = wp_locations_seek(locations, id);
    const uint64_t bit = (uint64_t)1 << (id & 63);
    return block->number == id >> WP_BLOCK_BITS && block->bits & bit
               ? &locations->positions[block->first + __builtin_popcountll(block->bits & (bit - 1))]
               : NULL;
}

/* Makes a node a junction if it is on a road, and says whether it is. */
bool wp_locations_cut_road(const WpLocations *locations, int64_t id);

/* Where wp_locations_look_up puts what it finds for each id. Either may be NULL. */
typedef struct {
    WpPoint *points;
    bool *is_junction;
} WpNodeFacts;

/* The ids are all wanted. `positions` is the table's own, or a copy of it from `first` on. */
void wp_locations_look_up(const WpLocations *locations, const uint64_t *positions, uint64_t first, const int64_t *ids,
                          size_t count, WpNodeFacts out);

/* Zero, which a table begins with, is WP_NOWHERE. */
static inline uint64_t wp_location_pack(WpPoint point)
{
    return wp_load_u64(&point) ^ wp_load_u64(&WP_NOWHERE);
}

static inline WpPoint wp_location_unpack(uint64_t packed)
{
    WpPoint point;
    memcpy(&point, &(uint64_t){packed ^ wp_load_u64(&WP_NOWHERE)}, sizeof point);
    return point;
}
