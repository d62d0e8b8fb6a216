/* A decoded Thrift value, from either protocol. The accessors take NULL, so a path can be followed unchecked. */
#pragma once
#include "base/bytes.h"

enum { WP_THRIFT_DEPTH_MAX = 32 };

/* One value, with those nested in it. */
typedef struct WpThrift {
    int16_t field;  /* its id, within a struct */
    uint32_t count; /* of items */
    union {
        int64_t integer; /* booleans and enums too */
        double real;
    };
    WpSpan bytes;           /* borrowed from the message */
    struct WpThrift *items; /* a struct's fields, a list's elements, or a map's keys and values in turn */
} WpThrift;

void wp_thrift_clear(WpThrift *value);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpThrift, wp_thrift_clear)

/* Appends an empty item. */
WpThrift *wp_thrift_add_item(WpThrift *value);

const WpThrift *wp_thrift_field(const WpThrift *value, int field);

static inline uint32_t wp_thrift_count(const WpThrift *value)
{
    return value ? value->count : 0;
}

static inline const WpThrift *wp_thrift_item(const WpThrift *value, size_t index)
{
    return index < wp_thrift_count(value) ? &value->items[index] : NULL;
}

/* A struct's field, or -1. */
static inline int64_t wp_thrift_integer(const WpThrift *value, int field)
{
    const WpThrift *found = wp_thrift_field(value, field);
    return found ? found->integer : -1;
}

/* A struct's field, or no bytes. */
static inline WpSpan wp_thrift_bytes(const WpThrift *value, int field)
{
    const WpThrift *found = wp_thrift_field(value, field);
    return found && found->bytes.data ? found->bytes : (WpSpan){"", 0};
}
