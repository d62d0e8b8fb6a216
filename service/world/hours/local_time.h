/* The time that a query asks about, and what that is on each place's own clock. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"
#include "geo/box.h"
#include "world/holidays.h"

enum { WP_PUBLIC_HOLIDAY = 1, WP_SCHOOL_HOLIDAY = 2, WP_DAY_MINUTES = 24 * 60, WP_UNIX_EPOCH_DAY = 719163 };

/* Finds the calendar of the region at a position, such as that of DE-BY. It gives NULL if the region is unknown. */
typedef struct {
    const WpCalendar *(*find)(const void *context, WpPoint point);
    const void *context;
} WpRegionFinder;

/* What a request and its dataset say about the time. It borrows its texts, which are NULL where they say nothing. */
typedef struct {
    const char *name, *at; /* the parameter that gives the time, and its value */
    const char *zone;
    bool has_holidays; /* the request says what the day is, so no calendar is asked */
    unsigned holidays;
    WpRegionFinder regions; /* it may be {0} */
} WpTimeParameters;

/* A minute of a day. It starts as {0}, which is no time. */
typedef struct {
    int day; /* as GDate counts them, so day 1 is Monday, 1 January of the year 1 */
    int minute;
    bool is_utc; /* otherwise it is on each place's own clock */
    bool has_holidays;
    unsigned holidays; /* what this day is, if that was given */
    GTimeZone *zone;   /* or NULL for that of each place's position */
    WpRegionFinder regions;
} WpLocalTime;

static inline bool wp_asks_time(const WpLocalTime *time)
{
    return time->day != 0;
}

static inline WpLocalTime wp_local_time_copy(const WpLocalTime *time)
{
    if (time->zone) g_time_zone_ref(time->zone);
    return *time;
}

static inline void wp_local_time_clear(WpLocalTime *time)
{
    g_clear_pointer(&time->zone, g_time_zone_unref);
}

/* Checks that the value of `tz` names a zone of the time zone database. */
WP_MUST_USE bool wp_time_zone_check(const char *name, GError **error);

/* The caller clears the time, even after a failure. */
WP_MUST_USE bool wp_local_time_resolve(WpLocalTime *time, const WpTimeParameters *parameters, GError **error);

/* The zone that was given, or else that of the position. NULL if this machine lacks that. */
GTimeZone *wp_local_time_zone(const WpLocalTime *time, WpPoint point);

/* The same moment on the clock of that zone. It borrows the zone. */
WpLocalTime wp_local_time_in(const WpLocalTime *time, GTimeZone *zone);

/* Appends it as 2026-03-02T18:30. */
void wp_local_time_add(WpBytes *out, const WpLocalTime *time);
