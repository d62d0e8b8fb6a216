#include "model/parse.h"
#include "base/number.h"
#include "base/text.h"

bool wp_parse_number(const char *name, const char *text, double min, double max, double *value, GError **error)
{
    return (wp_number_parse(wp_span_of_text(text), value) && *value >= min && *value <= max) ||
           wp_fail(error, WP_ERROR_INVALID, "%s: give a decimal number from %g to %g, with a point, not \"%.40s\"",
                   name, min, max, text);
}

bool wp_parse_limit(const char *text, bool capped, uint32_t *limit, GError **error)
{
    uint64_t value;
    if (!g_ascii_string_to_unsigned(text, 10, 1, capped ? UINT64_MAX : WP_LIMIT_MAX, &value, NULL))
        return wp_fail(error, WP_ERROR_INVALID, "limit: give a whole number from 1 to %d, not \"%.40s\"", WP_LIMIT_MAX,
                       text);
    *limit = MIN(value, WP_LIMIT_MAX);
    return true;
}

bool wp_parse_radius(const char *text, int64_t *radius_mm, GError **error)
{
    static const struct {
        const char *suffix;
        double metres;
    } units[] = {{"km", 1000}, {"mi", 1609.344}, {"m", 1}, {"", 1}};
    size_t unit = 0;
    while (!g_str_has_suffix(text, units[unit].suffix))
        unit++;
    double value;
    if (!wp_number_parse(wp_text_trim((WpSpan){text, strlen(text) - strlen(units[unit].suffix)}), &value) || value < 0)
        return wp_fail(error, WP_ERROR_INVALID, "radius: give metres, or a distance such as 10km or 5mi, not \"%.40s\"",
                       text);
    /* 1.001 km is 1001 m, though the product of the doubles is a hair less. */
    *radius_mm = wp_radius_mm(value * units[unit].metres * (units[unit].metres == 1 ? 1 : 1 + 1e-15));
    return true;
}

bool wp_parse_origin(const char *lat_text, const char *lon_text, WpOrigin *origin, GError **error)
{
    double lat, lon;
    if ((lat_text && !wp_parse_number("lat", lat_text, -90, 90, &lat, error)) ||
        (lon_text && !wp_parse_number("lon", lon_text, -180, 180, &lon, error)))
        return false;
    if (!lat_text || !lon_text)
        return wp_fail(error, WP_ERROR_INVALID, "%s: it is missing, and a point needs both", lat_text ? "lon" : "lat");
    *origin = wp_origin_at(lon, lat);
    return true;
}
