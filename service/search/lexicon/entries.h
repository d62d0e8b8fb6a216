/* Makes the lexicon's entries for one segment, while its rows are in the processor's cache. */
#pragma once
#include "base/sort/sorter.h"
#include "search/lexicon/format.h"

/* An entry, and its folded names with a line feed after each. A tab comes before a translation. */
typedef struct {
    WpEntry entry;
    uint32_t size;
    char names[];
} WpEntryRecord;

/* Gives the sorter a WpEntryRecord for each, under a key that is its place in the lexicon. */
WP_MUST_USE bool wp_entries_add(WpSorter *entries, unsigned thread, const WpSegment *segment, WpLayer layer,
                                GError **error);
