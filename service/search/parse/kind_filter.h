/* Turns a kind that was read into the parameters of a query. */
#pragma once
#include "model/parameters.h"
#include "search/parse/kind.h"

/* Appends the categories, and the parameters of /near that give all that is asked for but the time. */
void wp_parsed_kind_filter(const WpParsedKind *parsed, const WpTyped *text, WpCategories *categories,
                           WpParameters *filter);
