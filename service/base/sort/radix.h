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

/* Sorts by key. Equal keys keep their order. */
void wp_radix_sort(WpSortEntry *entries, size_t count);
