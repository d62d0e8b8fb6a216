/* The query filters, from JSON instead of a query string. */
#include "base/number.h"
#include "export/plan.h"
#include "model/parse.h"
#include "model/where.h"

enum { TAGS_MAX = 64 };

/* A value as a query string would have it: a number as text, and a list of numbers with commas between. */
static char *text_of(const json_t *value)
{
    if (json_is_string(value)) return g_strdup(json_string_value(value));
    g_auto(WpBytes) text = {0};
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < MAX(json_array_size(value), 1); i++) {
        const json_t *number = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_number(number)) return NULL;
        wp_bytes_printf(&text, i ? ",%s" : "%s", wp_number_format(digits, json_number_value(number)));
    }
    return g_strdup(wp_bytes_text(&text));
}

static bool read_tags(const json_t *tags, WpFilter *all, GError **error)
{
    for (size_t i = 0; tags && i < (json_is_array(tags) ? json_array_size(tags) : 1); i++) {
        const char *tag = json_string_value(json_is_array(tags) ? json_array_get(tags, i) : tags);
        if (!tag || i == TAGS_MAX)
            return wp_fail(error, WP_ERROR_INVALID,
                           "tag: give a string such as \"amenity=cafe\", or a list of up to %d", TAGS_MAX);
        if (!wp_parse_tag(tag, all, error)) return false;
    }
    return true;
}

static bool read_circle(WpQuery *query, const char *lat_text, const char *lon_text, const char *radius, GError **error)
{
    if (!lat_text && !lon_text && !radius) return true;
    if (!lat_text || !lon_text || !radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: it is missing, and a circle needs lat, lon and radius",
                       !lat_text   ? "lat"
                       : !lon_text ? "lon"
                                   : "radius");
    double lat, lon;
    if (!wp_parse_number("lat", lat_text, -90, 90, &lat, error) ||
        !wp_parse_number("lon", lon_text, -180, 180, &lon, error))
        return false;
    query->origin = wp_origin_at(lon, lat);
    return wp_parse_radius(radius, &query->radius_mm, error);
}

bool wp_export_filters_read(WpQuery *query, json_t *request, WpRegionSets *region_sets, const WpWatch *watch,
                            GError **error)
{
    enum { Q, BBOX, WHERE, WITHIN, LAT, LON, RADIUS, END };
    static const char *const names[END] = {"q", "bbox", "where", "within", "lat", "lon", "radius"};
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < END; i++) {
        const json_t *value = json_object_get(request, names[i]);
        g_ptr_array_add(owned, text_of(value));
        if (value && !owned->pdata[i])
            return wp_fail(error, WP_ERROR_INVALID, "%s: give it as in a query string", names[i]);
    }
    char **given = (char **)owned->pdata;
    WpFilter *all = query->filter;
    unsigned position;
    return read_tags(json_object_get(request, "tag"), all, error) && (!given[Q] || wp_parse_q(given[Q], all, error)) &&
           (!given[BBOX] || wp_parse_bbox(given[BBOX], all, error)) &&
           (!given[WHERE] || wp_parse_where(given[WHERE], all, &position, error)) &&
           (!given[WITHIN] || wp_region_sets_add_within(region_sets, given[WITHIN], all, watch, error)) &&
           read_circle(query, given[LAT], given[LON], given[RADIUS], error);
}
