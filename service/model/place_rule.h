/* The rule for which OSM ways and relations are places. Every tagged node is one. */
#pragma once
#include "model/place.h"

/* It goes up whenever the same file and options would give other places, so that `serve FILE` imports again. */
enum { WP_PLACE_RULE_REVISION = 1 };

/* The rule is applied in two steps, since most objects can be dropped by their keys alone, before any value is read.
 * This gives the bits that a key contributes, all of them below 128. */
unsigned wp_place_rule_key_bits(WpSpan key);

/* Whether an object whose keys have these bits between them could be a place. */
bool wp_place_rule_accepts_keys(unsigned key_bits);

/* The second step, for an object that has passed the first. The tags are packed. */
bool wp_place_rule_accepts_tags(WpKind kind, WpSpan tags);

/* Whether a closed way with these tags is an area, and not a line. */
bool wp_place_rule_is_area(WpSpan tags);
