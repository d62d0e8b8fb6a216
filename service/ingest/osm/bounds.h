/* Where and when a dataset's kept extracts are, which decides what a diff may add. */
#pragma once
#include "index/index.h"
#include "ingest/read_context.h"

/* Adds `bbox` and `timestamp` to the manifest's description of an extract. The box is the header's, or else that of the
 * nodes, or null if there are none. West beyond east crosses the antimeridian. */
WP_MUST_USE bool wp_extract_describe(const WpReadContext *input, const WpSource *pbf, json_t *description,
                                     GError **error);
WpExtent wp_extract_extent(const json_t *description);

/* The time of the oldest of these extracts, in seconds since 1970. It is 0 if any does not say. */
int64_t wp_extracts_timestamp(const json_t *descriptions);

typedef struct WpBounds WpBounds;

/* The dataset's `bbox` if it has one, and otherwise the boxes of these extracts. It borrows the context. */
WpBounds *wp_bounds_new(const WpReadContext *input, const json_t *descriptions);
void wp_bounds_free(WpBounds *bounds);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpBounds, wp_bounds_free)

/* Whether the place is new to this layer and lies outside the bounds. Any thread may call. */
WP_MUST_USE bool wp_bounds_exclude(WpBounds *bounds, WpLayer layer, const WpPlaceView *place, bool *excluded,
                                   GError **error);
