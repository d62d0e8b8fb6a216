/* A segment's file: a header, then each array of the WpSegment as it lies in memory. */
#pragma once
#include "index/segment.h"

/* The sizes of a stored dictionary's arrays. */
typedef struct {
    uint32_t count, slot_count, seed, text_size;
} WpDictionarySizes;

/* The counts from which the sizes of a segment's arrays follow. */
typedef struct {
    uint32_t rows, tag_count, search_size, posting_count, common_count, name_key;
    uint32_t shape_words, category_count, category_terms;
    uint32_t word_count, word_text_size, word_pair_count;
    uint32_t row_keys_size, unused;
    WpDictionarySizes keys, pairs, items;
} WpSegmentSizes;

/* The first bytes of a segment's file. */
typedef struct {
    char magic[8];
    uint64_t file_size;
    uint32_t part_crc32, body_crc32;
    WpSegmentSizes sizes;
    uint32_t categories_checksum, header_crc32;
} WpSegmentHeader;

/* One array of a segment, and its size in bytes. */
typedef struct {
    const void **start; /* a member of the WpSegment */
    size_t size;
} WpSegmentArray;

enum { WP_SEGMENT_ARRAYS = 33 };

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

WP_MUST_USE bool wp_segment_save(const WpSegment *segment, uint32_t part_crc32, const char *path, GError **error);

/* The file's size if its header is sound and is this part's, else 0. Reads nothing more. */
uint64_t wp_segment_probe(const char *path, const WpPartInfo *part);

/* Checks every byte. NULL if they are not this part's whole segment. */
WpSegment *wp_segment_open(GBytes *file, const WpPartInfo *part);
void wp_segment_free(WpSegment *segment);
