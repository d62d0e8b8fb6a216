/* Borrowed and growing runs of bytes. GString would do, but its appends are calls, and ours are in hot loops. */
#pragma once
#include "base/vector.h"
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* Parquet values and the index are copied as they lie in memory */

#define WP_UTF8_BOM "\xef\xbb\xbf"

/* Bytes that somebody else owns. */
typedef struct {
    const char *data;
    size_t size;
} WpSpan;

typedef WP_VECTOR(WpSpan) WpSpans;

/* A vector's items as they lie in memory. */
#define WP_SPAN_OF_VECTOR(vector)                                                                                      \
    ((WpSpan){(vector)->items ? (const char *)(vector)->items : "", (vector)->count * sizeof *(vector)->items})

/* Bytes that this owns. It starts as {0}. Appending may move `data`. */
typedef struct {
    char *data;
    size_t size, capacity;
} WpBytes;

void wp_bytes_grow(WpBytes *bytes, size_t extra);
void wp_bytes_shrink(WpBytes *bytes);
void wp_bytes_clear(WpBytes *bytes);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpBytes, wp_bytes_clear)

void wp_bytes_printf(WpBytes *bytes, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Hands the contents over, leaving `bytes` empty. */
GBytes *wp_bytes_steal(WpBytes *bytes);

uint32_t wp_crc32(uint32_t crc, WpSpan span);

/* Room for `extra` more bytes, which do not count until `size` is moved. */
static inline char *wp_bytes_reserve(WpBytes *bytes, size_t extra)
{
    if (G_UNLIKELY(bytes->capacity - bytes->size <= extra)) wp_bytes_grow(bytes, extra);
    return bytes->data + bytes->size;
}

static inline void *wp_bytes_extend(WpBytes *bytes, size_t extra)
{
    char *room = wp_bytes_reserve(bytes, extra);
    bytes->size += extra;
    return room;
}

static inline void wp_bytes_add(WpBytes *bytes, const void *data, size_t size)
{
    if (size) memcpy(wp_bytes_extend(bytes, size), data, size);
}

static inline void wp_bytes_add_byte(WpBytes *bytes, int byte)
{
    *(char *)wp_bytes_extend(bytes, 1) = (char)byte;
}

static inline void wp_bytes_add_text(WpBytes *bytes, const char *text)
{
    wp_bytes_add(bytes, text, strlen(text));
}

static inline void wp_bytes_add_u32(WpBytes *bytes, uint32_t value)
{
    wp_bytes_add(bytes, &value, sizeof value);
}

/* The contents with a NUL after them, until the next append. */
static inline char *wp_bytes_text(WpBytes *bytes)
{
    *wp_bytes_reserve(bytes, 1) = '\0';
    return bytes->data;
}

static inline WpSpan wp_bytes_span(const WpBytes *bytes)
{
    return (WpSpan){bytes->data ? bytes->data : "", bytes->size};
}

static inline WpSpan wp_span_of_text(const char *text)
{
    return (WpSpan){text, strlen(text)};
}

static inline WpSpan wp_span_of_gbytes(GBytes *bytes)
{
    size_t size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return (WpSpan){data ? data : "", size};
}

static inline bool wp_span_starts_with(WpSpan span, const char *prefix)
{
    return span.size >= strlen(prefix) && memcmp(span.data, prefix, strlen(prefix)) == 0;
}

static inline WpSpan wp_span_after(WpSpan span, size_t count)
{
    return (WpSpan){span.data + count, span.size - count};
}

static inline uint32_t wp_load_u32(const void *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

static inline uint64_t wp_load_u64(const void *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

/* Most keys and values are so short that a few loads from each, which may overlap, are quicker than a call. */
static inline bool wp_span_equal(WpSpan a, WpSpan b)
{
    const size_t size = a.size;
    if (size != b.size) return false;
    if (size > 16) return memcmp(a.data, b.data, size) == 0;
    if (size >= 4) {
        const size_t middle = size >= 8 ? 4 : 0;
        return !((wp_load_u32(a.data) ^ wp_load_u32(b.data)) |
                 (wp_load_u32(a.data + middle) ^ wp_load_u32(b.data + middle)) |
                 (wp_load_u32(a.data + size - 4 - middle) ^ wp_load_u32(b.data + size - 4 - middle)) |
                 (wp_load_u32(a.data + size - 4) ^ wp_load_u32(b.data + size - 4)));
    }
    return !size ||
           ((a.data[0] == b.data[0]) & (a.data[size / 2] == b.data[size / 2]) & (a.data[size - 1] == b.data[size - 1]));
}
