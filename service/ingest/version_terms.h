/* What the segments of a new version give to its directories and its lexicon. An import gathers that while each batch
 * is still in the processor's cache, and so never reads the segments back. */
#pragma once
#include "index/directory.h"

/* It starts as {0}. */
typedef struct {
    WpDirectoryTerms *directories[WP_LAYER_END];
    WpSorter *entries;
} WpVersionTerms;

/* `rows` has the size of each layer. */
void wp_version_terms_init(WpVersionTerms *terms, const uint64_t rows[WP_LAYER_END], WpBuildLimits limits);
void wp_version_terms_clear(WpVersionTerms *terms);

WP_MUST_USE bool wp_version_terms_add(const WpVersionTerms *terms, unsigned thread, WpLayer layer,
                                      const WpSegment *segment, GError **error);
