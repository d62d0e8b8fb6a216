#include "codec/thrift/binary.h"

enum { STOP, BOOL = 2, I8, DOUBLE, I16 = 6, I32 = 8, I64 = 10, STRING, STRUCT, MAP, SET, LIST };
enum { CALL = 1, VALUES_MAX = 8 << 20 };
#define VERSION_1 0x80010000U

static void add_integer(WpBytes *out, uint64_t value, size_t size)
{
    while (size--)
        wp_bytes_add_byte(out, (uint8_t)(value >> 8 * size));
}

static void add_string(WpBytes *out, WpSpan text)
{
    add_integer(out, text.size, 4);
    wp_bytes_add(out, text.data, text.size);
}

static void add_field(WpBytes *out, int type, int field)
{
    wp_bytes_add_byte(out, type);
    add_integer(out, field, 2);
}

void wp_binary_call(WpBytes *out, const char *method)
{
    add_integer(out, VERSION_1 | CALL, 4);
    add_string(out, wp_span_of_text(method));
    add_integer(out, 0, 4); /* over HTTP, a reply needs no sequence number to find its call */
}

void wp_binary_begin(WpBytes *out, int field)
{
    add_field(out, STRUCT, field);
}

void wp_binary_end(WpBytes *out)
{
    wp_bytes_add_byte(out, STOP);
}

void wp_binary_bool(WpBytes *out, int field, bool value)
{
    add_field(out, BOOL, field);
    add_integer(out, value, 1);
}

void wp_binary_i32(WpBytes *out, int field, int32_t value)
{
    add_field(out, I32, field);
    add_integer(out, (uint32_t)value, 4);
}

void wp_binary_i64(WpBytes *out, int field, int64_t value)
{
    add_field(out, I64, field);
    add_integer(out, value, 8);
}

void wp_binary_string(WpBytes *out, int field, WpSpan value)
{
    add_field(out, STRING, field);
    add_string(out, value);
}

void wp_binary_map(WpBytes *out, int field, const char *const *pairs)
{
    add_field(out, MAP, field);
    add_integer(out, STRING << 8 | STRING, 2);
    add_integer(out, g_strv_length((char **)pairs) / 2, 4);
    for (; *pairs; pairs++)
        add_string(out, wp_span_of_text(*pairs));
}

typedef struct {
    WpSpan rest;
    size_t values; /* how many were read; it is capped, since one byte can become a whole WpThrift */
} Reader;

static bool take_integer(Reader *reader, size_t size, int64_t *value)
{
    if (reader->rest.size < size) return false;
    uint64_t sum = (uint64_t)(int8_t)reader->rest.data[0];
    for (size_t i = 1; i < size; i++)
        sum = sum << 8 | (uint8_t)reader->rest.data[i];
    reader->rest = wp_span_after(reader->rest, size);
    *value = (int64_t)sum;
    return true;
}

static bool take_string(Reader *reader, WpSpan *text)
{
    int64_t size;
    if (!take_integer(reader, 4, &size) || (uint64_t)size > reader->rest.size) return false;
    *text = (WpSpan){reader->rest.data, size};
    reader->rest = wp_span_after(reader->rest, size);
    return true;
}

static bool read_value(Reader *reader, int64_t type, int depth, WpThrift *value);

static bool read_struct(Reader *reader, int depth, WpThrift *value)
{
    for (int64_t type, field; take_integer(reader, 1, &type);) {
        if (type == STOP) return true;
        if (!take_integer(reader, 2, &field)) return false;
        WpThrift *item = wp_thrift_add_item(value);
        item->field = (int16_t)field;
        if (!read_value(reader, type, depth + 1, item)) return false;
    }
    return false;
}

/* A list has one type, and a map two that alternate. */
static bool read_items(Reader *reader, int type_count, int depth, WpThrift *value)
{
    int64_t types[2] = {0}, count;
    for (int i = 0; i < type_count; i++)
        if (!take_integer(reader, 1, &types[i])) return false;
    if (!take_integer(reader, 4, &count) || count < 0) return false;
    for (int64_t i = 0; i < count * type_count; i++)
        if (!read_value(reader, types[i % type_count], depth + 1, wp_thrift_add_item(value))) return false;
    return true;
}

static bool read_value(Reader *reader, int64_t type, int depth, WpThrift *value)
{
    static const uint8_t sizes[LIST + 1] = {[BOOL] = 1, [I8] = 1, [I16] = 2, [I32] = 4, [I64] = 8, [DOUBLE] = 8};
    if (depth > WP_THRIFT_DEPTH_MAX || ++reader->values > VALUES_MAX || type < 0 || type > LIST) return false;
    if (sizes[type]) return take_integer(reader, sizes[type], &value->integer); /* a double shares these bits */
    if (type == STRING) return take_string(reader, &value->bytes);
    if (type == STRUCT) return read_struct(reader, depth, value);
    return type >= MAP && read_items(reader, type == MAP ? 2 : 1, depth, value);
}

WpBinaryMessage wp_binary_read(WpSpan bytes, const char *method, WpThrift *value)
{
    Reader reader = {.rest = bytes};
    int64_t header, sequence;
    WpSpan name;
    if (!take_integer(&reader, 4, &header) || !take_string(&reader, &name) || !take_integer(&reader, 4, &sequence) ||
        !wp_span_equal(name, wp_span_of_text(method)) || !read_struct(&reader, 0, value))
        return WP_BINARY_MALFORMED;
    const uint32_t type = (uint32_t)header ^ VERSION_1;
    return type == WP_BINARY_REPLY || type == WP_BINARY_EXCEPTION ? type : WP_BINARY_MALFORMED;
}
