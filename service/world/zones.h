/* The time zone at a position, by the table of tz-lookup. Any thread may call. */
#pragma once
#include "geo/box.h"

/* A zone of the time zone database. */
typedef struct {
    const char *name;
    char country[3]; /* empty at sea; a territory such as Puerto Rico has its own code */
    WpPoint town;    /* the one that it is named after */
} WpZone;

const WpZone *wp_zone_at(WpPoint point);

/* The zone's offsets, which last as long as the process. NULL if this machine's database lacks the zone. */
GTimeZone *wp_zone_rules(const WpZone *zone);

/* cmake/pack_zones.py writes these. The tree begins with a grid, and goes on with four quarters for each cell that is
 * split. A negative number is a zone, from -1 down. Any other says how many groups of four to skip. */
extern const WpZone wp_zones[];
extern const size_t wp_zone_count;
extern const int16_t wp_zone_tree[];
