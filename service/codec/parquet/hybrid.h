/* Parquet's mix of run-length and bit-packed integers, used for levels and dictionary indexes. */
#pragma once
#include "base/bytes.h"

/* Every value fits in `bits`, from 1 to 32. */
void wp_hybrid_encode(WpBytes *out, const uint32_t *values, size_t count, unsigned bits);

/* Decodes values one by one, since a few bytes can claim a run of any length. It starts as {bytes, bits}, with at most
 * 32 of those. */
typedef struct {
    WpSpan rest;
    unsigned bits;
    uint32_t repeated;
    WpSpan packed; /* `data` is NULL in a run of one value */
    size_t left, position;
} WpHybridReader;

/* The number that lies at this bit, lowest bit first. It has at most 56 bits, which end within the bytes. */
static inline uint64_t wp_bits_at(WpSpan bytes, size_t position, unsigned bits)
{
    uint64_t word = 0;
    if (G_LIKELY(position / 8 + 8 <= bytes.size))
        word = wp_load_u64(bytes.data + position / 8);
    else
        memcpy(&word, bytes.data + position / 8, bytes.size - position / 8);
    return word >> position % 8 & (((uint64_t)1 << bits) - 1);
}

bool wp_hybrid_begin_run(WpHybridReader *reader);

/* False once the bytes have no more. */
static inline bool wp_hybrid_next(WpHybridReader *reader, uint32_t *value)
{
    if (G_UNLIKELY(!reader->left) && !wp_hybrid_begin_run(reader)) return false;
    reader->left--;
    *value = reader->packed.data ? wp_bits_at(reader->packed, reader->position, reader->bits) : reader->repeated;
    reader->position += reader->bits;
    return true;
}
