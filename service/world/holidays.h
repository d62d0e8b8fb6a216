/* Public holidays, from the calendars of the Python package holidays. Any thread may call. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WP_FIRST_HOLIDAY_YEAR = 2020 };

/* The days of a country such as DE. For a region such as DE-BY they are those on which it differs from its country,
 * and for DE-? those that only some regions keep. */
typedef struct {
    const char *code;
    uint32_t count;
    const uint16_t *days; /* rising, from the first day of the first year */
} WpCalendar;

/* NULL if there is none. */
const WpCalendar *wp_calendar_find(const char *code);

/* The calendar may be NULL. The day is as GDate counts it. */
bool wp_calendar_has(const WpCalendar *calendar, int day);

/* cmake/pack_holidays.py writes these, in the order of their codes. */
extern const WpCalendar wp_calendars[];
extern const size_t wp_calendar_count;
