/* Thrift's compact protocol, as far as Parquet's metadata uses it. */
#pragma once
#include "codec/thrift/value.h"

/* The protocol's type codes. */
typedef enum {
    WP_COMPACT_TRUE = 1,
    WP_COMPACT_FALSE = 2,
    WP_COMPACT_BYTE = 3,
    WP_COMPACT_I16 = 4,
    WP_COMPACT_I32 = 5,
    WP_COMPACT_I64 = 6,
    WP_COMPACT_DOUBLE = 7,
    WP_COMPACT_BINARY = 8,
    WP_COMPACT_LIST = 9,
    WP_COMPACT_STRUCT = 12,
} WpCompactType;

/* Writes one struct, with others nested in it. It starts as {out}, inside the outermost struct. Fields come in rising
 * order, at most 15 apart. */
typedef struct {
    WpBytes *out;
    int depth, last_field[8];
} WpCompactWriter;

/* The field id of a list's element. */
enum { WP_COMPACT_ELEMENT = 0 };

void wp_compact_i32(WpCompactWriter *writer, int field, int64_t value);
void wp_compact_i64(WpCompactWriter *writer, int field, int64_t value);
void wp_compact_binary(WpCompactWriter *writer, int field, WpSpan value);
void wp_compact_list(WpCompactWriter *writer, int field, WpCompactType type, size_t count);
void wp_compact_begin(WpCompactWriter *writer, int field);

/* Ends a struct, the outermost too. */
void wp_compact_end(WpCompactWriter *writer);

/* The number of values is capped, since one byte in the message can take 40 in memory. */
enum { WP_COMPACT_VALUES_MAX = 4000000 };

/* Takes a struct from the front of `bytes`. Each value in it uses up one of *room. Clear `value` even after a failure.
 */
bool wp_compact_read(WpSpan *bytes, WpThrift *value, size_t *room);
