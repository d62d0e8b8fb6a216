/* A stored segment: its sizes, then each array of the WpSegment, with its numbers in as few bits as they need. */
#pragma once
#include "index/segment.h"

/* The sizes of a stored dictionary's arrays. */
typedef struct {
    uint32_t count, slot_count, seed, text_size;
} WpDictionarySizes;

enum { WP_SEGMENT_ARRAYS = 29, WP_SEGMENT_ALIGNMENT = 64 };

/* The counts from which the sizes of a segment's arrays follow. */
typedef struct {
    int64_t first_id;
    uint32_t rows, tag_count, search_size, posting_count, common_count, name_key;
    uint32_t shape_words, categories_size, category_terms;
    uint32_t row_keys_size, pair_count, pair_slot_count, value_shift;
    WpDictionarySizes keys, values, items;
    uint8_t bits[WP_SEGMENT_ARRAYS]; /* for those that are packed */
} WpSegmentSizes;

/* One array of a segment. */
typedef struct {
    const void **start; /* a member of the WpSegment */
    WpPacked *packed;   /* the same member if it is packed, and otherwise NULL */
    size_t count, size; /* of its items, and of all its bytes */
} WpSegmentArray;

/* All of a segment's arrays. */
typedef struct {
    WpSegmentArray of[WP_SEGMENT_ARRAYS];
} WpSegmentArrays;

/* In the file's order. The segment is laid out. */
WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentSizes *sizes);

/* Whether every query can trust the arrays: none then reads out of bounds, loops for ever or writes broken text. It
 * cannot tell whether the places are the part's. Each array of offsets must be known to end at its array's size. */
bool wp_segment_is_sound(const WpSegment *segment);

/* Fills in `levels` and `level_starts` from the row count. */
void wp_segment_lay_out(WpSegment *segment);

/* The file's size must be a multiple of the alignment, and is one again afterwards. */
WP_MUST_USE bool wp_segment_write(const WpSegment *segment, WpCheckedWriter *file, GError **error);

/* A segment that points into these aligned bytes, for the caller to free. NULL if they are not a sound one, which
 * is taken for granted of trusted bytes. */
WpSegment *wp_segment_open(WpSpan bytes, bool is_trusted);
