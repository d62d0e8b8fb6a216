/* Which days a selector of opening hours means, and when the sun rises and sets. */
#pragma once
#include "world/hours/rules.h"

/* Days are numbered as in WpLocalTime. The selector is not that of a holiday. */
bool wp_selector_matches(const WpDaySelector *selector, int day);

/* The minutes from that day's midnight to an event of the sun. Where the sun stays up all day, it rises at the day's
 * start and sets at its end. Where it stays down, it does both at noon. */
int wp_sun_minutes(WpDayEvent event, int day, WpPoint point, GTimeZone *zone);
