/* A way's nodes with their positions, as varints that each add to the one before. docs/format.md has the layout. */
#pragma once

#include "codec/change.h"

/* It borrows its arrays. */
typedef struct {
    int64_t id;
    bool is_missing;
    size_t count;
    const int64_t *nodes;
    const WpPoint *points; /* WP_NOWHERE for a node that is missing */
} WpLocatedWay;

void wp_located_way_add(WpBytes *out, const WpLocatedWay *way);
/* Appends a WpObjectRecord with no tags for each way of the block that has one of the ids, and for each of its nodes.
 * One that is missing counts as deleted. False for damage. */
WP_MUST_USE bool wp_located_ways_read(WpSpan block, const WpI64Vector *sorted_ids, WpBytes *records);
