/* Finds out whether rings touch or cross themselves or each other. */
#pragma once
#include "geo/paths.h"

/* The number of pairs of edges that meet, other than neighbours at their corner. It is -1 if they are too many to
 * repair, or if counting them would take too long. */
int64_t wp_count_contacts(const WpPaths *rings);
