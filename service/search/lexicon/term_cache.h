/* Collects the entries of the terms that were met lately, so that a common term costs the sorter one record for
 * several entries. The lexicon is the same whatever it happens to hold. */
#pragma once
#include "search/lexicon/term_table.h"

typedef struct WpTermCache WpTermCache;

/* It is for one thread of the sorter, and about so many entries. */
WpTermCache *wp_term_cache_new(WpSorter *terms, unsigned thread, size_t entry_count);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpTermCache, g_aligned_free)

/* The entries must not fall, and no other cache may get one between them. */
WP_MUST_USE bool wp_term_cache_add(WpTermCache *cache, WpSpan text, WpEntryId entry, GError **error);

/* Gives the sorter all that is left. */
WP_MUST_USE bool wp_term_cache_flush(WpTermCache *cache, GError **error);
