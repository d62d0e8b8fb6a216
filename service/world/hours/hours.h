/* Whether a place is open, by OpenStreetMap's opening_hours. */
#pragma once
#include "geo/box.h"
#include "world/hours/local_time.h"

#define WP_HOURS_KEY "opening_hours"

/* What a place is at some time. */
typedef enum { WP_HOURS_CLOSED, WP_HOURS_OPEN, WP_HOURS_UNKNOWN } WpHoursState;

static inline const char *wp_hours_state_name(WpHoursState state)
{
    return (const char *const[]){"closed", "open", "unknown"}[state];
}

/* The state is unknown if the text, which is clean, is NULL or cannot be read. The point is for the times of sunrise
 * and sunset. Unless `until` is NULL, it is set to when the state next changes, or to day 0 if it does not within four
 * years. */
WpHoursState wp_hours_state(const char *text, const WpLocalTime *time, WpPoint point, WpLocalTime *until);
