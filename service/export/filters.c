#include "export/filters.h"
#include "base/number.h"
#include "model/filter_parameters.h"
#include "model/parse.h"

enum { REPEATS_MAX = 64 };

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

static bool read_single(const json_t *request, const char *name, WpParameters *filters, GError **error)
{
    const json_t *value = json_object_get(request, name);
    g_autofree char *text = text_of(value);
    if (text) wp_parameters_add(filters, name, text);
    return text || !value || wp_fail(error, WP_ERROR_INVALID, "%s: give it as in a query string", name);
}

static bool read_repeated(const json_t *request, const char *name, WpParameters *filters, GError **error)
{
    const json_t *values = json_object_get(request, name);
    for (size_t i = 0; values && i < (json_is_array(values) ? json_array_size(values) : 1); i++) {
        const char *text = json_string_value(json_is_array(values) ? json_array_get(values, i) : values);
        if (!text || i == REPEATS_MAX)
            return wp_fail(error, WP_ERROR_INVALID, "%s: give a string such as \"amenity=cafe\", or a list of up to %d",
                           name, REPEATS_MAX);
        wp_parameters_add(filters, name, text);
    }
    return true;
}

bool wp_export_filters_read(const json_t *request, WpParameters *filters, GError **error)
{
    for (const WpFilterParameter *filter = wp_filter_parameters; filter->name; filter++)
        if (!(filter->repeatable ? read_repeated : read_single)(request, filter->name, filters, error)) return false;
    return read_single(request, "geometry", filters, error) && read_single(request, "lat", filters, error) &&
           read_single(request, "lon", filters, error) && read_single(request, "radius", filters, error);
}

static bool apply_circle(const WpParameters *filters, WpQuery *query, GError **error)
{
    const char *lat = wp_parameters_find(filters, "lat"), *lon = wp_parameters_find(filters, "lon"),
               *radius = wp_parameters_find(filters, "radius");
    if (!lat && !lon && !radius) return true;
    if (!lat || !lon || !radius)
        return wp_fail(error, WP_ERROR_INVALID, "%s: it is missing, and a circle needs lat, lon and radius",
                       !lat   ? "lat"
                       : !lon ? "lon"
                              : "radius");
    return wp_parse_origin(lat, lon, &query->origin, error) && wp_parse_radius(radius, &query->radius_mm, error);
}

bool wp_export_filters_apply(const WpParameters *filters, WpQuery *query, WpRegionSource *regions,
                             const WpDeadline *deadline, GError **error)
{
    WpFilterParser parser = {
        .all = query->filter, .time = &query->time_parameters, .regions = regions, .deadline = deadline};
    WP_FOR_EACH (filter, filters)
        if (wp_filter_parameter_find(filter->name) && !wp_filter_parse(&parser, filter->name, filter->value, error))
            return false;
    query->layer = parser.layer;
    return wp_query_set_geometry(query, wp_parameters_find(filters, "geometry"), error) &&
           apply_circle(filters, query, error);
}
