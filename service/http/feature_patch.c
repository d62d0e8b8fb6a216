#include "http/feature_patch.h"
#include "ingest/own_feature.h"

/* A tag may hold an object as JSON text, whose members are patched one by one. */
static json_t *patch_value(const char *stored, json_t *patch)
{
    g_autoptr(json_t) old = stored && json_is_object(patch) ? wp_json_parse(wp_span_of_text(stored), NULL) : NULL;
    return wp_json_merge_patch(old, patch);
}

static json_t *patch_properties(const WpHit *row, json_t *patch)
{
    g_autoptr(json_t) stored = wp_stored_tags(row);
    if (json_is_null(patch)) return json_object();
    if (patch && !json_is_object(patch)) return json_incref(patch);

    json_t *tags = json_object_get(patch, "tags"), *value;
    json_t *properties = json_pack("{s:o}", "tags", tags ? wp_json_merge_patch(stored, tags) : json_incref(stored));
    const char *name;
    json_object_foreach (patch, name, value) {
        g_autofree char *key = g_utf8_strdown(name, -1);
        if (g_str_equal(key, "tags")) continue;
        json_object_set_new(properties, key, patch_value(wp_json_text(stored, key), value));
        /* Beside `tags`, a category would be taken for the row's preset. */
        if (json_is_null(value) && !tags) json_object_del(json_object_get(properties, "tags"), key);
        if (g_str_equal(key, "category") && json_is_string(value) && !tags &&
            g_strcmp0(json_string_value(value), wp_batch_category(row->batch, row->row).data) != 0)
            json_object_set(json_object_get(properties, "tags"), key, value);
    }
    return properties;
}

json_t *wp_feature_patch(const WpHit *row, json_t *patch)
{
    const WpPoint point = row->batch->points[row->row];
    g_autoptr(json_t) stored = json_pack("{s:s, s:{s:s, s:[f, f]}}", "type", "Feature", "geometry", "type", "Point",
                                         "coordinates", wp_degrees(point.lon_e7), wp_degrees(point.lat_e7));
    json_t *feature = wp_json_merge_patch(stored, patch);
    if (json_is_object(feature))
        json_object_set_new(feature, "properties", patch_properties(row, json_object_get(patch, "properties")));
    return feature;
}
