/* Arrays of unsigned numbers that all take the same number of bits, the lowest bit first. A plain array of integers is
 * one too, so the same code reads a batch that is being built and one that is stored. */
#pragma once
#include "base/bytes.h"

/* So many bytes after the last number must be readable. */
enum { WP_PACKED_SLACK = 8 };

/* A read-only view. */
typedef struct {
    const char *bytes;
    unsigned bits; /* from 0 to 57, or 64, so that one load holds any number */
} WpPacked;

/* The view of a vector of integers. It is valid until the vector changes. */
#define WP_PACKED_OF_VECTOR(vector)                                                                                    \
    ((void)wp_vector_reserve(vector, WP_PACKED_SLACK),                                                                 \
     (WpPacked){(const char *)(vector)->items, 8 * sizeof *(vector)->items})

/* The numbers from `first` up to `end`. */
typedef struct {
    uint32_t first, end;
} WpRange;

/* The least width that holds so many bits. */
static inline unsigned wp_packed_width(unsigned bits)
{
    return bits > 57 ? 64 : bits;
}

static inline size_t wp_packed_size(size_t count, unsigned bits)
{
    return (count * bits + 7) / 8 + WP_PACKED_SLACK;
}

static inline const char *wp_packed_address(WpPacked array, size_t index)
{
    return array.bytes + index * array.bits / 8;
}

static inline uint64_t wp_packed_at(WpPacked array, size_t index)
{
    const uint64_t mask = ((uint64_t)(array.bits < 64) << array.bits % 64) - 1;
    return wp_load_u64(wp_packed_address(array, index)) >> index * array.bits % 8 & mask;
}

/* For an array of offsets, the stretch that belongs to one item. */
static inline WpRange wp_packed_range(WpPacked starts, size_t index)
{
    return (WpRange){wp_packed_at(starts, index), wp_packed_at(starts, index + 1)};
}

/* The numbers as a plain array, for a loop over them all. They are copied to `room` unless they are one already. */
const uint32_t *wp_packed_u32s(WpPacked array, size_t count, WpU32Vector *room);

/* The least width that holds each of the numbers. */
unsigned wp_packed_bits_needed(WpPacked array, size_t count);

/* Appends the numbers in another width, and zeros for the slack. */
void wp_packed_add(WpBytes *out, WpPacked array, size_t count, unsigned bits);

/* Writes numbers one after another. It starts with only `at` set, and may write the slack too. */
typedef struct {
    char *at;
    uint64_t pending; /* the bits of the byte that is not full */
    unsigned count;
} WpBitWriter;

static inline void wp_bits_put(WpBitWriter *writer, uint64_t value, unsigned bits)
{
    const uint64_t pending = writer->pending | value << writer->count;
    const unsigned count = writer->count + bits;
    char *const at = writer->at;
    *writer = (WpBitWriter){at + count / 8, count < 64 ? pending >> (count & ~7U) : 0, count % 8};
    memcpy(at, &pending, sizeof pending);
}
