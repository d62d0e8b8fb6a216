/* A segment's index of words. A term leads to the distinct pairs whose value has it, and the tags' own postings lead
 * from those to the rows. So a name that many rows share is indexed, and weighed, only once.
 *
 * The terms of a name or a street are its words, and the whole of it run together after WP_WHOLE_NAME. In a script
 * without spaces, a term begins at each character. */
#pragma once
#include "base/deadline.h"
#include "model/batch.h"

#define WP_WHOLE_NAME '='

/* Sorted terms, each with the rising numbers of its pairs. It is a read-only view. */
typedef struct {
    uint32_t count;
    const char *text;
    const uint32_t *starts;      /* count + 1 offsets into `text` */
    const uint32_t *pair_starts; /* count + 1 offsets into `pairs` */
    const uint32_t *pairs;
} WpTextIndex;

/* The memory behind a new index. It starts as {0}. */
typedef struct {
    WpBytes text;
    WpU32Vector starts, pair_starts, pairs;
} WpTextIndexBuilder;

WpTextIndex wp_text_index_build(WpTextIndexBuilder *builder, const WpBatch *batch);
void wp_text_index_builder_clear(WpTextIndexBuilder *builder);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpTextIndexBuilder, wp_text_index_builder_clear)

/* The terms from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} WpTermRange;

typedef WP_VECTOR(WpTermRange) WpTermRanges;

/* The terms that are or begin with the word, or with `whole` the names. The one that is the word comes first. */
WpTermRange wp_terms_find(const WpTextIndex *index, WpSpan word, bool whole, bool begun);

/* Appends the terms, or the names, that are within the allowed slips of the word. It never reads on in a start that is
 * too far off, so it visits a small share of the terms. */
void wp_terms_find_similar(const WpTextIndex *index, WpSpan word, bool whole, WpTermRanges *found, WpWorkMeter *meter);

static inline uint32_t wp_terms_pair_count(const WpTextIndex *index, WpTermRange terms)
{
    return index->pair_starts[terms.end] - index->pair_starts[terms.first];
}
