/* The reader for OpenStreetMap extracts. */
#pragma once
#include "ingest/osm/changes.h"
#include "ingest/osm/links.h"

/* Reads a PBF's places, of each object the newest version. The changes are finished ones, or NULL. */
WP_MUST_USE bool wp_read_osm(WpReadContext *input, const WpSource *pbf, WpOsmChanges *changes, WpLookupTables *tables,
                             GError **error);
