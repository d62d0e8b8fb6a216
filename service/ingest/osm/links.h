/* Links lead from a part to the ways and the relations that must be made again when it changes. Most nodes need none,
 * since the index finds the shapes that have a corner at their position. */
#pragma once

#include "codec/pbf/file.h"
#include "ingest/osm/reader.h"

/* A way or a relation that fits the rule, with the nodes that it was made from. */
typedef struct {
    WpKind kind;
    const WpShapeRecord *record;
    const WpPlaceView *row; /* NULL if no layer has it */
    const int64_t *nodes;
    const WpPoint *points;
    size_t node_count;
} WpLinkedObject;

/* These append its links. An object with all its nodes beyond one side of `bbox` gets none to those. */
void wp_links_add_nodes(WpLinks *links, const WpLinkedObject *object, const WpExtent *bbox);
void wp_links_add_members(WpLinks *links, const WpLinkedObject *object);
/* Whether a node's move could bring an object without links into `bbox`. `from` is where the node last was. */
bool wp_move_may_enter_bbox(const WpExtent *bbox, WpPoint from, WpPoint to);

/* What a reading of kept extracts gathers, so that later diffs need not read them again. */
typedef struct WpLookupTables {
    WpBlockRanges blocks;
    WpSorter *links[WP_KIND_RELATION]; /* by the kind and the id of their parts */
    WpSorter *members;                 /* see members.h */
} WpLookupTables;

WpLookupTables wp_lookup_tables_new(const WpReadContext *input);
void wp_lookup_tables_clear(WpLookupTables *tables);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpLookupTables, wp_lookup_tables_clear)
WP_MUST_USE bool wp_lookup_tables_add_links(WpLookupTables *tables, unsigned thread, const WpLinks *links,
                                            GError **error);
/* Appends a block to a temporary source, and lists it. The range need not have its offset, size and sum. */
WP_MUST_USE bool wp_lookup_tables_write_block(WpLookupTables *tables, WpBlockRange range, WpSpan block, WpSource *file,
                                              GError **error);
/* Writes the links to a temporary source, in blocks that it lists. */
WP_MUST_USE bool wp_lookup_tables_write_links(WpLookupTables *tables, WpSource *file, const WpDeadline *deadline,
                                              GError **error);
/* Appends the links of one such block. */
WP_MUST_USE bool wp_links_unpack(WpSpan block, WpLinks *links, GError **error);
