/* One row group's index: its batch, a tree over its rows, postings for its tags, and a sketch of its names. */
#pragma once
#include "base/checked_file.h"
#include "geo/sphere.h"
#include "model/batch.h"
#include <stdatomic.h>

/* The tree is implicit. A node of level L covers 16 · 8^L rows in a row, so its count needs no storing. */
enum { WP_LEAF_BITS = 4, WP_FANOUT_BITS = 3, WP_LEVELS_MAX = 5, WP_SEGMENT_ROWS_MAX = 16384 };

/* For each block of rows and each hash of up to three bytes, a bit says whether the block's names hold such bytes. */
enum { WP_BLOCK_ROWS = 128, WP_GRAM_HASHES = 4096 };

enum { WP_COMMON_PAIRS = 256 };

/* Names a segment within its layer: the part's number, and in the low bits the segment's within the part. So ids rise
 * in stored order. */
typedef uint32_t WpSegmentId;
enum { WP_SEGMENT_BITS = 12, WP_PART_SEGMENTS_MAX = 1 << WP_SEGMENT_BITS };

/* Packs a distance in 1e-7 degrees into a small floating-point number: a shift, above the three bits that follow a
 * leading one. It rounds up, by at most an eighth. */
static inline uint8_t wp_reach_encode(uint64_t distance_e7)
{
    const unsigned bits = g_bit_storage(distance_e7), shift = MAX(bits, 4) - 4;
    return 8 * shift + ((distance_e7 + (1U << shift) - 1) >> shift);
}

/* How far a row's shape reaches from its point in each direction, as wp_reach_encode gives it. */
typedef struct {
    uint8_t west, south, east, north;
} WpRowReach;

/* The index of one row group. All its arrays lie in its part's mapped file. */
typedef struct {
    /* What a walk of the tree reads comes first, and shares a cache line. */
    const WpBox *bounds;       /* padded, so that any node's children can be read as a whole batch */
    const WpRowReach *reaches; /* if any row has a shape; with these a query reads few shapes */
    WpSegmentId id;
    bool has_shapes;
    unsigned levels;
    uint32_t level_starts[WP_LEVELS_MAX + 1]; /* into `bounds` */
    WpBatch batch;
    WpDictionary items; /* pairs made of a key and one item of its ; list */
    /* The rising rows of each term: the keys, then the pairs, the items and the categories. */
    WpPacked posting_starts;
    const uint16_t *postings;
    WpPacked grams; /* for each 64 blocks, a word for each hash */
    const uint32_t *common_pairs;
    uint32_t common_count;
    uint32_t category_terms; /* one more than the highest category of any row */

    _Atomic(uint16_t *) id_slots; /* a hash table that wp_segment_find makes, for the segment's owner to free */
} WpSegment;

/* A node of a segment's tree of boxes. Level 0 has the leaves. A box holds the points and the shapes of its rows. */
typedef struct {
    uint32_t level, index;
} WpTreeNode;

/* A posting list: the rows that have one key or tag, in rising order. */
typedef struct {
    const uint16_t *rows;
    uint32_t count;
} WpPostings;

/* The row with this kind and id, or WP_ABSENT. */
uint32_t wp_segment_find(const WpSegment *segment, WpKind kind, int64_t id);

/* The segment of a batch that the index gave. */
static inline const WpSegment *wp_segment_of(const WpBatch *batch)
{
    return (const WpSegment *)((const char *)batch - offsetof(WpSegment, batch));
}

static inline uint32_t wp_gram_hash(uint32_t up_to_three_bytes)
{
    return up_to_three_bytes * 0x9e3779b1U >> 20;
}

static inline WpPostings wp_segment_postings(const WpSegment *segment, uint32_t first_term, uint32_t id)
{
    if (id == WP_ABSENT) return (WpPostings){0};
    const WpRange range = wp_packed_range(segment->posting_starts, first_term + id);
    return (WpPostings){.rows = segment->postings + range.first, .count = range.end - range.first};
}

/* The numbers from 0 up. */
extern uint16_t wp_all_rows[WP_SEGMENT_ROWS_MAX];

/* A key that every row has is stored with no postings. */
static inline WpPostings wp_segment_key_postings(const WpSegment *segment, uint32_t key)
{
    const WpPostings stored = wp_segment_postings(segment, 0, key);
    return stored.count || key == WP_ABSENT ? stored : (WpPostings){wp_all_rows, segment->batch.rows};
}

static inline WpPostings wp_segment_key_rows(const WpSegment *segment, WpSpan key)
{
    return wp_segment_key_postings(segment, wp_dictionary_find(&segment->batch.keys, key));
}

/* The rows with exactly this pair. */
static inline WpPostings wp_segment_pair_rows(const WpSegment *segment, WpSpan pair)
{
    return wp_segment_postings(segment, segment->batch.keys.count, wp_batch_find_pair(&segment->batch, pair));
}

/* The other rows that `tag=` finds for it. */
static inline WpPostings wp_segment_item_rows(const WpSegment *segment, WpSpan pair)
{
    return wp_segment_postings(segment, segment->batch.keys.count + segment->batch.pair_count,
                               wp_dictionary_find(&segment->items, pair));
}

/* The number of the first term that is a category. */
static inline uint32_t wp_segment_tag_terms(const WpSegment *segment)
{
    return segment->batch.keys.count + segment->batch.pair_count + segment->items.count;
}

static inline WpPostings wp_segment_category_rows(const WpSegment *segment, WpCategory category)
{
    return wp_segment_postings(segment, wp_segment_tag_terms(segment),
                               category < segment->category_terms ? category : WP_ABSENT);
}

static inline WpTreeNode wp_segment_root(const WpSegment *segment)
{
    return (WpTreeNode){.level = segment->levels - 1, .index = 0};
}

static inline const WpBox *wp_tree_node_bounds(const WpSegment *segment, WpTreeNode node)
{
    return &segment->bounds[segment->level_starts[node.level] + node.index];
}

/* A box that holds the row's point and its shape, and may be a little larger. */
static inline __attribute__((always_inline)) WpBox wp_segment_row_box(const WpSegment *segment, uint32_t row)
{
    typedef uint32_t Edges __attribute__((vector_size(sizeof(WpBox))));
    const WpPoint point = segment->batch.points[row];
    if (!segment->has_shapes) return wp_box_of_point(point);
    const uint32_t reach = wp_load_u32(&segment->reaches[row]);
    const Edges codes = (Edges){reach, reach, reach, reach} >> (Edges){0, 8, 16, 24} & 255,
                has_one = (Edges)(codes > 7), steps = ((codes & 7) | (has_one & 8)) << ((codes >> 3) + has_one);
    /* With the west and the south negated, all four edges move upwards, as far as the edge of the world. */
    const Edges negated = {UINT32_MAX, UINT32_MAX, 0, 0},
                from = ((Edges){point.lon_e7, point.lat_e7, point.lon_e7, point.lat_e7} ^ negated) - negated,
                room = (Edges){WP_LON_MAX_E7, WP_LAT_MAX_E7, WP_LON_MAX_E7, WP_LAT_MAX_E7} - from,
                fits = (Edges)(steps < room), edges = ((from + ((steps & fits) | (room & ~fits))) ^ negated) - negated;
    WpBox box;
    memcpy(&box, &edges, sizeof box);
    return box;
}

static inline uint32_t wp_tree_node_first_row(WpTreeNode node)
{
    return (uint32_t)((uint64_t)node.index << (WP_LEAF_BITS + WP_FANOUT_BITS * node.level));
}

static inline uint32_t wp_tree_node_end_row(const WpSegment *segment, WpTreeNode node)
{
    return MIN((uint64_t)(node.index + 1) << (WP_LEAF_BITS + WP_FANOUT_BITS * node.level), segment->batch.rows);
}

static inline WpTreeNode wp_tree_node_first_child(WpTreeNode node)
{
    return (WpTreeNode){.level = node.level - 1, .index = node.index << WP_FANOUT_BITS};
}

/* One past the index of the last child. */
static inline uint32_t wp_tree_node_children_end(const WpSegment *segment, WpTreeNode node)
{
    return MIN((node.index + 1) << WP_FANOUT_BITS,
               segment->level_starts[node.level] - segment->level_starts[node.level - 1]);
}

static inline size_t wp_segment_gram_words(uint32_t rows)
{
    return ((rows - 1) / (64 * WP_BLOCK_ROWS) + 1) * (size_t)WP_GRAM_HASHES;
}
