#include "model/place_rule.h"

enum { PLACE_KEY = 1, BUILDING = 2, NAME = 4 };

unsigned wp_place_rule_key_bits(WpSpan key)
{
    static const struct {
        const char *key;
        unsigned bits;
    } keys[] = {{"amenity", PLACE_KEY},   {"shop", PLACE_KEY},
                {"tourism", PLACE_KEY},   {"leisure", PLACE_KEY},
                {"historic", PLACE_KEY},  {"office", PLACE_KEY},
                {"craft", PLACE_KEY},     {"healthcare", PLACE_KEY},
                {"emergency", PLACE_KEY}, {"public_transport", PLACE_KEY},
                {"building", BUILDING},   {"name", NAME}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (wp_span_equal(key, wp_span_of_text(keys[i].key))) return keys[i].bits;
    return 0;
}

bool wp_place_rule_accepts_keys(unsigned key_bits)
{
    return key_bits & PLACE_KEY || (key_bits & BUILDING && key_bits & NAME);
}

static bool has_tag(WpSpan tags, const char *key, const char *value)
{
    for (WpSpan pair; wp_tags_next(&tags, &pair);)
        if (g_str_equal(pair.data, key) && g_str_equal(pair.data + strlen(key) + 1, value)) return true;
    return false;
}

bool wp_place_rule_accepts_tags(WpKind kind, WpSpan tags)
{
    /* A boundary is a multipolygon in all but name, and many nature reserves are mapped as one. */
    return kind == WP_KIND_WAY || has_tag(tags, "type", "multipolygon") || has_tag(tags, "type", "boundary");
}

bool wp_place_rule_is_area(WpSpan tags)
{
    return !has_tag(tags, "area", "no");
}
