/* A layer's directory says which segments may have a key, a tag, a category or an id. So a query for something rare
 * passes over the others without opening them.
 *
 * The high bits of a term's 32-bit hash choose a range of a packed array. Each number there has the rest of a hash
 * above a segment's id, and they rise. A table of where the ranges begin follows, and then a footer with the widths. */
#pragma once
#include "base/sort/sorter.h"
#include "index/cached_file.h"
#include "index/segment.h"

/* The hashes of the terms. A text is a key, or a pair. */
uint32_t wp_text_term(WpSpan text);
uint32_t wp_category_term(WpCategory category);
uint32_t wp_id_term(int64_t id);

/* The terms of a layer's segments, while they are gathered. */
typedef struct WpDirectoryTerms WpDirectoryTerms;

WpDirectoryTerms *wp_directory_terms_new(uint64_t rows, WpBuildLimits limits);
void wp_directory_terms_free(WpDirectoryTerms *terms);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpDirectoryTerms, wp_directory_terms_free)

/* Segments may come in any order. */
WP_MUST_USE bool wp_directory_add(WpDirectoryTerms *terms, unsigned thread, const WpSegment *segment, GError **error);

WP_MUST_USE bool wp_directory_write(WpDirectoryTerms *terms, WpCheckedWriter *file, unsigned threads,
                                    const WpDeadline *deadline, GError **error);

/* The segments that have a term, or another with the same hash. Their ids rise. */
typedef struct {
    WpPacked numbers;
    size_t first, count;
    unsigned part_bits, segment_bits; /* a number has only as many of each as the layer needs */
} WpSegmentList;

static inline WpSegmentId wp_segment_list_at(WpSegmentList list, size_t index)
{
    const uint64_t number = wp_packed_at(list.numbers, list.first + index);
    return (number >> list.segment_bits) % (1U << list.part_bits) << WP_SEGMENT_BITS |
           number % (1U << list.segment_bits);
}

/* False if the file is damaged. */
WP_MUST_USE bool wp_directory_find(WpCheckedFile *file, uint32_t term, WpSegmentList *list);

/* Whether the list has a segment from `first` to `last`. */
bool wp_segment_list_meets(WpSegmentList list, WpSegmentId first, WpSegmentId last);
