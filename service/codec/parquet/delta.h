/* Parquet's DELTA_BINARY_PACKED integers, which also give the lengths in its two delta encodings of bytes. */
#pragma once
#include "base/bytes.h"

/* Decodes values one by one. They wrap around, so the low half of one is right for a column of 32 bits. */
typedef struct {
    WpSpan rest, widths, packed;
    uint64_t miniblocks, miniblock_size, left, left_in_miniblock;
    uint64_t value, min_delta;
    size_t position;
    unsigned bits;
    bool is_at_first;
} WpDeltaReader;

bool wp_delta_begin(WpDeltaReader *reader, WpSpan bytes);

/* False once the bytes have no more. */
bool wp_delta_next(WpDeltaReader *reader, uint64_t *value);

/* Gives the bytes after the last value, of a reader that has only begun. */
bool wp_delta_find_end(WpDeltaReader reader, WpSpan *rest);
