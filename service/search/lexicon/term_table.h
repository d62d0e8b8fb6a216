/* Sorts the terms of a lexicon's entries, and writes them with their lists. */
#pragma once
#include "base/sort/sorter.h"
#include "base/spool.h"
#include "index/cached_file.h"
#include "search/lexicon/format.h"

/* Gives the sorter one term of an entry. */
WP_MUST_USE bool wp_term_table_add(WpSorter *terms, unsigned thread, WpSpan text, WpEntryId entry, GError **error);

/* Writes the sorted terms and their lists, and notes their offsets in the footer. */
WP_MUST_USE bool wp_term_table_write(WpSorter *terms, WpCheckedWriter *file, WpLexiconFooter *footer,
                                     WpBuildLimits limits, const WpDeadline *deadline, GError **error);

/* Appends all of the spool, aligned, and gives its offset. */
WP_MUST_USE bool wp_lexicon_write_array(WpCheckedWriter *file, WpSpool *spool, uint64_t *offset, GError **error);
