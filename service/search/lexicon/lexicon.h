/* Reads a version's lexicon. Where that is damaged, it gives nothing and marks the file, so the caller must look at the
 * mark before it trusts what it found. */
#pragma once
#include "index/cached_file.h"
#include "index/index.h"

#include "index/overlay.h"
#include "search/lexicon/clusters.h"
#include "search/lexicon/format.h"

/* An open lexicon. */
typedef struct WpLexicon {
    const struct WpLexicon *next; /* that of a tier, or of another dataset, which is searched with it, or NULL */
    WpCheckedFile *file;
    WpIndex *const *indexes;
    const WpDeadline *deadline; /* of the search that opened it */
    bool has_changes;           /* so that some of its entries may be gone */
    bool is_tier;
    WpLexiconFooter at;
} WpLexicon;

/* Names the file of the version that has these indexes, and reads nothing yet. */
void wp_lexicon_file_init(WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END]);

/* Builds the file first, if it is missing or damaged. */
WP_MUST_USE bool wp_lexicon_open(WpLexicon *lexicon, WpCachedFile *cached, WpIndex *const indexes[WP_LAYER_END],
                                 const WpDeadline *deadline, GError **error);

/* The same for the lexicon of a tier, which lies in memory. The indexes are those with the changes. */
WP_MUST_USE bool wp_lexicon_open_tier(WpLexicon *lexicon, WpTier *tier, WpIndex *const indexes[WP_LAYER_END],
                                      const WpDeadline *deadline, GError **error);

/* These two give NULL for damage. */
static inline const WpEntry *wp_lexicon_entry(const WpLexicon *lexicon, WpEntryId id)
{
    return WP_CHECKED_ARRAY(lexicon->file, WpEntry, (uint64_t)id * sizeof(WpEntry), 1);
}

static inline const WpEntryNode *wp_lexicon_node(const WpLexicon *lexicon, unsigned level, uint32_t index)
{
    return WP_CHECKED_ARRAY(lexicon->file, WpEntryNode,
                            lexicon->at.levels[level] + (uint64_t)index * sizeof(WpEntryNode), 1);
}

/* What an entry stands for. */
typedef struct {
    const WpBatch *batch;
    WpLayer layer;
    uint32_t first;         /* the row whose names the entry has */
    uint32_t pair;          /* that a cluster shares, or WP_ABSENT */
    WpPostings others;      /* the segment's rows with that pair, of which some may be in other clusters */
    const WpGoneRows *gone; /* of that segment */
    WpIndex *index;
    const WpRowRefs *joined; /* if it is set, it stands for `others` and `gone` */
} WpEntryRows;

/* The entry may be one of a later lexicon. */
WP_MUST_USE bool wp_lexicon_rows(const WpLexicon *lexicon, const WpEntry *entry, WpEntryRows *rows,
                                 const WpDeadline *deadline, GError **error);

/* Whether changes have taken every row that an entry of this very lexicon stands for. It is false if that cannot be
 * told by the deadline. */
bool wp_lexicon_entry_is_gone(const WpLexicon *lexicon, const WpEntry *entry);

/* Whether a row with the cluster's pair, in the cluster's own segment, belongs to it. The ways of a street agree in all
 * their names. */
static inline bool wp_entry_has_row(const WpEntry *entry, const WpBatch *batch, uint32_t row)
{
    return wp_box_contains(wp_entry_box(entry), wp_box_of_point(batch->points[row])) &&
           (entry->class != WP_CLASS_STREET ||
            wp_span_equal(wp_batch_search(batch, row), wp_batch_search(batch, entry->row)));
}

/* Gives the next row of an entry's cluster. *at starts as 0. */
static inline bool wp_entry_next_row(WpBox box, const WpEntryRows *rows, size_t *at, WpRowRef *row)
{
    while (*at < (rows->joined ? rows->joined->count : rows->others.count)) {
        *row = rows->joined ? rows->joined->items[*at] : (WpRowRef){rows->batch, rows->others.rows[*at]};
        ++*at;
        if (wp_box_contains(box, wp_box_of_point(row->batch->points[row->row])) &&
            !wp_row_is_gone(rows->gone, row->row))
            return true;
    }
    return false;
}

/* A loop over the rows of an entry of a street or of addresses. The row in hand is `each.ref`. */
#define WP_FOR_EACH_ROW(each, entry, of)                                                                               \
    for (struct {                                                                                                      \
             WpRowRef ref;                                                                                             \
             WpBox box;                                                                                                \
             size_t at;                                                                                                \
         }(each) = {.box = wp_entry_box(entry)};                                                                       \
         wp_entry_next_row((each).box, of, &(each).at, &(each).ref);)
