/* The indexes of a version with changes from its log. The changed rows lie in a few tiers in memory, each smaller than
 * the one before. A change makes a new overlay, which shares all but the last tiers with the old one. So it costs about
 * its own size, and a query that has the old one is not disturbed. */
#pragma once
#include "codec/change.h"
#include "index/build.h"
#include "index/index.h"

/* One segment in memory, with what it points into. */
typedef struct {
    WpBatchBuilder *batch;
    WpSegmentBuilder builder;
} WpBuiltSegment;

/* Rows of all layers that are indexed together. It never changes, and is counted by references. */
typedef struct {
    uint64_t rows;
    WP_VECTOR(WpBuiltSegment *) segments[WP_LAYER_END];
    WpSegmentTree trees[WP_LAYER_END];
    WpCachedFile lexicon; /* in memory */
} WpTier;

typedef struct {
    unsigned tier_count;
    WpTier *tiers[WP_TIERS_MAX];
    WpLayerChanges layers[WP_LAYER_END];
    WpIndex *indexes[WP_LAYER_END];
} WpOverlay;

/* Applies changes to the indexes, which are those of `from`, or the version's own if that is NULL. The manifest is a
 * copy of theirs. The overlay borrows it, and brings its layers up to date. */
WP_MUST_USE WpOverlay *wp_overlay_new(WpIndex *const indexes[WP_LAYER_END], const WpOverlay *from,
                                      const WpChanges *changes, WpManifest *manifest, const WpDeadline *deadline,
                                      GError **error);

void wp_overlay_free(WpOverlay *overlay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpOverlay, wp_overlay_free)
