/* Reads how somebody travels and how far, as in "within 10 minutes' walk", "by bike" or "within 500 m". */
#pragma once
#include "model/travel.h"
#include "search/words/typed.h"

/* Gives the text without those words, or NULL if it has none or nothing else. */
char *wp_cut_travel(const WpTyped *text, WpTypedTravel *travel);
