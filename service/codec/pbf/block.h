/* One thread's decoder of data blocks. It holds the block that it loaded last. */
#pragma once
#include "codec/pbf/file.h"
#include "codec/pbf/objects.h"
#include "geo/box.h"

typedef struct WpPbfBlock WpPbfBlock;

/* It borrows the file. */
WpPbfBlock *wp_pbf_block_new(WpPbfFile *file, WpKeyClassifier *classify_key);
void wp_pbf_block_free(WpPbfBlock *block);

/* Loads a blob and returns its nodes. Versions cost several times as much to read. */
WP_MUST_USE const WpPbfObjects *wp_pbf_block_load(WpPbfBlock *block, size_t blob, bool with_versions, GError **error);

/* False outside the globe. */
bool wp_pbf_block_point(const WpPbfBlock *block, int64_t lon, int64_t lat, WpPoint *point);

/* Appends packed tags (see place.h), and counts the texts that had to be repaired. */
WP_MUST_USE bool wp_pbf_block_tags(WpPbfBlock *block, const WpPbfTag *tags, size_t count, WpBytes *out,
                                   uint64_t *repaired, GError **error);

/* Adds the loaded blob's offset to the error, and returns false. */
bool wp_pbf_fail_in_blob(const WpPbfBlock *block, GError **error);
