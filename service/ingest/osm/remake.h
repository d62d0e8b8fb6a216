/* Makes the rows of single OSM objects again, and adds those that differ to the attempt's change, with their links. */
#pragma once

#include "ingest/osm/bounds.h"
#include "ingest/osm/kept_objects.h"

/* The objects to make again. It borrows everything. */
typedef struct {
    const WpReadContext *input;
    WpKeptObjects *objects; /* which have them at hand already, but not their parts */
    WpBounds *bounds;
    const WpI64Vector *ids;               /* for each kind, with no repeats */
    const WpI64Vector *changed_relations; /* sorted: those among them whose members may differ */
} WpRemake;

WP_MUST_USE bool wp_remake_rows(const WpRemake *remake, GError **error);
