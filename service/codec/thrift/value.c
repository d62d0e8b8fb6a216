#include "codec/thrift/value.h"

void wp_thrift_clear(WpThrift *value)
{
    for (uint32_t i = 0; i < value->count; i++)
        wp_thrift_clear(&value->items[i]);
    g_free(value->items);
    *value = (WpThrift){0};
}

WpThrift *wp_thrift_add_item(WpThrift *value)
{
    /* The array doubles whenever the count reaches a power of two. */
    if ((value->count & (value->count - 1)) == 0)
        value->items = g_renew(WpThrift, value->items, MAX(1, 2 * (size_t)value->count));
    value->items[value->count] = (WpThrift){0};
    return &value->items[value->count++];
}

const WpThrift *wp_thrift_field(const WpThrift *value, int field)
{
    for (uint32_t i = 0; i < wp_thrift_count(value); i++)
        if (value->items[i].field == field) return &value->items[i];
    return NULL;
}
