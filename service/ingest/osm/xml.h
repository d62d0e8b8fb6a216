/* The reader for OSM XML, as the API, Overpass and JOSM write it. */
#pragma once
#include "ingest/read_context.h"
#include "ingest/text.h"

/* `head` is what has been read of the text, and is used up. */
WP_MUST_USE bool wp_read_osm_xml(const WpReadContext *input, WpSourceText *text, WpBytes *head, GError **error);
