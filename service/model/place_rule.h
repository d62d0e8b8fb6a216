/* The rule for which OSM ways and relations are places, streets and boundaries. Every tagged node is a place. */
#pragma once
#include "model/parameters.h"
#include "model/place.h"

/* It goes up whenever the same file and options would give other places, so that `serve FILE` imports again. */
enum { WP_PLACE_RULE_REVISION = 2 };

/* The values of `objects`. */
typedef enum { WP_OBJECTS_ALL, WP_OBJECTS_POIS, WP_OBJECTS_NODES, WP_OBJECTS_END } WpObjects;

/* The user's part of the rule. It starts as {0}, which is the default. */
typedef struct {
    WpObjects objects;
    bool roads;
    WpParameters keep; /* more tags that make a place, as keys and values; an empty value stands for any */
} WpPlaceRule;

const char *wp_objects_name(WpObjects objects);

/* Whether any way or relation can pass. */
static inline bool wp_place_rule_takes_shapes(const WpPlaceRule *rule)
{
    return rule->objects != WP_OBJECTS_NODES || rule->keep.count || rule->roads;
}

/* The rule is applied in two steps, since most objects can be dropped by their keys alone, before any value is read.
 * This gives the bits that a key contributes, all of them below 2^15. `rule` is a WpPlaceRule. */
unsigned wp_place_rule_key_bits(const void *rule, WpSpan key);

/* Whether an object whose keys have these bits between them could pass. */
bool wp_place_rule_accepts_keys(unsigned key_bits);

/* Whether it could be a road or a turn restriction, if those are wanted. */
bool wp_place_rule_suspects_road(unsigned key_bits);

/* What the members of a way or a relation stand for. */
typedef enum {
    WP_FORM_LINES,
    WP_FORM_AREA, /* the outline of an area */
    WP_FORM_SITE, /* areas, lines and points, each of its own */
} WpShapeForm;

/* What the rule makes of an object. */
typedef struct {
    WpShapeForm form;
    unsigned layers; /* a bit for each WpLayer that it is in */
} WpRuling;

/* The second step. The tags are packed, and `key_bits` has the bits of each one's key. `is_closed` says whether a way
 * ends at its first node. */
WpRuling wp_place_rule_apply(const WpPlaceRule *rule, WpKind kind, WpSpan tags, const uint16_t *key_bits,
                             bool is_closed);
