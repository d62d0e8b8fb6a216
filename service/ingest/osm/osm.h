/* The reader for OpenStreetMap extracts. */
#pragma once
#include "ingest/read_context.h"

/* Reads a PBF's places, of each object the newest version. */
WP_MUST_USE bool wp_read_osm(const WpReadContext *input, GError **error);
