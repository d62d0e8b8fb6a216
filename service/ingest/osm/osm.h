#pragma once
#include "ingest/read.h"

/* Reads a PBF's places, of each object the newest version. */
WP_MUST_USE bool wp_read_osm(const WpReading *reading, GError **error);
