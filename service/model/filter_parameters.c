#include "model/filter_parameters.h"
#include "base/number.h"
#include "base/text.h"
#include "model/where.h"
#include <math.h>

static bool parse_tag(WpFilterParser *parser, const char *text, GError **error)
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
    wp_filter_add(parser->all, g_steal_pointer(&tag));
    return true;
}

static bool parse_q(WpFilterParser *parser, const char *text, GError **error)
{
    WpPhrase phrase;
    if (!wp_phrase_parse_query(&phrase, text, error)) return false;
    wp_filter_add_words(parser->all, &phrase);
    return true;
}

static bool parse_bbox(WpFilterParser *parser, const char *text, GError **error)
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
    wp_filter_add(parser->all, box);
    return true;
}

static bool parse_where(WpFilterParser *parser, const char *text, GError **error)
{
    return wp_parse_where(text, parser->all, &parser->error_position, error);
}

static bool parse_within(WpFilterParser *parser, const char *text, GError **error)
{
    const char *slash = strchr(text, '/');
    g_autoptr(WpFilter) within = wp_filter_new(WP_FILTER_WITHIN);
    if (!slash) {
        within->text = g_strdup(text);
        wp_filter_add(parser->all, g_steal_pointer(&within));
        return (*text && strchr("nwr", *text) &&
                g_ascii_string_to_signed(text + 1, 10, INT64_MIN, INT64_MAX, NULL, NULL)) ||
               wp_fail(error, WP_ERROR_INVALID,
                       "within: give REGIONS/LABEL, such as countries/Finland, or the id of an area, such as r123");
    }
    g_autofree char *name = g_strndup(text, slash - text);
    within->regions = parser->regions->open(parser->regions, name, parser->deadline, error);
    if (!within->regions) return wp_fail_prefixed(error, "within: ");
    within->region = wp_regions_named(within->regions, slash + 1);
    if (within->region == WP_NO_REGION)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "within: %s has no region labelled \"%.100s\"", name, slash + 1);
    within->extent = (WpExtent){.boxes = {wp_regions_box(within->regions, within->region)}, .count = 1};
    wp_filter_add(parser->all, g_steal_pointer(&within));
    return true;
}

static bool parse_layer(WpFilterParser *parser, const char *text, GError **error)
{
    const WpLayer layer = wp_layer_named(text);
    if (layer == WP_LAYER_END)
        return wp_fail(error, WP_ERROR_INVALID, "layer: give places, streets or boundaries, not \"%.20s\"", text);
    parser->layer = layer;
    return true;
}

static bool parse_category(WpFilterParser *parser, const char *text, GError **error)
{
    g_autoptr(WpFilter) filter = wp_filter_new(WP_FILTER_CATEGORY);
    for (WpSpan list = wp_span_of_text(text), item; wp_text_next_item(&list, ',', &item);) {
        g_autofree char *id = g_strndup(item.data, item.size);
        const WpCategory category = wp_category_find(id);
        if (category == WP_NO_CATEGORY)
            return wp_fail(error, WP_ERROR_INVALID,
                           "category: there is none called \"%.60s\". Give a group such as food, or an id such as "
                           "amenity/cafe: GET /categories lists them",
                           id);
        if (filter->categories.count == WP_TAG_VALUES_MAX)
            return wp_fail(error, WP_ERROR_INVALID, "category: give at most %d", WP_TAG_VALUES_MAX);
        wp_vector_push(&filter->categories, category);
    }
    wp_filter_add(parser->all, g_steal_pointer(&filter));
    return true;
}

static bool set_time(WpFilterParser *parser, const char *name, const char *text, GError **error)
{
    if (parser->time->at) return wp_fail(error, WP_ERROR_INVALID, "%s: give only one of open_at and hours_at", name);
    parser->time->name = name;
    parser->time->at = text;
    return true;
}

static bool parse_hours_at(WpFilterParser *parser, const char *text, GError **error)
{
    return set_time(parser, "hours_at", text, error);
}

static bool parse_open_at(WpFilterParser *parser, const char *text, GError **error)
{
    WpFilter *open = wp_filter_new(WP_FILTER_OPEN);
    open->key = g_strdup(WP_HOURS_KEY);
    wp_filter_add(parser->all, open);
    return set_time(parser, "open_at", text, error);
}

static bool parse_tz(WpFilterParser *parser, const char *text, GError **error)
{
    parser->time->zone = text;
    return wp_time_zone_check(text, error);
}

static bool parse_holiday(WpFilterParser *parser, const char *text, GError **error)
{
    parser->time->has_holidays = true;
    if (g_str_equal(text, "none")) return true;
    for (WpSpan list = wp_span_of_text(text), item; wp_text_next_item(&list, ',', &item);) {
        const bool is_public = wp_span_equal(item, wp_span_of_text("public"));
        if (!is_public && !wp_span_equal(item, wp_span_of_text("school")))
            return wp_fail(error, WP_ERROR_INVALID, "holiday: give public, school, both or none, not \"%.20s\"", text);
        parser->time->holidays |= is_public ? WP_PUBLIC_HOLIDAY : WP_SCHOOL_HOLIDAY;
    }
    return true;
}

const WpFilterParameter wp_filter_parameters[] = {
    {.name = "tag", .parse = parse_tag, .repeatable = true},
    {.name = "q", .parse = parse_q},
    {.name = "bbox", .parse = parse_bbox},
    {.name = "where", .parse = parse_where},
    {.name = "within", .parse = parse_within},
    {.name = "category", .parse = parse_category},
    {.name = "layer", .parse = parse_layer},
    {.name = "open_at", .parse = parse_open_at},
    {.name = "hours_at", .parse = parse_hours_at},
    {.name = "tz", .parse = parse_tz},
    {.name = "holiday", .parse = parse_holiday},
    {0},
};

const WpFilterParameter *wp_filter_parameter_find(const char *name)
{
    for (const WpFilterParameter *parameter = wp_filter_parameters; parameter->name; parameter++)
        if (*name == *parameter->name && g_str_equal(name, parameter->name)) return parameter;
    return NULL;
}

bool wp_filter_parse(WpFilterParser *parser, const char *name, const char *text, GError **error)
{
    return wp_filter_parameter_find(name)->parse(parser, text, error);
}

void wp_filter_parameters_add_names(WpBytes *out)
{
    for (const WpFilterParameter *parameter = wp_filter_parameters; parameter->name; parameter++)
        wp_bytes_printf(out, "%s ", parameter->name);
}
