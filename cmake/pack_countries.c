/* A step of the build. It turns country-coder's borders.json into the table that world/countries.h declares, so that
 * the program parses nothing.
 *
 *   pack_countries BORDERS.json TABLE.c */
#include "geo/shape.h"
#include <jansson.h>
#include <math.h>
#include <stdio.h>

enum { WORDS_PER_LINE = 10 };

static const char *text_of(const json_t *feature, const char *property)
{
    return json_string_value(json_object_get(json_object_get(feature, "properties"), property));
}

/* Codes that are only reserved, such as EU and that of Ascension, have a status. */
static bool is_official(const json_t *features, const char *code)
{
    for (size_t i = 0; code && i < json_array_size(features); i++) {
        const json_t *feature = json_array_get(features, i);
        if (g_strcmp0(text_of(feature, "iso1A2"), code) == 0) return !text_of(feature, "isoStatus");
    }
    return false;
}

/* OpenStreetMap gives the territories of these three a national boundary each, and makes those of others a part of
 * their country. Doing the same keeps an answer from depending on whether an extract has the boundary. */
static const char *code_of(const json_t *features, const json_t *feature)
{
    const char *country = text_of(feature, "country"), *own = text_of(feature, "iso1A2");
    if (!country) return own;
    if (!g_strv_contains((const char *[]){"DK", "GB", "NZ", NULL}, country)) return country;
    if (is_official(features, own)) return own;
    const json_t *groups = json_object_get(json_object_get(feature, "properties"), "groups");
    for (size_t i = 0; i < json_array_size(groups); i++) {
        const char *group = json_string_value(json_array_get(groups, i));
        if (is_official(features, group)) return group;
    }
    return country;
}

static WpPoint point_at(const json_t *ring, size_t index)
{
    const json_t *position = json_array_get(ring, index);
    return (WpPoint){.lon_e7 = (int32_t)lround(json_number_value(json_array_get(position, 0)) * 1e7),
                     .lat_e7 = (int32_t)lround(json_number_value(json_array_get(position, 1)) * 1e7)};
}

static bool is_anticlockwise(const json_t *ring)
{
    double twice_area = 0;
    for (size_t i = 1; i < json_array_size(ring); i++) {
        const WpPoint from = point_at(ring, i - 1), to = point_at(ring, i);
        twice_area += ((double)from.lon_e7 - to.lon_e7) * ((double)from.lat_e7 + to.lat_e7);
    }
    return twice_area > 0;
}

/* A shape's outer rings go anticlockwise, and its holes clockwise. */
static void add_ring(WpPaths *paths, const json_t *ring, WpPathRole role)
{
    const bool reversed = is_anticlockwise(ring) != (role == WP_PATH_OUTER);
    const size_t count = json_array_size(ring);
    for (size_t i = 0; i < count; i++)
        wp_paths_add_point(paths, point_at(ring, reversed ? count - 1 - i : i));
    wp_paths_end(paths, role);
}

static void add_polygon(GString *table, const char *code, const json_t *rings)
{
    g_auto(WpPaths) paths = {0};
    for (size_t i = 0; i < json_array_size(rings); i++)
        add_ring(&paths, json_array_get(rings, i), i ? WP_PATH_HOLE : WP_PATH_OUTER);
    WP_AUTO_VECTOR WpU32Vector words = {0};
    const WpShape *shape = wp_shape_pack(&paths, &words);
    g_string_append_printf(table, "{\"%s\", {.west = %d, .south = %d, .east = %d, .north = %d}, (const uint32_t[]){",
                           code, shape->box.west, shape->box.south, shape->box.east, shape->box.north);
    for (size_t i = 0; i < wp_shape_words(shape); i++)
        g_string_append_printf(table, "%s%uU,", i % WORDS_PER_LINE ? "" : "\n", words.items[i]);
    g_string_append(table, "}},\n");
}

int main(int count, char **arguments)
{
    json_t *borders = count == 3 ? json_load_file(arguments[1], 0, NULL) : NULL;
    const json_t *features = json_object_get(borders, "features");
    if (!features) {
        g_printerr("pack_countries: give country-coder's borders.json, and the file to write\n");
        return 1;
    }
    g_autoptr(GString) table =
        g_string_new("#include \"world/countries.h\"\nconst WpCountryPolygon wp_country_polygons[] = {\n");
    for (size_t i = 0; i < json_array_size(features); i++) {
        const json_t *feature = json_array_get(features, i),
                     *polygons = json_object_get(json_object_get(feature, "geometry"), "coordinates");
        const char *code = code_of(features, feature);
        for (size_t polygon = 0; code && polygon < json_array_size(polygons); polygon++)
            add_polygon(table, code, json_array_get(polygons, polygon));
    }
    g_string_append(table, "{.shape = NULL}};\n");
    json_decref(borders);
    g_autoptr(GError) error = NULL;
    if (g_file_set_contents(arguments[2], table->str, (gssize)table->len, &error)) return 0;
    g_printerr("pack_countries: %s\n", error->message);
    return 1;
}
