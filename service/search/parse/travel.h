/* Reads how somebody travels, as in "within 10 minutes' walk" or "by bike". */
#pragma once
#include "model/travel.h"
#include "search/words/typed.h"

/* Gives the text without those words, or NULL if it has none or nothing else. The mode is WP_TRAVEL_END if only a time
 * is given, and the limit 0 if only a mode is. */
char *wp_cut_travel(const WpTyped *text, WpTravel *travel);
