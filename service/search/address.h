/* Finds the postal address of a place, from its tags and the boundaries around it. */
#pragma once
#include "model/address.h"
#include "search/request.h"

/* The boundaries are sorted from the smallest. The place's own tags come before them, unless only the boundary has
 * a name in the language, which may be NULL. Where neither tells the country, the position does. */
WpPostalAddress wp_address_of(const WpHit *place, WpLayer layer, const WpHits *boundaries, const char *language);

/* Whether a boundary is that of a town with its own administration. */
bool wp_is_municipality(const WpKnownTags *boundary);

/* The row's name in the language, which may be NULL, or else its own name or brand. NULL if it has none. */
const char *wp_row_name(const WpHit *row, const char *language);

/* Appends an answer's name and address. A place with no name gets its category's, from `category_names` unless that is
 * NULL. */
void wp_found_add_label(WpBytes *label, const WpFound *found, const char *language, const char *const *category_names);

/* Appends that of what is at a position. */
void wp_reverse_add_label(WpBytes *label, const WpHit *found, const WpPostalAddress *address);
