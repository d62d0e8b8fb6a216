#include "codec/avro.h"

/* Any 16 bytes will do, since a file of one block is never searched for them. */
#define SYNC_MARKER "waypost-iceberg."

GBytes *wp_avro_file(json_t *metadata, size_t count, WpSpan records)
{
    WpBytes file = {0};
    wp_bytes_add_text(&file, "Obj\1");
    wp_avro_add_long(&file, (int64_t)json_object_size(metadata));
    const char *key;
    json_t *value;
    json_object_foreach (metadata, key, value) {
        g_auto(WpBytes) text = {0};
        if (json_is_string(value))
            wp_bytes_add_text(&text, json_string_value(value));
        else
            wp_json_add(&text, value);
        wp_avro_add_bytes(&file, wp_span_of_text(key));
        wp_avro_add_bytes(&file, wp_bytes_span(&text));
    }
    wp_avro_add_long(&file, 0);
    wp_bytes_add_text(&file, SYNC_MARKER);
    if (count) {
        wp_avro_add_long(&file, (int64_t)count);
        wp_avro_add_bytes(&file, records);
        wp_bytes_add_text(&file, SYNC_MARKER);
    }
    return wp_bytes_steal(&file);
}
