/* A cursor over a message's fields, for the places where unpacking all of it would cost too much. */
#pragma once
#include "base/varint.h"

/* One field of a Protocol Buffers message. */
typedef struct {
    uint64_t number;
    bool has_bytes;
    uint64_t value; /* unless it has bytes */
    WpSpan bytes;
} WpProtobufField;

/* False at the end, or at damage: then the message is not empty. */
static inline bool wp_wire_next(WpSpan *message, WpProtobufField *field)
{
    enum { VARINT, FIXED_64, LENGTH_DELIMITED, FIXED_32 = 5 };
    WpSpan rest = *message;
    uint64_t key, value = 0;
    if (!wp_varint_take(&rest, &key)) return false;
    const unsigned type = key & 7;
    if (type != FIXED_64 && type != FIXED_32 &&
        ((type != VARINT && type != LENGTH_DELIMITED) || !wp_varint_take(&rest, &value)))
        return false;
    const uint64_t size = type == LENGTH_DELIMITED ? value : type == FIXED_64 ? 8 : type == FIXED_32 ? 4 : 0;
    if (size > rest.size) return false;
    *field = (WpProtobufField){
        .number = key >> 3, .has_bytes = type == LENGTH_DELIMITED, .value = value, .bytes = {rest.data, size}};
    *message = wp_span_after(rest, size);
    return true;
}
