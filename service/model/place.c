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
