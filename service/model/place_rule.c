#include "model/place_rule.h"
#include "base/text.h"

/* The keys that make a place by themselves, and those that do beside a name. */
#define PLACE_KEYS "amenity shop tourism leisure historic office craft healthcare emergency public_transport"
#define NAMED_KEYS "building aeroway place natural landuse man_made military water"

enum { ENOUGH = 1, NEEDS_NAME = 2, NAME = 4 };

const char *wp_objects_name(WpObjects objects)
{
    return (const char *const[]){"all", "pois", "nodes"}[objects];
}

unsigned wp_place_rule_key_bits(const void *context, WpSpan span)
{
    const WpPlaceRule *rule = context;
    g_autofree char *key = g_strndup(span.data, span.size);
    if (wp_parameters_find(&rule->keep, key)) return ENOUGH;
    if (rule->objects == WP_OBJECTS_NODES) return 0;
    const bool all = rule->objects == WP_OBJECTS_ALL;
    if (wp_words_contain(PLACE_KEYS, key) || (all && wp_words_contain("addr:housenumber boundary", key))) return ENOUGH;
    if (wp_words_contain(NAMED_KEYS " railway boundary", key) || (all && g_str_equal(key, "highway")))
        return NEEDS_NAME;
    return g_str_equal(key, "name") ? NAME : 0;
}

bool wp_place_rule_accepts_keys(unsigned key_bits)
{
    return key_bits & ENOUGH || (key_bits & NEEDS_NAME && key_bits & NAME);
}

/* Whether the key has one of the values, which are separated by spaces. */
static bool has_value(WpSpan tags, const char *key, const char *values)
{
    const char *value = wp_tags_find(tags, key);
    return value && wp_words_contain(values, value);
}

static bool has_any_key(WpSpan tags, const char *keys)
{
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (wp_words_contain(keys, pair.data)) return true;
    return false;
}

static bool is_closed_way_a_line(WpSpan tags)
{
    if (has_value(tags, "area", "yes no")) return has_value(tags, "area", "no");
    if (wp_tags_find(tags, "highway"))
        return !has_value(tags, "highway", "services rest_area platform bus_stop elevator");
    if (has_value(tags, "leisure", "track") || has_value(tags, "waterway", "river stream canal ditch drain") ||
        has_value(tags, "railway", "rail tram subway light_rail narrow_gauge miniature monorail funicular"))
        return true;
    /* A school is often mapped as its fence, and is an area all the same. */
    return wp_tags_find(tags, "barrier") &&
           (has_value(tags, "historic", "citywalls wall") ||
            !has_any_key(tags, PLACE_KEYS " " NAMED_KEYS " boundary addr:housenumber"));
}

WpShapeForm wp_place_rule_form(WpKind kind, WpSpan tags, bool is_closed)
{
    if (kind == WP_KIND_WAY) return is_closed && !is_closed_way_a_line(tags) ? WP_FORM_AREA : WP_FORM_LINES;
    /* A boundary is a multipolygon in all but name, and many nature reserves are mapped as one. */
    if (has_value(tags, "type", "multipolygon boundary")) return WP_FORM_AREA;
    return has_value(tags, "type", "site") ? WP_FORM_SITE : WP_FORM_LINES;
}

/* Whether this tag makes a place of an object that has a name. */
static bool counts_with_name(WpKind kind, const char *key, const char *value)
{
    if (g_str_equal(key, "railway")) return g_str_equal(value, "station");
    if (g_str_equal(key, "boundary")) return wp_words_contain("national_park protected_area", value);
    /* These carry the name of a whole coast, or a letter. */
    if (kind == WP_KIND_WAY && g_str_equal(key, "natural")) return !g_str_equal(value, "coastline");
    if (kind == WP_KIND_WAY && g_str_equal(key, "aeroway")) return !g_str_equal(value, "taxiway");
    return wp_words_contain(NAMED_KEYS, key);
}

static bool is_poi(WpKind kind, WpSpan tags, bool has_name)
{
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (wp_words_contain(PLACE_KEYS, pair.data) ||
            (has_name && counts_with_name(kind, pair.data, pair.data + strlen(pair.data) + 1)))
            return true;
    return false;
}

static bool is_kept(const WpPlaceRule *rule, WpSpan tags)
{
    WP_FOR_EACH (wanted, &rule->keep) {
        const char *value = wp_tags_find(tags, wanted->name);
        if (value && !*wanted->value) return true;
        for (WpSpan list = value ? wp_span_of_text(value) : (WpSpan){0}, item; wp_text_next_item(&list, ';', &item);)
            if (wp_span_equal(item, wp_span_of_text(wanted->value))) return true;
    }
    return false;
}

unsigned wp_place_rule_layers(const WpPlaceRule *rule, WpKind kind, WpShapeForm form, WpSpan tags)
{
    const bool all = rule->objects == WP_OBJECTS_ALL, has_name = wp_tags_find(tags, "name") != NULL;
    const bool may_be_place = rule->objects != WP_OBJECTS_NODES && (kind == WP_KIND_WAY || form != WP_FORM_LINES);
    const bool is_place = is_kept(rule, tags) || (may_be_place && is_poi(kind, tags, has_name)) ||
                          (all && form != WP_FORM_LINES && wp_tags_find(tags, "addr:housenumber"));
    const bool is_street = all && kind == WP_KIND_WAY && has_name && wp_tags_find(tags, "highway");
    const bool is_boundary = all && form == WP_FORM_AREA && has_value(tags, "boundary", "administrative");
    return is_place << WP_LAYER_PLACES | is_street << WP_LAYER_STREETS | is_boundary << WP_LAYER_BOUNDARIES;
}
