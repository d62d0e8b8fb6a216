#include "formats/pbf/deltas.h"
#include "base/varint.h"

#define HIGH_BITS UINT64_C(0x8080808080808080)

/* A bit for each of 64 bytes, set where a varint ends. */
static inline uint64_t varint_ends(const char *at)
{
    uint64_t ends = 0;
    for (int word = 0; word < 8; word++)
        ends |= ((~wp_load_u64(at + 8 * word) & HIGH_BITS) * UINT64_C(0x0002040810204081) >> 56) << (8 * word);
    return ends;
}

/* Closes the gaps between the seven-bit groups of up to eight bytes. */
static inline uint64_t squeeze(uint64_t word)
{
    word = (word & UINT64_C(0x007f007f007f007f)) | (word & UINT64_C(0x7f007f007f007f00)) >> 1;
    word = (word & UINT64_C(0x00003fff00003fff)) | (word & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (word & UINT64_C(0x000000000fffffff)) | (word & UINT64_C(0x0fffffff00000000)) >> 4;
}

bool wp_deltas_decode(WpSpan column, WpBytes *out)
{
    uint64_t *const first = (uint64_t *)wp_bytes_reserve(out, column.size * sizeof *first), *next = first, sum = 0;
    while (column.size) {
        /* Lengths vary at random, so a branch on each byte would often be mispredicted. Finding 64 bytes' ends first
         * leaves none, and lets the processor work on several varints at once. */
        size_t start = 0;
        for (uint64_t ends = column.size >= 64 + 8 ? varint_ends(column.data) : 0; ends; ends &= ends - 1) {
            const size_t end = __builtin_ctzll(ends) + 1;
            if (G_UNLIKELY(end - start > 8)) break;
            const uint64_t word = wp_load_u64(column.data + start) & (UINT64_MAX >> (64 - 8 * (end - start)));
            *next++ = sum += wp_zigzag_decode(squeeze(word));
            start = end;
        }
        column = wp_span_after(column, start);
        if (start) continue;
        uint64_t value;
        if (!wp_varint_take(&column, &value)) return false;
        *next++ = sum += wp_zigzag_decode(value);
    }
    out->size += (next - first) * sizeof *first;
    return true;
}
