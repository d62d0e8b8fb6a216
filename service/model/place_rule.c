#include "model/place_rule.h"
#include "base/text.h"

/* The keys whose values the rule reads. */
typedef enum {
    OTHER,
    AREA,
    HIGHWAY,
    LEISURE,
    WATERWAY,
    RAILWAY,
    HISTORIC,
    TYPE,
    BOUNDARY,
    NATURAL,
    AEROWAY,
    READ_KEY_END
} ReadKey;

/* A key's bits. The first two depend on the options, and the highest ones are its ReadKey. */
enum {
    ENOUGH = 1,     /* the object may pass, whatever its other keys are */
    NEEDS_NAME = 2, /* the object may pass if it also has a name */
    NAME = 4,
    PLACE = 8,        /* it makes a place by itself */
    NAMED_PLACE = 16, /* it does beside a name */
    HOUSENUMBER = 32,
    BARRIER = 64,
    ROAD = 128, /* it is set only if roads are wanted */
    READ_KEY = 256
};

#define READS(key) ((key)*READ_KEY)

static const struct {
    const char *key;
    unsigned bits;
} keys[] = {
    {"name", NAME},
    {"amenity", PLACE},
    {"shop", PLACE},
    {"tourism", PLACE},
    {"leisure", PLACE | READS(LEISURE)},
    {"historic", PLACE | READS(HISTORIC)},
    {"office", PLACE},
    {"craft", PLACE},
    {"healthcare", PLACE},
    {"emergency", PLACE},
    {"public_transport", PLACE},
    {"building", NAMED_PLACE},
    {"aeroway", NAMED_PLACE | READS(AEROWAY)},
    {"place", NAMED_PLACE},
    {"natural", NAMED_PLACE | READS(NATURAL)},
    {"landuse", NAMED_PLACE},
    {"man_made", NAMED_PLACE},
    {"military", NAMED_PLACE},
    {"water", NAMED_PLACE},
    {"addr:housenumber", HOUSENUMBER},
    {"barrier", BARRIER},
    {"area", READS(AREA)},
    {"highway", READS(HIGHWAY)},
    {"waterway", READS(WATERWAY)},
    {"railway", READS(RAILWAY)},
    {"type", READS(TYPE)},
    {"boundary", READS(BOUNDARY)},
};

const char *wp_objects_name(WpObjects objects)
{
    return (const char *const[]){"all", "pois", "nodes"}[objects];
}

static bool is_key(WpSpan key, const char *text)
{
    return (!key.size || *key.data == *text) && wp_span_equal(key, wp_span_of_text(text));
}

unsigned wp_place_rule_key_bits(const void *context, WpSpan key)
{
    const WpPlaceRule *rule = context;
    unsigned bits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(keys) && !bits; i++)
        if (is_key(key, keys[i].key)) bits = keys[i].bits;
    if (rule->roads && (is_key(key, "highway") || is_key(key, "route") || is_key(key, "man_made") ||
                        is_key(key, "railway") || wp_span_starts_with(key, "restriction")))
        bits |= ROAD;
    WP_FOR_EACH (wanted, &rule->keep)
        if (is_key(key, wanted->name)) return bits | ENOUGH;
    if (rule->objects == WP_OBJECTS_NODES) return bits;
    const bool all = rule->objects == WP_OBJECTS_ALL;
    const ReadKey read = bits / READ_KEY;
    if (bits & PLACE || (all && (bits & HOUSENUMBER || read == BOUNDARY))) return bits | ENOUGH;
    if (bits & NAMED_PLACE || read == RAILWAY || read == BOUNDARY || (all && read == HIGHWAY)) return bits | NEEDS_NAME;
    return bits;
}

bool wp_place_rule_accepts_keys(unsigned key_bits)
{
    return key_bits & ENOUGH || (key_bits & NEEDS_NAME && key_bits & NAME);
}

bool wp_place_rule_suspects_road(unsigned key_bits)
{
    return key_bits & ROAD;
}

/* What one pass over an object's tags shows. */
typedef struct {
    unsigned bits;
    const char *values[READ_KEY_END]; /* or NULL; of a repeated key the last value counts */
    bool counts_with_name;            /* some tag makes a place of it, if it has a name */
} Facts;

/* Whether the key has one of the values, which are separated by spaces. */
static bool has_value(const Facts *facts, ReadKey key, const char *values)
{
    return facts->values[key] && wp_words_contain(values, facts->values[key]);
}

static bool counts_with_name(WpKind kind, unsigned bits, const char *value)
{
    const ReadKey key = bits / READ_KEY;
    if (key == RAILWAY) return g_str_equal(value, "station");
    if (key == BOUNDARY) return wp_words_contain("national_park protected_area", value);
    /* These carry the name of a whole coast, or a letter. */
    if (kind == WP_KIND_WAY && key == NATURAL) return !g_str_equal(value, "coastline");
    if (kind == WP_KIND_WAY && key == AEROWAY) return !g_str_equal(value, "taxiway");
    return bits & NAMED_PLACE;
}

static Facts facts_of(WpKind kind, WpSpan tags, const uint16_t *key_bits)
{
    Facts facts = {0};
    for (WpSpan pair; wp_tags_next(&tags, &pair); key_bits++) {
        const char *value = facts.values[*key_bits / READ_KEY] = *key_bits >= READ_KEY ? wp_pair_value(pair) : "";
        facts.bits |= *key_bits % READ_KEY;
        facts.counts_with_name |= counts_with_name(kind, *key_bits, value);
    }
    return facts;
}

static bool is_closed_way_a_line(const Facts *facts)
{
    if (has_value(facts, AREA, "yes no")) return has_value(facts, AREA, "no");
    if (facts->values[HIGHWAY]) return !has_value(facts, HIGHWAY, "services rest_area platform bus_stop elevator");
    if (has_value(facts, LEISURE, "track") || has_value(facts, WATERWAY, "river stream canal ditch drain") ||
        has_value(facts, RAILWAY, "rail tram subway light_rail narrow_gauge miniature monorail funicular"))
        return true;
    /* A school is often mapped as its fence, and is an area all the same. */
    const bool is_more = facts->bits & (PLACE | NAMED_PLACE | HOUSENUMBER) || facts->values[BOUNDARY];
    return facts->bits & BARRIER && (has_value(facts, HISTORIC, "citywalls wall") || !is_more);
}

static WpShapeForm form_of(WpKind kind, const Facts *facts, bool is_closed)
{
    if (kind == WP_KIND_WAY) return is_closed && !is_closed_way_a_line(facts) ? WP_FORM_AREA : WP_FORM_LINES;
    /* A boundary is a multipolygon in all but name, and many nature reserves are mapped as one. */
    if (has_value(facts, TYPE, "multipolygon boundary")) return WP_FORM_AREA;
    return has_value(facts, TYPE, "site") ? WP_FORM_SITE : WP_FORM_LINES;
}

static bool is_asked_for(const WpPlaceRule *rule, WpSpan tags)
{
    WP_FOR_EACH (wanted, &rule->keep) {
        const char *value = wp_tags_find(tags, wanted->name);
        if (value && !*wanted->value) return true;
        for (WpSpan list = value ? wp_span_of_text(value) : (WpSpan){0}, item; wp_text_next_item(&list, ';', &item);)
            if (wp_span_equal(item, wp_span_of_text(wanted->value))) return true;
    }
    return false;
}

WpRuling wp_place_rule_apply(const WpPlaceRule *rule, WpKind kind, WpSpan tags, const uint16_t *key_bits,
                             bool is_closed)
{
    const Facts facts = facts_of(kind, tags, key_bits);
    const WpShapeForm form = form_of(kind, &facts, is_closed);
    const bool all = rule->objects == WP_OBJECTS_ALL, has_name = facts.bits & NAME;
    const bool may_be_place = rule->objects != WP_OBJECTS_NODES && (kind == WP_KIND_WAY || form != WP_FORM_LINES);
    const bool is_poi = facts.bits & PLACE || (has_name && facts.counts_with_name);
    const bool is_place = is_asked_for(rule, tags) || (may_be_place && is_poi) ||
                          (all && form != WP_FORM_LINES && facts.bits & HOUSENUMBER);
    const bool is_street = all && kind == WP_KIND_WAY && has_name && facts.values[HIGHWAY];
    const bool is_boundary = all && form == WP_FORM_AREA && has_value(&facts, BOUNDARY, "administrative");
    return (WpRuling){form,
                      is_place << WP_LAYER_PLACES | is_street << WP_LAYER_STREETS | is_boundary << WP_LAYER_BOUNDARIES};
}
