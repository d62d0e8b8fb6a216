/* The lexicon is one file for a whole version. It holds each distinct name and street once, with a use for each segment
 * that has it, and sorted terms that lead to the names. So a search weighs a name once however often it occurs, and
 * opens only the segments in which it could make a good answer.
 *
 * The names come first, then each term's list of names, the terms' heads, the terms, their text and the footer. A head
 * is a term's first eight bytes, as a number that sorts as they do. */
#pragma once
#include "geo/circle.h"
#include "index/segment.h"
#include "search/context.h"

/* The terms of a name are its words, and the whole of it run together after this mark. In a script without spaces, a
 * term begins at each character. */
#define WP_WHOLE_NAME '='

/* A name's offset in the file, divided by its alignment. */
typedef uint32_t WpNameId;
enum { WP_NAME_ALIGNMENT = 8 };

/* It is followed by its pair, by padding, and by its uses. The first four members sum those up. */
typedef struct {
    WpContext context;
    uint8_t notability, layers; /* the latter has a bit for each WpLayer */
    uint16_t is_town;
    uint32_t pair_size;
    uint32_t use_count, top_count; /* the last so many uses are in no group */
} WpName;

/* The rows of one segment that have a name, or a group of such uses in one layer. None of the rows does better than
 * this says. With groups, a search passes over all that is far away at once. */
typedef struct {
    WpCircle circle; /* around the rows */
    WpContext context;
    union {
        WpSegmentId segment;
        uint32_t first_member; /* of a group, among the name's uses; its members come before it */
    };
    uint8_t layer : 2, is_town : 1;
    uint8_t member_count; /* 0 unless it is a group */
    uint8_t notability;   /* in steps of WP_NOTABILITY_STEP */
    uint8_t renown;       /* how often a shop's renown is doubled, in steps of WP_RENOWN_STEP */
} WpNameUse;

#define WP_NOTABILITY_STEP 0.0125F
#define WP_RENOWN_STEP 0.0625F

/* Where a term's text and its names begin. They end where the next term's begin, and a spare one follows the last. */
typedef struct {
    uint64_t text, names;
} WpTerm;

/* The offsets of the arrays. */
typedef struct {
    uint64_t name_ids, heads, terms, text, term_count;
} WpLexiconFooter;

static inline size_t wp_name_uses_offset(size_t pair_size)
{
    return sizeof(WpName) + (pair_size + WP_NAME_ALIGNMENT - 1) / WP_NAME_ALIGNMENT * WP_NAME_ALIGNMENT;
}
