/* Sorts the terms of a lexicon's entries, and writes them with their lists. */
#pragma once
#include "base/sort/sorter.h"
#include "base/spool.h"
#include "index/cached_file.h"
#include "search/lexicon/format.h"

enum { WP_TERM_ENTRIES_MAX = 11 };

/* Gives the sorter a term with some of its entries, which are rising. Another call for the same term may repeat the
 * first or the last of them, but may have none that lies between. */
WP_MUST_USE bool wp_term_table_add(WpSorter *terms, unsigned thread, WpSpan text, const WpEntryId *entries,
                                   unsigned count, GError **error);

/* Writes the sorted terms and their lists, and notes their offsets in the footer. */
WP_MUST_USE bool wp_term_table_write(WpSorter *terms, WpCheckedWriter *file, WpLexiconFooter *footer,
                                     WpBuildLimits limits, const WpDeadline *deadline, GError **error);

/* Appends all of the spool, aligned, and gives its offset. */
WP_MUST_USE bool wp_lexicon_write_array(WpCheckedWriter *file, WpSpool *spool, uint64_t *offset, GError **error);
