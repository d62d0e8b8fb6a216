/* The lexicon is one file for a whole version. It has an entry for each named row, for each stretch of a street, and
 * for each cluster of rows that share a part of their address. The entries are sorted by their class, and then by
 * position. So a tree of boxes lies over their numbers, and over each term's list of them.
 *
 * The entries come first. Then come the tree, each term's list, the terms' heads, the terms, their text and the footer.
 * A head is a term's first eight bytes, as a number that sorts as they do. */
#pragma once
#include "geo/sphere.h"
#include "index/segment.h"

/* The terms of a name are its words, and the whole of it run together after this mark. In a script without spaces, a
 * term begins at each character. */
#define WP_WHOLE_NAME_MARK '='
/* Too many words begin with the same two letters to merge their lists, so those are a term too, after this mark. */
#define WP_PREFIX_MARK '<'

typedef uint32_t WpEntryId;

/* Entries of one class are about equally notable, so a node of the tree bounds their scores closely. */
typedef enum {
    WP_CLASS_AREA, /* a town, a part of one, or a boundary */
    WP_CLASS_LANDMARK,
    WP_CLASS_PLACE,
    WP_CLASS_STREET,
    WP_CLASS_HOUSES, /* rows that share the street of their address, or what stands in for one */
    WP_CLASS_POSTAL, /* rows that share a postcode or a city */
    WP_CLASS_END
} WpEntryClass;

/* A bit for the first letter of each word, and one for the first three. Translations set none. */
typedef uint64_t WpSignature;

#define WP_NOTABILITY_STEP 0.025F
#define WP_RADIUS_STEP 0.0625F

/* A row, or the first of some rows of one segment. */
typedef struct __attribute__((packed, aligned(4))) {
    WpSignature signature;
    WpPoint centre;
    WpSegmentId segment;
    uint16_t row;
    uint8_t reach;        /* from the centre to the edge of all its rows; see wp_entry_box */
    int8_t notability;    /* in steps of WP_NOTABILITY_STEP */
    uint8_t radius_steps; /* how often a shop's near radius is doubled, in steps of WP_RADIUS_STEP */
    uint8_t layer : 2, class : 3, is_minor : 1;
    uint8_t key;          /* the WpKnownKey whose value its rows share, or WP_KEY_OTHER for one row */
    uint8_t fewest_words; /* of any of its names */
} WpEntry;

static inline float wp_entry_notability(const WpEntry *entry)
{
    return (float)entry->notability * WP_NOTABILITY_STEP;
}

/* Undoes wp_reach_encode. */
static inline int64_t wp_entry_reach_e7(unsigned reach)
{
    return reach < 8 ? reach : (int64_t)(8 + reach % 8) << (reach / 8 - 1);
}

static inline WpBox wp_entry_box(const WpEntry *entry)
{
    const WpPoint centre = {CLAMP(entry->centre.lon_e7, -WP_LON_MAX_E7, WP_LON_MAX_E7),
                            CLAMP(entry->centre.lat_e7, -WP_LAT_MAX_E7, WP_LAT_MAX_E7)};
    return wp_box_widened(wp_box_of_point(centre), wp_entry_reach_e7(entry->reach));
}

/* The tree is implicit. A node of level L has eight children, which each cover 32 · 8^L entries in a row. */
enum { WP_ENTRY_LEAF_BITS = 5, WP_ENTRY_FANOUT_BITS = 3, WP_ENTRY_LEVELS_MAX = 9 };

/* For each child, the most that any entry beneath it has. */
typedef struct {
    WpBox boxes[WP_BOX_BATCH];
    int8_t notability[WP_BOX_BATCH];
    uint8_t radius_steps[WP_BOX_BATCH];
    uint8_t classes[WP_BOX_BATCH]; /* a bit for each, so 0 for a child that is not there */
} WpEntryNode;

/* Where a term's text and its entries begin. They end where the next term's begin, and a spare one follows the last.
 * The text is what follows the head. */
typedef struct {
    uint32_t text, entries;
} WpTerm;

/* The offsets of the arrays, and their sizes. */
typedef struct {
    uint64_t levels[WP_ENTRY_LEVELS_MAX], lists, heads, terms, text;
    uint32_t entry_count, level_count, term_count, unused;
} WpLexiconFooter;
