#include "world/hours/calendar.h"
#include <math.h>

enum { J2000_DAY = 730120 };

static GDate date_of(int day)
{
    GDate date = {0};
    g_date_set_julian(&date, day);
    return date;
}

/* The day of the month may be beyond its end. */
static int day_of(int year, int month, int day)
{
    GDate date = {0};
    g_date_set_dmy(&date, 1, month, year);
    return (int)g_date_get_julian(&date) + day - 1;
}

static int weekday_of(int day)
{
    return (day - 1) % 7;
}

/* The first Sunday after the church's full moon of spring, by the Gregorian rule. */
static int easter_of(int year)
{
    const int golden = year % 19, century = year / 100;
    int after_equinox = (19 * golden + 15 + century - century / 4 - (8 * century + 13) / 25) % 30;
    after_equinox -= after_equinox == 29 || (after_equinox == 28 && golden > 10);
    const int full_moon = day_of(year, 3, 21) + after_equinox;
    return full_moon + 7 - (weekday_of(full_moon) + 1) % 7;
}

static int resolve(const WpHoursDate *date, int year, bool is_end)
{
    if (!date->month) return easter_of(year) + date->offset;
    const int first = day_of(year, date->month, 1), last = first + g_date_get_days_in_month(date->month, year) - 1;
    if (date->nth > 0) return first + (date->weekday - weekday_of(first) + 7) % 7 + 7 * (date->nth - 1) + date->offset;
    if (date->nth < 0) return last - (weekday_of(last) - date->weekday + 7) % 7 + 7 * (date->nth + 1) + date->offset;
    /* So Feb 29 alone is an empty range in most years. */
    return (!date->day ? (is_end ? last : first) : MIN(first + date->day - 1, last + !is_end)) + date->offset;
}

static bool matches_dates(const WpDaySelector *dates, int day)
{
    const GDate date = date_of(day);
    const int this_year = g_date_get_year(&date), fixed = dates->from.year;
    if (dates->only_year && dates->only_year != this_year) return false;
    const bool is_one_date = memcmp(&dates->from, &dates->to, sizeof dates->to) == 0;
    for (int year = fixed ? fixed : this_year - 1; year <= (fixed ? fixed : this_year + 1); year++) {
        const int from = resolve(&dates->from, year, false);
        int to = resolve(&dates->to, dates->to.year ? dates->to.year : year, true);
        if (to < from && !dates->to.year && !is_one_date) to = resolve(&dates->to, year + 1, true);
        if (from <= day && day <= to) return true;
    }
    return false;
}

/* The range may wrap round, as Fr-Mo does. */
static bool is_in_range(const WpDaySelector *range, int value)
{
    const bool inside = range->first <= range->last ? range->first <= value && value <= range->last
                                                    : value >= range->first || value <= range->last;
    return inside && (range->step < 2 || (value - range->first) % range->step == 0);
}

static bool is_nth(unsigned bits, int day)
{
    const GDate date = date_of(day);
    const int of_month = g_date_get_day(&date),
              left = g_date_get_days_in_month(g_date_get_month(&date), g_date_get_year(&date)) - of_month;
    return bits & (1U << (of_month - 1) / 7 | 1U << (WP_HOURS_NTH_MAX + left / 7));
}

bool wp_selector_matches(const WpDaySelector *selector, int day)
{
    day -= selector->offset;

    if (selector->type >= WP_SELECT_WEEKDAYS)
        return is_in_range(selector, weekday_of(day)) && (!selector->nth || is_nth(selector->nth, day));
    if (selector->type == WP_SELECT_DATES) return matches_dates(selector, day);
    const GDate date = date_of(day);
    return is_in_range(selector, selector->type == WP_SELECT_YEARS ? g_date_get_year(&date)
                                                                   : (int)g_date_get_iso8601_week_of_year(&date));
}

/* The sunrise equation, which is right to about a minute. */
int wp_sun_minutes(WpDayEvent event, int day, WpPoint point, GTimeZone *zone)
{
    const double radian = M_PI / 180, lon = wp_degrees(point.lon_e7), lat = wp_degrees(point.lat_e7) * radian;
    const double anomaly = (357.5291 + 0.98560028 * (day - J2000_DAY - lon / 360)) * radian;
    const double ecliptic = anomaly + (1.9148 * sin(anomaly) + 0.02 * sin(2 * anomaly) + 282.9372) * radian;
    const double declination = asin(sin(ecliptic) * sin(23.4397 * radian));
    const double altitude = (event == WP_DAWN || event == WP_DUSK ? -6 : -0.833) * radian;
    const double cosine = (sin(altitude) - sin(lat) * sin(declination)) / (cos(lat) * cos(declination));
    const bool rises = event == WP_DAWN || event == WP_SUNRISE;
    if (cosine <= -1) return rises ? 0 : WP_DAY_MINUTES;
    const int64_t local_noon_s = ((int64_t)day - WP_UNIX_EPOCH_DAY) * 86400 + 43200;
    const double offset =
        g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, local_noon_s)) / 60.0;
    const double noon =
        (0.5 - lon / 360 + 0.0053 * sin(anomaly) - 0.0069 * sin(2 * ecliptic)) * WP_DAY_MINUTES + offset;
    const double half_day = acos(fmin(cosine, 1)) / (2 * M_PI) * WP_DAY_MINUTES;
    return (int)lround(fmod(noon + WP_DAY_MINUTES, WP_DAY_MINUTES) + (rises ? -half_day : half_day));
}
