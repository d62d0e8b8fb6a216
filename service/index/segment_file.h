/* A segment's file: a header, then each array of the WpSegment as it lies in memory. */
#pragma once
#include "index/segment.h"

typedef struct {
    uint32_t count, slot_count, seed, text_size;
} WpDictionaryShape;

/* The array sizes follow from this. */
typedef struct {
    uint32_t rows, tag_count, search_size, posting_count, common_count, name_key;
    WpDictionaryShape keys, pairs, items;
} WpSegmentShape;

typedef struct {
    char magic[8];
    uint64_t file_size;
    uint32_t part_crc32, body_crc32;
    WpSegmentShape shape;
    uint32_t unused, header_crc32;
} WpSegmentHeader;

typedef struct {
    const void **start; /* a member of the WpSegment */
    size_t size;
} WpSegmentArray;

enum { WP_SEGMENT_ARRAYS = 22 };

typedef struct {
    WpSegmentArray of[WP_SEGMENT_ARRAYS];
} WpSegmentArrays;

/* In the file's order. The segment is laid out. */
WpSegmentArrays wp_segment_arrays(WpSegment *segment, const WpSegmentShape *shape);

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
