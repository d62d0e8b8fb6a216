/* One row group's index: its batch, a tree over its rows, postings for its tags, and a sketch of its names. */
#pragma once
#include "base/checked_file.h"
#include "geo/sphere.h"
#include "model/batch.h"

/* The tree is implicit. A node of level L covers 16 · 8^L rows in a row, so its count needs no storing. */
enum { WP_LEAF_BITS = 4, WP_FANOUT_BITS = 3, WP_LEVELS_MAX = 5, WP_SEGMENT_ROWS_MAX = 16384 };

/* For each block of rows and each hash of up to three bytes, a bit says whether the block's names hold such bytes. */
enum { WP_BLOCK_ROWS = 128, WP_GRAM_HASHES = 4096 };

enum { WP_COMMON_PAIRS = 256 };

/* Names a segment within its layer: the part's number, and in the low bits the segment's within the part. So ids rise
 * in stored order. */
typedef uint32_t WpSegmentId;
enum { WP_SEGMENT_BITS = 12, WP_PART_SEGMENTS_MAX = 1 << WP_SEGMENT_BITS };

/* The index of one row group. All its arrays lie in its part's mapped file. */
typedef struct {
    WpSegmentId id;
    WpBatch batch;
    const WpBox *bounds;    /* padded, so that any node's children can be read as a whole batch */
    const WpBox *row_boxes; /* around each row's point and shape, if any has a shape; a query then reads few shapes */
    WpDictionary items;     /* pairs made of a key and one item of its ; list */
    /* The rising rows of each term: the keys, then the pairs, the items and the categories. */
    const uint32_t *posting_starts;
    const uint16_t *postings;
    const uint64_t *grams; /* for each 64 blocks, a word for each hash */
    const uint32_t *common_pairs;
    uint32_t common_count;
    uint32_t category_terms; /* one more than the highest category of any row */
    bool has_shapes;
    unsigned levels;
    uint32_t level_starts[WP_LEVELS_MAX + 1]; /* into `bounds` */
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

/* Builds the segment of a batch, appends it to the file, and gives the box around its rows. */
WP_MUST_USE bool wp_segment_build(const WpBatch *batch, WpCheckedWriter *file, WpBox *box, GError **error);

static inline uint32_t wp_gram_hash(uint32_t up_to_three_bytes)
{
    return up_to_three_bytes * 0x9e3779b1U >> 20;
}

static inline WpPostings wp_segment_postings(const WpSegment *segment, uint32_t first_term, uint32_t id)
{
    if (id == WP_ABSENT) return (WpPostings){0};
    const uint32_t *start = &segment->posting_starts[first_term + id];
    return (WpPostings){.rows = segment->postings + start[0], .count = start[1] - start[0]};
}

static inline WpPostings wp_segment_key_rows(const WpSegment *segment, WpSpan key)
{
    return wp_segment_postings(segment, 0, wp_dictionary_find(&segment->batch.keys, key));
}

/* The rows with exactly this pair. */
static inline WpPostings wp_segment_pair_rows(const WpSegment *segment, WpSpan pair)
{
    return wp_segment_postings(segment, segment->batch.keys.count, wp_dictionary_find(&segment->batch.pairs, pair));
}

/* The other rows that `tag=` finds for it. */
static inline WpPostings wp_segment_item_rows(const WpSegment *segment, WpSpan pair)
{
    return wp_segment_postings(segment, segment->batch.keys.count + segment->batch.pairs.count,
                               wp_dictionary_find(&segment->items, pair));
}

/* The number of the first term that is a category. */
static inline uint32_t wp_segment_tag_terms(const WpSegment *segment)
{
    return segment->batch.keys.count + segment->batch.pairs.count + segment->items.count;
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

static inline WpBox wp_segment_row_box(const WpSegment *segment, uint32_t row)
{
    return segment->has_shapes ? segment->row_boxes[row] : wp_box_of_point(segment->batch.points[row]);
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
