#include "codec/thrift/compact.h"
#include "base/varint.h"

static void add_header(WpCompactWriter *writer, int field, WpCompactType type)
{
    if (field == WP_COMPACT_ELEMENT) return;
    const int step = field - writer->last_field[writer->depth];
    g_assert(step > 0 && step <= 15);
    wp_bytes_add_byte(writer->out, step << 4 | (int)type);
    writer->last_field[writer->depth] = field;
}

void wp_compact_i32(WpCompactWriter *writer, int field, int64_t value)
{
    add_header(writer, field, WP_COMPACT_I32);
    wp_varint_add(writer->out, wp_zigzag_encode(value));
}

void wp_compact_i64(WpCompactWriter *writer, int field, int64_t value)
{
    add_header(writer, field, WP_COMPACT_I64);
    wp_varint_add(writer->out, wp_zigzag_encode(value));
}

void wp_compact_binary(WpCompactWriter *writer, int field, WpSpan value)
{
    add_header(writer, field, WP_COMPACT_BINARY);
    wp_varint_add(writer->out, value.size);
    wp_bytes_add(writer->out, value.data, value.size);
}

void wp_compact_list(WpCompactWriter *writer, int field, WpCompactType type, size_t count)
{
    add_header(writer, field, WP_COMPACT_LIST);
    wp_bytes_add_byte(writer->out, (int)(MIN(count, 15) << 4 | type));
    if (count >= 15) wp_varint_add(writer->out, count);
}

void wp_compact_begin(WpCompactWriter *writer, int field)
{
    add_header(writer, field, WP_COMPACT_STRUCT);
    writer->last_field[++writer->depth] = 0;
}

void wp_compact_end(WpCompactWriter *writer)
{
    wp_bytes_add_byte(writer->out, 0);
    writer->depth--;
}

static bool take_byte(WpSpan *bytes, uint8_t *byte)
{
    if (!bytes->size) return false;
    *byte = (uint8_t)bytes->data[0];
    *bytes = wp_span_after(*bytes, 1);
    return true;
}

static bool read_value(WpSpan *bytes, int type, int depth, size_t *room, WpThrift *value);

static bool read_list(WpSpan *bytes, int depth, size_t *room, WpThrift *list)
{
    uint8_t header;
    if (!take_byte(bytes, &header)) return false;
    uint64_t count = header >> 4;
    if (count == 15 && !wp_varint_take(bytes, &count)) return false;
    if (count > bytes->size) return false;
    const bool fits = count <= *room;
    *room = fits ? *room - count : 0;
    for (; fits && count; count--)
        if (!read_value(bytes, header & 15, depth + 1, room, wp_thrift_add_item(list))) return false;
    return fits;
}

static bool read_struct(WpSpan *bytes, int depth, size_t *room, WpThrift *value)
{
    int16_t field = 0;
    for (uint8_t header; take_byte(bytes, &header);) {
        if (!header) return true;
        if (!*room) return false;
        --*room;
        uint64_t id = 0;
        if (header < 16 && !wp_varint_take(bytes, &id)) return false;
        WpThrift *item = wp_thrift_add_item(value);
        item->field = field = (int16_t)(header < 16 ? wp_zigzag_decode(id) : field + (header >> 4));
        const int type = header & 15;
        if (type == WP_COMPACT_TRUE || type == WP_COMPACT_FALSE)
            item->integer = type == WP_COMPACT_TRUE;
        else if (!read_value(bytes, type, depth + 1, room, item))
            return false;
    }
    return false;
}

static bool read_value(WpSpan *bytes, int type, int depth, size_t *room, WpThrift *value)
{
    uint64_t number;
    if (depth > WP_THRIFT_DEPTH_MAX) return false;
    uint8_t byte;
    switch (type) {
    case WP_COMPACT_TRUE: /* in a list, each takes a byte */
    case WP_COMPACT_FALSE:
    case WP_COMPACT_BYTE:
        if (!take_byte(bytes, &byte)) return false;
        value->integer = byte;
        return true;
    case WP_COMPACT_DOUBLE:
        if (bytes->size < sizeof value->real) return false;
        memcpy(&value->real, bytes->data, sizeof value->real);
        *bytes = wp_span_after(*bytes, sizeof value->real);
        return true;
    case WP_COMPACT_I16:
    case WP_COMPACT_I32:
    case WP_COMPACT_I64:
        if (!wp_varint_take(bytes, &number)) return false;
        value->integer = wp_zigzag_decode(number);
        return true;
    case WP_COMPACT_BINARY:
        if (!wp_varint_take(bytes, &number) || number > bytes->size) return false;
        value->bytes = (WpSpan){bytes->data, number};
        *bytes = wp_span_after(*bytes, number);
        return true;
    case WP_COMPACT_LIST:
        return read_list(bytes, depth, room, value);
    case WP_COMPACT_STRUCT:
        return read_struct(bytes, depth, room, value);
    default:
        return false;
    }
}

bool wp_compact_read(WpSpan *bytes, WpThrift *value, size_t *room)
{
    return read_struct(bytes, 0, room, value);
}
