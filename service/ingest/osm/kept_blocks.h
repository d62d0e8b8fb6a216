/* Looks objects and links up in the files that a version keeps. It reads only the blocks whose ids reach those that are
 * wanted. */
#pragma once

#include "ingest/osm/id_set.h"
#include "ingest/read_context.h"
#include "storage/kept.h"

typedef struct WpKeptBlocks WpKeptBlocks;

/* Those of `input->base`. It borrows the context. */
WP_MUST_USE WpKeptBlocks *wp_kept_blocks_open(const WpReadContext *input, GError **error);
void wp_kept_blocks_free(WpKeptBlocks *blocks);

/* Gets each version of an object that was found, and the file that has it. Those in the extracts come first, in their
 * order, and the floors last. The record lives as long as the blocks. */
typedef void WpKeptObjectTaker(void *context, WpObjectRecord *record, unsigned file);
/* `file` is WP_KEPT_CHANGES for all files of objects, or WP_KEPT_MEMBERS, which gives each way with its nodes. */
WP_MUST_USE bool wp_kept_blocks_find_objects(WpKeptBlocks *blocks, WpKeptFile file, WpKind kind, const WpIdSet *ids,
                                             WpKeptObjectTaker *take, void *context, GError **error);
/* Appends the links from these parts. */
WP_MUST_USE bool wp_kept_blocks_find_links(WpKeptBlocks *blocks, WpKind kind, const WpIdSet *parts, WpLinks *links,
                                           GError **error);
