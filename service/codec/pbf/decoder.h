/* One thread's decoder of data blocks. It holds the block that it loaded last. */
#pragma once
#include "codec/pbf/file.h"
#include "codec/pbf/objects.h"
#include "geo/box.h"

typedef struct WpPbfDecoder WpPbfDecoder;

/* It borrows the file. */
WpPbfDecoder *wp_pbf_decoder_new(WpPbfFile *file, WpKeyClassifier classifier);
void wp_pbf_decoder_free(WpPbfDecoder *decoder);

/* Loads a blob and returns its nodes. Their versions are read only if they are asked for. */
WP_MUST_USE const WpPbfObjects *wp_pbf_decoder_load(WpPbfDecoder *decoder, size_t blob, bool with_versions,
                                                    GError **error);

/* The same for a block that is unpacked already, and has WP_PBF_SLACK bytes after it. The decoder needs no file for
 * this. */
WP_MUST_USE const WpPbfObjects *wp_pbf_decoder_load_block(WpPbfDecoder *decoder, WpSpan block, bool with_versions,
                                                          GError **error);

/* False outside the globe. */
bool wp_pbf_decoder_point(const WpPbfDecoder *decoder, int64_t lon, int64_t lat, WpPoint *point);

/* Appends packed tags (see place.h), and counts the texts that had to be repaired. */
WP_MUST_USE bool wp_pbf_decoder_tags(WpPbfDecoder *decoder, const WpPbfTag *tags, size_t count, WpBytes *out,
                                     uint64_t *repaired, GError **error);

/* Adds the loaded blob's offset to the error, and returns false. */
bool wp_pbf_fail_in_blob(const WpPbfDecoder *decoder, GError **error);
