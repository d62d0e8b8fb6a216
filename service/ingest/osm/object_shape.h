/* Gives a way or a relation its shape and its point, from the positions of its nodes. */
#pragma once
#include "codec/located_way.h"
#include "geo/outline.h"
#include "ingest/osm/reader.h"

/* One thread's scratch space for the object in hand. It starts as {member_ways}. */
typedef struct {
    const WpIdTable *member_ways;
    const WpPoint *next_point;
    WpOutline outline, outer;
    WpPoints path;
    WpPaths rings, lines; /* as they were mapped */
    WpPaths paths;        /* of the shape */
    WpU32Vector words;
    bool incomplete;
    bool has_inner_point; /* it is a way, and its point is inside its outline */
} WpObjectAssembler;

void wp_object_assembler_clear(WpObjectAssembler *assembler);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpObjectAssembler, wp_object_assembler_clear)

/* Appends the ids of the nodes whose positions the object needs. */
void wp_object_list_nodes(WpObjectAssembler *assembler, WpKind kind, const WpShapeRecord *object, WpI64Vector *ids);

typedef WP_VECTOR(WpLocatedWay) WpLocatedWays;
/* Appends a relation's ways, the missing ones too. `points` has the positions of the nodes that were listed for it. */
void wp_object_list_ways(WpObjectAssembler *assembler, const WpShapeRecord *relation, const WpPoint *points,
                         WpLocatedWays *ways);

/* It takes those positions from `next_point` on, and moves that past them. False if none of the object's nodes is in
 * the file. The place's shape lasts until the next call. */
bool wp_object_assemble(WpObjectAssembler *assembler, const WpShapeRecord *object, WpPlaceView *place);
