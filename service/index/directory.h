/* A layer's directory says which segments may have a key, a tag, a category or an id. So a query for something rare
 * passes over the others without opening them.
 *
 * It is a sorted array of words, each a term's 32-bit hash above a segment's id. A table of where each range of hashes
 * begins follows, and then the number of bits that choose the range. */
#pragma once
#include "base/deadline.h"
#include "base/sort/sorter.h"
#include "index/segment.h"

/* The hashes of the terms. A text is a key, or a pair. */
uint32_t wp_text_term(WpSpan text);
uint32_t wp_category_term(WpCategory category);
uint32_t wp_id_term(int64_t id);

/* Gives the sorter the segment's terms. */
WP_MUST_USE bool wp_directory_add(WpSorter *terms, unsigned thread, const WpSegment *segment, GError **error);
WP_MUST_USE bool wp_directory_write(WpSorter *terms, WpCheckedWriter *file, const WpDeadline *deadline, GError **error);

/* The segments that have a term, or another with the same hash. Their ids rise, and are the words' low halves. */
typedef struct {
    const uint64_t *words;
    size_t count;
} WpSegmentList;

/* False if the file is damaged. */
WP_MUST_USE bool wp_directory_find(WpCheckedFile *file, uint32_t term, WpSegmentList *list);

/* Whether the list has a segment from `first` to `last`. */
bool wp_segment_list_meets(WpSegmentList list, WpSegmentId first, WpSegmentId last);
