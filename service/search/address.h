/* Finds the postal address of a place, from its tags and the boundaries around it. */
#pragma once
#include "model/address.h"
#include "model/query.h"

/* The boundaries are sorted from the smallest. The place's own tags come before them. Where neither tells the
 * country's code, the place's position does. */
WpPostalAddress wp_address_of(const WpHit *place, WpLayer layer, const WpHits *boundaries);
