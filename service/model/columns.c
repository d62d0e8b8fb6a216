#include "model/columns.h"
#include "base/number.h"

enum { WHOLE_DIGITS_MAX = 15, SIZE_MAX_OF_A_REAL = 24 };

void wp_tag_columns_add(WpTagColumns *columns, const char *key, const char *name, WpValueType type)
{
    wp_vector_push(columns, (WpTagColumn){.key = g_strdup(key), .name = g_strdup(name), .type = type});
    wp_dictionary_intern(&columns->key_builder, wp_span_of_text(key));
    columns->keys = wp_dictionary_view(&columns->key_builder);
}

const WpTagColumn *wp_tag_columns_find(const WpTagColumns *columns, const char *key)
{
    const uint32_t number = columns->count ? wp_dictionary_find(&columns->keys, wp_span_of_text(key)) : WP_ABSENT;
    return number == WP_ABSENT ? NULL : &columns->items[number];
}

void wp_tag_columns_clear(WpTagColumns *columns)
{
    WP_FOR_EACH (column, columns) {
        g_free(column->key);
        g_free(column->name);
    }
    wp_vector_clear(columns);
    wp_dictionary_builder_clear(&columns->key_builder);
}

WpValueType wp_value_type_of(WpSpan value)
{
    const WpSpan digits = wp_span_after(value, wp_span_starts_with(value, "-"));
    if (!digits.size || digits.size > SIZE_MAX_OF_A_REAL || !g_ascii_isdigit(digits.data[0]) ||
        !g_ascii_isdigit(digits.data[digits.size - 1]) || !wp_number_is_plain(digits))
        return WP_VALUE_TEXT;
    const char *point = memchr(digits.data, '.', digits.size);
    const size_t whole = point ? (size_t)(point - digits.data) : digits.size;
    if (whole > WHOLE_DIGITS_MAX || (whole > 1 && digits.data[0] == '0')) return WP_VALUE_TEXT;
    return point ? WP_VALUE_REAL : WP_VALUE_INTEGER;
}
