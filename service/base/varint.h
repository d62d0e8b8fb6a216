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
