/* The reader for OpenStreetMap extracts. */
#pragma once
#include "ingest/osm/changes.h"

/* Reads a PBF's places, of each object the newest version. The changes are finished ones, or NULL. */
WP_MUST_USE bool wp_read_osm(WpReadContext *input, const WpSource *pbf, WpOsmChanges *changes, GError **error);
