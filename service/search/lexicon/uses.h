/* Sums up, for each name and street in a segment, the rows that have it. */
#pragma once
#include "base/sort/sorter.h"
#include "search/lexicon/format.h"

/* A use, and the name that it is of. */
typedef struct {
    WpNameUse use;
    uint32_t pair_size;
    char pair[];
} WpUseRecord;

/* Gives the sorter a WpUseRecord for each, under a hash of its pair. */
WP_MUST_USE bool wp_name_uses_add(WpSorter *uses, unsigned thread, const WpSegment *segment, WpLayer layer,
                                  GError **error);

typedef WP_VECTOR(WpNameUse) WpNameUses;

/* Puts the uses of one name in order, and adds groups until few are in none. Returns how many those are. They come
 * last. */
uint32_t wp_name_uses_group(WpNameUses *uses);
