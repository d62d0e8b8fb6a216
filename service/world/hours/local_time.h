/* The time that a query asks about, on the places' own clock. */
#pragma once
#include "base/bytes.h"
#include "base/error.h"

enum { WP_PUBLIC_HOLIDAY = 1, WP_SCHOOL_HOLIDAY = 2, WP_DAY_MINUTES = 24 * 60 };

/* What a request says about the time. It borrows its texts, which are NULL where it says nothing. */
typedef struct {
    const char *name, *at; /* the parameter that gives the time, and its value */
    const char *zone;
    unsigned holidays;
} WpTimeParameters;

/* A minute of a day. */
typedef struct {
    int day; /* as GDate counts them, so day 1 is Monday, 1 January of the year 1 */
    int minute;
    unsigned holidays; /* what this day is */
    GTimeZone *zone;   /* or NULL */
} WpLocalTime;

/* Checks that the value of `tz` names a zone of the time zone database. */
WP_MUST_USE bool wp_time_zone_check(const char *name, GError **error);

/* `default_zone` may be NULL. The caller releases the time's zone, even after a failure. */
WP_MUST_USE bool wp_local_time_resolve(WpLocalTime *time, const WpTimeParameters *parameters, const char *default_zone,
                                       GError **error);

/* Appends it as 2026-03-02T18:30. */
void wp_local_time_add(WpBytes *out, const WpLocalTime *time);
