#include "codec/region_geojson.h"

enum { NESTING_MAX = 4, LISTED_FIELDS_MAX = 400 };

static bool collect_polygons(json_t *geometry, int depth, json_t *polygons, GError **error)
{
    const char *type = wp_json_text(geometry, "type");
    json_t *coordinates = json_object_get(geometry, "coordinates"), *members = json_object_get(geometry, "geometries");
    if (json_is_null(geometry)) return true;
    if (g_strcmp0(type, "Polygon") == 0 && json_array_append(polygons, coordinates) == 0) return true;
    if (g_strcmp0(type, "MultiPolygon") == 0 && json_array_extend(polygons, coordinates) == 0) return true;
    if (g_strcmp0(type, "GeometryCollection") != 0 || depth == NESTING_MAX)
        return wp_fail(error, WP_ERROR_INVALID,
                       "its geometry is %.40s, and a region needs a Polygon or a MultiPolygon with coordinates",
                       type ? type : "missing");
    for (size_t i = 0; i < json_array_size(members); i++)
        if (!collect_polygons(json_array_get(members, i), depth + 1, polygons, error)) return false;
    return true;
}

static json_t *find_label(json_t *properties, const char *field, GError **error)
{
    json_t *found = json_object_get(properties, field), *value;
    g_autoptr(GString) fields = g_string_new(NULL);
    const char *key;
    json_object_foreach (properties, key, value) {
        if (!found && g_ascii_strcasecmp(key, field) == 0) found = value;
        if (fields->len < LISTED_FIELDS_MAX) g_string_append_printf(fields, fields->len ? ", %.60s" : "%.60s", key);
    }
    if (json_is_string(found)) return json_incref(found);
    g_auto(WpBytes) text = {0};
    if (json_is_number(found)) wp_json_add(&text, found);
    if (text.size) return json_stringn(text.data, text.size);
    if (found)
        wp_error_set(error, WP_ERROR_INVALID,
                     "its \"%.60s\" is not text: choose another label=, or for a shapefile name its encoding=", field);
    else
        wp_error_set(error, WP_ERROR_INVALID,
                     "it has no field \"%.60s\": name the one that labels the regions with label=. It has %s", field,
                     fields->len ? fields->str : "none");
    return NULL;
}

static bool add_feature(json_t *feature, const char *field, json_t *out, GError **error)
{
    g_autoptr(json_t) polygons = json_array();
    json_t *properties = json_object_get(feature, "properties");
    if (!collect_polygons(json_object_get(feature, "geometry"), 0, polygons, error)) return false;
    /* What GET gave can be PUT again. */
    json_t *label = find_label(properties,
                               field                                                                       ? field
                               : json_object_size(properties) == 1 && json_object_get(properties, "label") ? "label"
                                                                                                           : "name",
                               error);
    if (label)
        json_array_append_new(out, json_pack("{s:s, s:{s:o}, s:{s:s, s:O}}", "type", "Feature", "properties", "label",
                                             label, "geometry", "type", "MultiPolygon", "coordinates", polygons));
    return label != NULL;
}

json_t *wp_region_geojson_normalize(json_t *geojson, const char *field, const char *bare_label, GError **error)
{
    const char *type = wp_json_text(geojson, "type");
    g_autoptr(json_t) features =
        g_strcmp0(type, "FeatureCollection") == 0 ? json_incref(json_object_get(geojson, "features"))
        : g_strcmp0(type, "Feature") == 0
            ? json_pack("[O]", geojson)
            : json_pack("[{s:O, s:{s:s}}]", "geometry", geojson, "properties", field ? field : "name", bare_label);
    g_autoptr(json_t) out = json_array();
    for (size_t i = 0; i < json_array_size(features); i++)
        if (!add_feature(json_array_get(features, i), field, out, error)) {
            g_prefix_error(error, "feature %zu: ", i + 1);
            return NULL;
        }
    if (json_array_size(out)) return json_pack("{s:s, s:O}", "type", "FeatureCollection", "features", out);
    wp_error_set(error, WP_ERROR_INVALID, "the file has no features");
    return NULL;
}
