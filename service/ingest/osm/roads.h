/* Makes the rows of the roads' layer: ways, the barriers on them, and turn restrictions. docs/format.md describes them.
 */
#pragma once
#include "ingest/osm/reader.h"

/* Whether a way is a road, or a relation a turn restriction. */
bool wp_is_road_or_restriction(WpKind kind, const WpPbfObject *object);

/* Adds a tagged node, if it is on a road and stops somebody. */
WP_MUST_USE bool wp_roads_add_barrier(const WpOsmReader *reader, unsigned thread, const WpPlaceView *node,
                                      GError **error);

/* Appends the id of the node at which a restriction begins, if its position has to be looked up. */
void wp_roads_list_via_node(const WpOsmReader *reader, const WpShapeRecord *restriction, WpI64Vector *ids);

/* One thread's scratch space. It starts with the first three members set. */
typedef struct {
    const WpOsmReader *reader;
    unsigned thread;
    WpImportCounts *counts;
    WP_VECTOR(bool) is_junction; /* for a way that has its own positions */
    WpPaths lines;
    WpU32Vector words;
    WP_VECTOR(WpRoadJunction) junctions;
    WpBytes columns[WP_ROAD_COLUMNS];
} WpRoadMaker;

void wp_road_maker_clear(WpRoadMaker *maker);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpRoadMaker, wp_road_maker_clear)

/* Adds a road or a restriction. `nodes` begins with those that were listed for it. */
WP_MUST_USE bool wp_roads_add(WpRoadMaker *maker, WpKind kind, const WpShapeRecord *object, WpNodeFacts nodes,
                              GError **error);
