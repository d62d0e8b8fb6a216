#include "base/json.h"

#include "base/text.h"

json_t *wp_json_parse(WpSpan text, GError **error)
{
    json_error_t cause;
    if (wp_span_starts_with(text, WP_UTF8_BOM)) text = wp_span_after(text, 3);
    json_t *value = json_loadb(text.data, text.size, 0, &cause);
    if (!value)
        wp_error_set(error, WP_ERROR_INVALID, "bad JSON at line %d, column %d: %s", cause.line, cause.column,
                     cause.text);
    return value;
}

static int append(const char *text, size_t size, void *out)
{
    wp_bytes_add(out, text, size);
    return 0;
}

void wp_json_add(WpBytes *out, const json_t *value)
{
    /* With 15 digits, a coordinate prints as its seven decimals. */
    json_dump_callback(value, append, out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

GBytes *wp_json_to_line(const json_t *value)
{
    WpBytes text = {0};
    wp_json_add(&text, value);
    wp_bytes_add_byte(&text, '\n');
    return wp_bytes_steal(&text);
}

void wp_json_add_string(WpBytes *out, WpSpan text)
{
    char *const start = wp_bytes_reserve(out, 6 * text.size + 2), *at = start;
    *at++ = '"';
    const size_t plain = text.size && wp_text_is_json_safe(text) ? text.size : 0;
    if (plain) at = mempcpy(at, text.data, plain);
    for (size_t i = plain; i < text.size; i++) {
        const uint8_t byte = (uint8_t)text.data[i];
        if (G_UNLIKELY(byte < 0x20)) {
            at += g_snprintf(at, 7, "\\u%04x", byte);
            continue;
        }
        if (G_UNLIKELY(byte == '"' || byte == '\\')) *at++ = '\\';
        *at++ = (char)byte;
    }
    *at++ = '"';
    out->size += at - start;
}

json_t *wp_json_merge_patch(const json_t *target, json_t *patch)
{
    if (!json_is_object(patch)) return json_deep_copy(patch);
    json_t *result = json_is_object(target) ? json_deep_copy(target) : json_object(), *value;
    const char *name;
    json_object_foreach (patch, name, value)
        if (json_is_null(value))
            json_object_del(result, name);
        else
            json_object_set_new(result, name, wp_json_merge_patch(json_object_get(target, name), value));
    return result;
}

GStrv wp_json_strings(const json_t *array)
{
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(array); i++)
        if (json_is_string(json_array_get(array, i)))
            g_strv_builder_add(texts, json_string_value(json_array_get(array, i)));
    return g_strv_builder_end(texts);
}
