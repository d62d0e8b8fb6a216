/* Hive's rows as places. */
#include "base/json.h"
#include "base/text.h"
#include "cluster/hive/engine/private.h"
#include "codec/geometry.h"

enum { KIND, ID, LAT, LON, TAGS, KEY, SHAPE };

void wp_hive_add_place_columns(const WpHiveDialect *dialect, bool tags, bool keys, bool shapes, WpBytes *sql)
{
    wp_bytes_printf(sql, "SELECT kind, id, lat, lon, %s, %s%s", tags ? dialect->tags_as_json : "'null'",
                    keys ? "`key`" : "''", shapes ? ", shape" : "");
}

bool wp_hive_read_point(const WpHiveRows *rows, size_t row, size_t column, WpPoint *point, GError **error)
{
    const WpHiveValue lat = wp_hive_value(rows, row, column), lon = wp_hive_value(rows, row, column + 1);
    return (lat.type == WP_HIVE_REAL && lon.type == WP_HIVE_REAL && wp_point_from_degrees(lon.real, lat.real, point)) ||
           wp_fail(error, WP_ERROR_BACKEND, "Hive gave a row with no position on the globe");
}

static bool read_tags(WpHiveValue value, WpBytes *tags, GError **error)
{
    tags->size = 0;
    if (value.type == WP_HIVE_NULL || wp_span_equal(value.bytes, wp_span_of_text("null"))) return true;
    g_autoptr(json_t) map = wp_json_parse(value.bytes, NULL);
    if (!json_is_object(map)) return wp_fail(error, WP_ERROR_BACKEND, "Hive gave tags that are not a JSON object");
    const char *key;
    json_t *text;
    json_object_foreach (map, key, text)
        wp_tags_add(tags, wp_span_of_text(key), wp_span_of_text(json_is_string(text) ? json_string_value(text) : ""));
    return true;
}

bool wp_hive_read_places(const WpHiveRows *rows, WpBatchBuilder *batch, GError **error)
{
    g_auto(WpBytes) tags = {0};
    g_auto(WpPaths) paths = {0};
    WP_AUTO_VECTOR WpU32Vector words = {0};
    for (size_t row = 0; row < rows->count; row++) {
        WpPlaceView place = {.kind = wp_kind_named(wp_hive_value(rows, row, KIND).bytes),
                             .id = wp_hive_value(rows, row, ID).integer};
        if (place.kind == WP_KIND_COUNT) return wp_fail(error, WP_ERROR_BACKEND, "Hive gave a row of no known kind");
        if (!wp_hive_read_point(rows, row, LAT, &place.point, error) ||
            !read_tags(wp_hive_value(rows, row, TAGS), &tags, error))
            return false;
        place.tags = wp_bytes_span(&tags);
        place.key = wp_hive_value(rows, row, KEY).bytes;
        if (!wp_text_is_clean(place.key)) return wp_fail(error, WP_ERROR_BACKEND, "Hive gave text that is not UTF-8");
        const WpHiveValue wkb = wp_hive_value(rows, row, SHAPE);
        if (wkb.type != WP_HIVE_NULL) {
            if (!wp_wkb_read(wkb.bytes, &paths))
                return wp_fail(error, WP_ERROR_BACKEND, "Hive gave a shape that is not WKB");
            place.shape = wp_shape_pack(&paths, &words);
        }
        if (!wp_batch_builder_add(batch, &place, error)) return false;
    }
    return true;
}
