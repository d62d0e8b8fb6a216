/* The local index of one layer of a version: a segment for each part. It is a cache. A segment is checked at its first
 * use, and rebuilt from the store if it is missing or damaged. Any thread may call. */
#pragma once
#include "index/segment.h"
#include "storage/store.h"

typedef struct WpIndex WpIndex;

/* Where a part's segment lies under the folder of all indexes. */
char *wp_segment_path(const char *root, const char *dataset, const char *version, const char *cell);

/* Reads nothing yet. It borrows the layer and the store. */
WpIndex *wp_index_new(const char *root, const WpLayerInfo *layer, WpStore *store);
void wp_index_free(WpIndex *index);

const WpLayerInfo *wp_index_layer(const WpIndex *index);

/* The box around the points and the shapes of a part. Parts are numbered within the layer. */
const WpSphereBox *wp_index_part_bounds(const WpIndex *index, size_t part);

/* Alive as long as the index. */
WP_MUST_USE const WpSegment *wp_index_segment(WpIndex *index, size_t part, const WpDeadline *deadline, GError **error);

/* The segment if it is in memory already, else NULL. */
const WpSegment *wp_index_loaded_segment(const WpIndex *index, size_t part);

/* Builds the segments whose headers are missing or wrong, and gives the bytes that all take on disk. */
WP_MUST_USE bool wp_index_complete(WpIndex *index, unsigned threads, uint64_t *size, const WpDeadline *deadline,
                                   GError **error);

/* Tries again to load the segments that a query failed to, so that it fails while any is beyond repair. */
WP_MUST_USE bool wp_index_retry(WpIndex *index, const WpDeadline *deadline, GError **error);

/* {"focus", "tags": [{"key", "value", "count"}]}, the commonest tag first, counted as `tag=` counts. It is kept on disk
 * beside the segments. */
WP_MUST_USE json_t *wp_index_summary(WpIndex *index, unsigned threads, const WpDeadline *deadline, GError **error);

/* [west, south, east, north] around nearly all places, or null. West beyond east crosses the antimeridian. */
WP_MUST_USE json_t *wp_index_focus(WpIndex *index, const WpDeadline *deadline, GError **error);

const char *wp_index_folder(const WpIndex *index);
