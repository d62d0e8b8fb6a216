#include "base/bytes.h"
#include <libdeflate.h>

void wp_bytes_grow(WpBytes *bytes, size_t extra)
{
    bytes->capacity = MAX(bytes->size + extra + 64, 2 * bytes->capacity);
    bytes->data = g_realloc(bytes->data, bytes->capacity);
}

void wp_bytes_shrink(WpBytes *bytes)
{
    bytes->capacity = bytes->size;
    bytes->data = g_realloc(bytes->data, bytes->capacity);
}

void wp_bytes_clear(WpBytes *bytes)
{
    g_free(bytes->data);
    *bytes = (WpBytes){0};
}

void wp_bytes_printf(WpBytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wp_bytes_add_text(bytes, text);
}

GBytes *wp_bytes_steal(WpBytes *bytes)
{
    GBytes *stolen = g_bytes_new_take(wp_bytes_text(bytes), bytes->size);
    *bytes = (WpBytes){0};
    return stolen;
}

uint32_t wp_crc32(uint32_t crc, WpSpan span)
{
    return libdeflate_crc32(crc, span.data, span.size);
}
