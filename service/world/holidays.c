#include "world/holidays.h"
#include <stdlib.h>
#include <string.h>

enum {
    YEARS_BEFORE = WP_FIRST_HOLIDAY_YEAR - 1,
    FIRST_DAY = 365 * YEARS_BEFORE + YEARS_BEFORE / 4 - YEARS_BEFORE / 100 + YEARS_BEFORE / 400 + 1
};

static int compare_codes(const void *code, const void *calendar)
{
    return strcmp(code, ((const WpCalendar *)calendar)->code);
}

const WpCalendar *wp_calendar_find(const char *code)
{
    return bsearch(code, wp_calendars, wp_calendar_count, sizeof *wp_calendars, compare_codes);
}

static int compare_days(const void *day, const void *listed)
{
    return *(const int *)day - *(const uint16_t *)listed;
}

bool wp_calendar_has(const WpCalendar *calendar, int day)
{
    day -= FIRST_DAY;
    return calendar && bsearch(&day, calendar->days, calendar->count, sizeof *calendar->days, compare_days);
}
