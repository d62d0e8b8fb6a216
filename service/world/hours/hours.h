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

/* What its hours depend on. */
typedef struct {
    const char *hours; /* the clean text of the tag, or NULL */
    WpPoint point;
    const char *state; /* the code of its state, such as MD, or NULL */
} WpHoursPlace;

/* The state is unknown if the text cannot be read. Unless `until` is NULL, it is set to when the state next changes on
 * the place's own clock, or to day 0 if it does not within four years. */
WpHoursState wp_hours_state(const WpHoursPlace *place, const WpLocalTime *time, WpLocalTime *until);
