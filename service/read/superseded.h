/* Finds the nodes that another version of themselves replaces. Only a file whose ids are out of order needs this. */
#pragma once
#include "formats/pbf/block.h"
#include "read/read.h"

/* Returns, for each blob, a GByteArray with a bit for each node. Of equal versions, one with tags
 * stays, and of those the last in the file. `blocks` has a decoder for each thread. */
WP_MUST_USE GPtrArray *wp_superseded_find(const WpReading *reading, WpPbfBlock **blocks, size_t blob_count,
                                          GError **error);

static inline bool wp_superseded_has(const GByteArray *bits, size_t node)
{
    return node / 8 < bits->len && bits->data[node / 8] >> node % 8 & 1;
}
