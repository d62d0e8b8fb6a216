/* The local index of one layer of a version: a tree over its parts and their segments, and a directory. It is a cache.
 * A segment is verified at its first use, and its part is rebuilt from the store if it is missing or damaged. Any
 * thread may call. */
#pragma once
#include "index/directory.h"
#include "index/segment.h"
#include "model/manifest.h"
#include "storage/store.h"

typedef struct WpIndex WpIndex;

/* A node of the tree above the segments' own. It lives as long as the index. */
typedef struct WpIndexNode {
    WpSphereBox bounds;      /* around the points and the shapes */
    WpSegmentId first, last; /* every segment beneath has an id in this range; they are equal only for a segment */
    uint64_t rows;
    /* Private. Those of a part's node and of a segment's are set once it is opened. */
    uint32_t child_count;
    _Atomic(struct WpIndexNode *) children;
    _Atomic(WpSegment *) segment;
    WpBox child_boxes[WP_BOX_BATCH]; /* side by side, to be bounded at once */
} WpIndexNode;

/* Reads nothing yet. It borrows the layer and the store. */
WpIndex *wp_index_new(const char *root, const WpLayerInfo *layer, WpStore *store);
void wp_index_free(WpIndex *index);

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

/* Visits every segment, or with no visitor only loads it. On one thread, it goes in stored order. */
typedef bool (*WpSegmentVisitor)(void *context, const WpSegment *segment, unsigned thread, GError **error);
WP_MUST_USE bool wp_index_visit(WpIndex *index, unsigned threads, WpSegmentVisitor visit, void *context,
                                const WpDeadline *deadline, GError **error);

/* Lists every segment, in stored order. */
typedef WP_VECTOR(const WpSegment *) WpSegments;
WP_MUST_USE bool wp_index_segments(WpIndex *index, WpSegments *segments, const WpDeadline *deadline, GError **error);

/* Gives the directory, or NULL while there is no sound one. A query then has to look in every segment. */
WP_MUST_USE bool wp_index_directory(WpIndex *index, WpCheckedFile **directory, const WpDeadline *deadline,
                                    GError **error);

/* Builds the files that are missing, or that a query has found damaged, and adds the bytes of all to *size. */
WP_MUST_USE bool wp_index_complete(WpIndex *index, unsigned threads, uint64_t *size, const WpDeadline *deadline,
                                   GError **error);

/* Says that this process has just written the parts' files, so they need no verifying, and has gathered their terms on
 * the way. It borrows those, and comes before any other call. */
void wp_index_mark_fresh(WpIndex *index, WpDirectoryTerms *terms);

/* Whether a query has met something that wp_index_complete must mend. */
bool wp_index_is_damaged(const WpIndex *index);

/* {"focus", "tags": [{"key", "value", "count"}]}, the commonest tag first, counted as `tag=` counts. It is kept on disk
 * beside the segments. */
WP_MUST_USE json_t *wp_index_summary(WpIndex *index, const WpDeadline *deadline, GError **error);

/* [west, south, east, north] around nearly all of so many rows, or null. West beyond east crosses the antimeridian. */
json_t *wp_segments_focus(const WpSegments *segments, uint64_t rows);
