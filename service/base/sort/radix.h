/* An in-memory radix sort of records by a 64-bit key. */
#pragma once
#include <stddef.h>
#include <stdint.h>

/* One record's sort key, and where the record is. */
typedef struct {
    uint64_t key;
    union {
        const void *record; /* 8-aligned, and alive as long as the sorter */
        struct {
            uint32_t offset, size; /* private, within a run */
        };
    };
} WpSortEntry;

/* How many entries have the first one's key. */
static inline size_t wp_count_ties(const WpSortEntry *entries, size_t count)
{
    size_t ties = 1;
    while (ties < count && entries[ties].key == entries[0].key)
        ties++;
    return ties;
}

/* Sorts by key. Equal keys keep their order. */
void wp_radix_sort(WpSortEntry *entries, size_t count);
