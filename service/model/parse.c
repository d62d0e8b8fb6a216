#include "model/parse.h"
#include "base/number.h"
#include "base/text.h"
#include <math.h>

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

bool wp_parse_tag(const char *text, WpFilter *all, GError **error)
{
    const char *equals = strchr(text, '=');
    g_autoptr(WpFilter) tag = wp_filter_new(WP_FILTER_TAG);
    tag->key = g_strstrip(equals ? g_strndup(text, equals - text) : g_strdup(text));
    if (equals) tag->values = g_strsplit(equals + 1, ",", WP_TAG_VALUES_MAX + 1);
    for (GStrv value = tag->values; value && *value; value++)
        g_strstrip(*value);
    if (!*tag->key || (tag->values && (!*tag->values || g_strv_contains((const char *const *)tag->values, ""))))
        return wp_fail(error, WP_ERROR_INVALID, "tag: give KEY, KEY=VALUE or KEY=VALUE,VALUE, not \"%.60s\"", text);
    if (equals && g_strv_length(tag->values) > WP_TAG_VALUES_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "tag: give at most %d values", WP_TAG_VALUES_MAX);
    if (equals && g_strv_contains((const char *const *)tag->values, "*")) g_clear_pointer(&tag->values, g_strfreev);
    wp_filter_add(all, g_steal_pointer(&tag));
    return true;
}

bool wp_parse_q(const char *text, WpFilter *all, GError **error G_GNUC_UNUSED)
{
    if (!*text) return true; /* an empty search box */
    WpBytes folded = {0};
    wp_text_add_folded(&folded, wp_span_of_text(text));
    WpFilter *filter = wp_filter_new(WP_FILTER_TEXT);
    filter->text = wp_bytes_text(&folded);
    wp_filter_add(all, filter);
    return true;
}

bool wp_parse_bbox(const char *text, WpFilter *all, GError **error)
{
    double edges[6] = {0};
    WpSpan list = wp_span_of_text(text), item;
    int count = 0;
    bool valid = true;
    while (valid && wp_text_next_item(&list, ',', &item))
        valid = count < 6 && wp_number_parse(item, &edges[count++]);
    if (count == 6) memmove(edges + 2, edges + 3, 2 * sizeof *edges); /* places have no height */
    for (int i = 0; i < 4; i++)
        valid &= fabs(edges[i]) <= (i % 2 ? 90 : 180);
    if (!valid || (count != 4 && count != 6) || edges[1] > edges[3])
        return wp_fail(error, WP_ERROR_INVALID,
                       "bbox: give west,south,east,north in degrees on the globe, south not above north, not \"%.80s\"",
                       text);
    WpFilter *box = wp_filter_new(WP_FILTER_BOX);
    box->extent = wp_extent_from_degrees(edges[0], edges[1], edges[2], edges[3]);
    wp_filter_add(all, box);
    return true;
}
