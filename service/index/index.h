/* The local index of one layer of a version: a tree over its parts and their segments, and a directory. It is a cache.
 * A segment is verified at its first use, and its part is rebuilt from the store if it is missing or damaged. Any
 * thread may call.
 *
 * The index of a layer with changes lies over the version's own. Its tree has one more branch for each tier of changed
 * rows, so a query walks all of them at once, and has only to pass over the rows that are gone. */
#pragma once
#include "index/directory.h"
#include "index/gone.h"
#include "index/segment.h"
#include "model/manifest.h"
#include "storage/store.h"

typedef struct WpIndex WpIndex;

/* A node of the tree above the segments' own. It lives as long as the index. */
typedef struct WpIndexNode {
    WpSphereBox bounds;      /* around the points and the shapes */
    WpSegmentId first, last; /* every segment beneath has an id in this range; they are equal only for a segment */
    uint64_t rows;           /* with those that are gone */

    /* Private. Those of a part's node and of a segment's are set once it is opened. */
    uint32_t child_count;
    _Atomic(struct WpIndexNode *) children;
    _Atomic(WpSegment *) segment;
    WpBox child_boxes[WP_BOX_BATCH]; /* side by side, to be bounded at once */
} WpIndexNode;

/* Reads nothing yet. It borrows the layer and the store. */
WpIndex *wp_index_new(const char *root, const WpLayerInfo *layer, WpStore *store);
void wp_index_free(WpIndex *index);

/* Segments in memory whose rows are in stored order, and a tree over them. Their ids are those of a part that would
 * follow the layer's own parts and the earlier tiers. */
typedef struct {
    uint32_t count;
    WpIndexNode *nodes, *top; /* the segments' come first; both are NULL if there are none */
} WpSegmentTree;

/* It borrows the segments, and `nodes` is for the caller to free. */
WpSegmentTree wp_segment_tree_of(WpSegment *const *segments, uint32_t count);

enum { WP_TIERS_MAX = WP_BOX_BATCH - 1 };

/* How a layer differs from that of its version. */
typedef struct {
    unsigned tier_count;
    WpSegmentTree tiers[WP_TIERS_MAX];
    WpGone gone;
    _Atomic WpPoint middle; /* once wp_index_middle has found it */
} WpLayerChanges;

/* It borrows all three. `layer` describes the layer with the changes. */
WP_MUST_USE WpIndex *wp_index_new_over(WpIndex *base, const WpLayerInfo *layer, const WpLayerChanges *changes,
                                       const WpDeadline *deadline, GError **error);

/* The version's own index, which may be this one. */
WpIndex *wp_index_base(WpIndex *index);

/* NULL for the version's own index. */
const WpLayerChanges *wp_index_changes(const WpIndex *index);

/* The id that the first segment of a tier has. The directory knows only those before tier 0. */
WpSegmentId wp_index_tier_start(const WpIndex *index, unsigned tier);

const WpGoneRows *wp_index_gone(const WpIndex *index, WpSegmentId segment);

/* The rows beneath a node, less those that are gone. */
uint64_t wp_index_node_rows(const WpIndex *index, const WpIndexNode *node);

const WpLayerInfo *wp_index_layer(const WpIndex *index);
const char *wp_index_folder(const WpIndex *index);

/* NULL for an empty layer. */
const WpIndexNode *wp_index_root(const WpIndex *index);

static inline bool wp_index_node_is_segment(const WpIndexNode *node)
{
    return node->first == node->last;
}

/* The `child_count` children of a node that is no segment, in stored order. */
WP_MUST_USE const WpIndexNode *wp_index_children(WpIndex *index, const WpIndexNode *node, const WpDeadline *deadline,
                                                 GError **error);

/* The segment of a node that is one. It lives as long as the index. */
WP_MUST_USE const WpSegment *wp_index_segment(WpIndex *index, const WpIndexNode *node, const WpDeadline *deadline,
                                              GError **error);

/* The node of the segment with this id. If its part has fewer segments, it is that of the last. */
WP_MUST_USE const WpIndexNode *wp_index_segment_node(WpIndex *index, WpSegmentId id, const WpDeadline *deadline,
                                                     GError **error);

/* Visits every segment of the version's own index, or with no visitor only loads it. On one thread, it goes in stored
 * order. */
typedef bool (*WpSegmentVisitor)(void *context, const WpSegment *segment, unsigned thread, GError **error);
WP_MUST_USE bool wp_index_visit(WpIndex *index, unsigned threads, WpSegmentVisitor visit, void *context,
                                const WpDeadline *deadline, GError **error);

/* Lists those segments, in stored order. */
typedef WP_VECTOR(const WpSegment *) WpSegments;
WP_MUST_USE bool wp_index_segments(WpIndex *index, WpSegments *segments, const WpDeadline *deadline, GError **error);

/* A segment that changes have brought, or have taken rows from. */
typedef struct {
    const WpSegment *segment;
    const WpGoneRows *gone;
    bool is_new;
} WpChangedSegment;

typedef WP_VECTOR(WpChangedSegment) WpChangedSegments;
WP_MUST_USE bool wp_index_changed_segments(WpIndex *index, WpChangedSegments *segments, const WpDeadline *deadline,
                                           GError **error);

/* What one of its posting lists adds to a count over the version's own segments. */
static inline int64_t wp_changed_segment_gain(const WpChangedSegment *changed, WpPostings list)
{
    return (int64_t)(changed->is_new ? list.count : 0) - wp_gone_among(changed->gone, list);
}

/* Gives the directory, or NULL while there is no sound one. A query then has to look in every segment. */
WP_MUST_USE bool wp_index_directory(WpIndex *index, WpCheckedFile **directory, const WpDeadline *deadline,
                                    GError **error);

/* Builds the files that are missing, or that a query has found damaged, and adds the bytes of all to *size. */
WP_MUST_USE bool wp_index_complete(WpIndex *index, unsigned threads, uint64_t *size, const WpDeadline *deadline,
                                   GError **error);

/* Says that this process has just written the parts' files, so they need no verifying, and has gathered their terms on
 * the way. It borrows those, and comes before any other call. */
void wp_index_mark_fresh(WpIndex *index, WpDirectoryTerms *terms);

/* Whether a query has met something that wp_index_complete must rebuild. */
bool wp_index_is_damaged(const WpIndex *index);

/* {"focus", "tags": [{"key", "value", "count"}]}, the commonest tag first, counted as `tag=` counts. That of the
 * version is kept on disk beside the segments. */
WP_MUST_USE json_t *wp_index_summary(WpIndex *index, const WpDeadline *deadline, GError **error);

/* [west, south, east, north] around nearly all of the rows, or null. West beyond east crosses the antimeridian. */
WP_MUST_USE json_t *wp_index_focus(WpIndex *index, const WpDeadline *deadline, GError **error);
