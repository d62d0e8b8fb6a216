/* Base-128 integers and zigzag signs, as Protocol Buffers, Thrift and Parquet all write them. */
#pragma once
#include "base/bytes.h"

/* Takes one from the front of `span`. A failure leaves the span as it was. */
static inline bool wp_varint_take(WpSpan *span, uint64_t *value)
{
    /* Nearly all have one or two bytes, and a branch between those would often be mispredicted. */
    if (G_LIKELY(span->size >= 2 && !(span->data[0] & span->data[1] & 128))) {
        const unsigned first = (uint8_t)span->data[0], is_long = first >> 7;
        *value = (first & 127) | ((uint8_t)span->data[1] << 7 & -is_long);
        *span = wp_span_after(*span, 1 + is_long);
        return true;
    }
    /* An id has up to eight, which are gathered with no loop. */
    const uint64_t word = span->size >= sizeof word ? wp_load_u64(span->data) : UINT64_MAX,
                   ends = ~word & UINT64_C(0x8080808080808080);
    if (ends) {
        uint64_t bits = word & (ends ^ (ends - 1));
        bits = (bits & UINT64_C(0x007f007f007f007f)) | (bits & UINT64_C(0x7f007f007f007f00)) >> 1;
        bits = (bits & UINT64_C(0x00003fff00003fff)) | (bits & UINT64_C(0x3fff00003fff0000)) >> 2;
        *value = (bits & UINT32_MAX) | bits >> 32 << 28;
        *span = wp_span_after(*span, __builtin_ctzll(ends) / 8 + 1);
        return true;
    }

    uint64_t sum = 0;
    for (size_t i = 0; i < span->size && i < 10; i++) {
        const uint8_t byte = (uint8_t)span->data[i];
        sum |= (uint64_t)(byte & 127) << (7 * i);
        if (byte < 128) {
            *span = wp_span_after(*span, i + 1);
            *value = sum;
            return true;
        }
    }
    return false;
}

static inline void wp_varint_add(WpBytes *out, uint64_t value)
{
    for (; value >= 128; value >>= 7)
        wp_bytes_add_byte(out, (int)(value & 127) | 128);
    wp_bytes_add_byte(out, (int)value);
}

static inline int64_t wp_zigzag_decode(uint64_t value)
{
    return (int64_t)((value >> 1) ^ -(value & 1));
}

static inline uint64_t wp_zigzag_encode(int64_t value)
{
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}
