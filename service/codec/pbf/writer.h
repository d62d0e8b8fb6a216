/* Writes objects as a PBF, in whatever order they come, so that the one reader of OSM data can take
 * them. */
#pragma once
#include "base/files.h"
#include "codec/pbf/file.h"
#include "codec/pbf/shapes.h"

typedef struct WpPbfWriter WpPbfWriter;

/* It borrows the file. */
WpPbfWriter *wp_pbf_writer_new(WpFd file);
void wp_pbf_writer_free(WpPbfWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpPbfWriter, wp_pbf_writer_free)

/* For a file whose objects are to be looked up by id, and so come in the order of their ids. It makes the blocks small,
 * and appends each to the ranges with this number for the file. */
void wp_pbf_writer_list_blocks(WpPbfWriter *writer, WpBlockRanges *ranges, uint8_t file);

/* A node has one point. A way has one for each of its nodes, or none. */
WP_MUST_USE bool wp_pbf_writer_add(WpPbfWriter *writer, WpKind kind, int64_t id, int32_t version,
                                   const WpPbfObject *object, GError **error);

/* Writes what is waiting. Call it between the kinds of a sorted file, and at the end. */
WP_MUST_USE bool wp_pbf_writer_flush(WpPbfWriter *writer, GError **error);
