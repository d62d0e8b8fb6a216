#include "model/place.h"
#include <xxhash.h>

int64_t wp_key_id(WpSpan key)
{
    char text[24] = "", again[sizeof text];
    int64_t id;
    if (key.size < sizeof text) memcpy(text, key.data, key.size);
    /* 007 is another key than 7. */
    if ((g_ascii_isdigit(*text) || *text == '-') &&
        g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &id, NULL) &&
        g_snprintf(again, sizeof again, "%" G_GINT64_FORMAT, id) && g_str_equal(text, again))
        return id;
    /* JavaScript's numbers hold 53 bits. */
    return (int64_t)(XXH64(key.data, key.size, 0) & ((UINT64_C(1) << 53) - 1));
}

void wp_tags_set(WpBytes *tags, const char *key, const char *value)
{
    WpBytes changed = {0};
    for (WpSpan rest = wp_bytes_span(tags), pair; wp_tags_next(&rest, &pair);) {
        const char *own = g_str_equal(pair.data, key) ? g_steal_pointer(&value) : wp_pair_value(pair);
        if (own) wp_tags_add(&changed, wp_span_of_text(pair.data), wp_span_of_text(own));
    }
    if (value) wp_tags_add(&changed, wp_span_of_text(key), wp_span_of_text(value));
    wp_bytes_clear(tags);
    *tags = changed;
}
