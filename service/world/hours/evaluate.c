/* The rules are painted in order onto a strip of minutes that covers one day and the night after it. */
#include "world/countries.h"
#include "world/hours/calendar.h"
#include "world/zones.h"

enum { STRIP_MINUTES = 2 * WP_DAY_MINUTES, WEEKLY_HORIZON_DAYS = 9, HORIZON_DAYS = 4 * 366 };

/* Each minute of a strip is a WpHoursState, in which WP_HOURS_CLOSED means that no rule has set it. A rule that closes
 * it sets this instead, so that no fallback rule can open it. */
enum { EXPLICITLY_CLOSED = WP_HOURS_UNKNOWN + 1 };

/* The public holidays of one place. The region is looked for only on a day that depends on it. */
typedef struct {
    const WpCalendar *country;
    const WpCalendar *some_regions; /* the days that only some of its regions keep */
    const WpCalendar *region;       /* the days on which the place's own region differs from the country, or NULL */
    bool has_sought_region;
    bool is_uncertain;    /* a day was asked about that only some regions keep, and the region is unknown */
    bool assumes_holiday; /* what such a day is taken for */
} Holidays;

/* The state for evaluating one place's hours at one time. */
typedef struct {
    const WpHours *hours;
    const WpLocalTime *asked;
    const WpHoursPlace *place;
    Holidays *holidays;
    WpHoursState otherwise; /* the state of the minutes that no rule sets */
} Evaluation;

static const WpCalendar *find_calendar(const char *country, const char *region)
{
    char code[16];
    g_snprintf(code, sizeof code, "%s-%s", country, region);
    return wp_calendar_find(code);
}

static bool is_holiday(const Evaluation *self, unsigned kind, int day)
{
    Holidays *holidays = self->holidays;
    const WpRegionFinder *regions = &self->asked->regions;
    if (self->asked->has_holidays) return day == self->asked->day && self->asked->holidays & kind;
    if (kind != WP_PUBLIC_HOLIDAY || !holidays->country) return false;
    const bool is_national = wp_calendar_has(holidays->country, day),
               is_regional = wp_calendar_has(holidays->some_regions, day);
    if (!is_national && !is_regional) return false;
    if (!holidays->has_sought_region && holidays->some_regions->count) {
        holidays->region = regions->find ? regions->find(regions->context, self->place->point) : NULL;
        if (!holidays->region && self->place->state)
            holidays->region = find_calendar(holidays->country->code, self->place->state);
        holidays->has_sought_region = true;
    }
    if (holidays->region && g_str_has_prefix(holidays->region->code, holidays->country->code))
        return is_national != wp_calendar_has(holidays->region, day);
    holidays->is_uncertain |= is_regional;
    return is_national || holidays->assumes_holiday;
}

static bool selects(const Evaluation *self, unsigned first, unsigned end, int day)
{
    unsigned present = 0, passed = 0;
    for (const WpDaySelector *selector = self->hours->selectors + first; selector < self->hours->selectors + end;
         selector++) {
        present |= 1U << selector->type;
        if (!(passed >> selector->type & 1) &&
            (selector->holiday ? is_holiday(self, selector->holiday, day - selector->offset)
                               : wp_selector_matches(selector, day)))
            passed |= 1U << selector->type;
    }
    return passed == present;
}

static void paint(uint8_t *strip, int from, int to, WpHoursState state, bool only_unset)
{
    const uint8_t value = state == WP_HOURS_CLOSED ? EXPLICITLY_CLOSED : state;
    from = CLAMP(from, 0, STRIP_MINUTES);
    to = CLAMP(to, from, STRIP_MINUTES);
    if (!only_unset) memset(strip + from, value, to - from);
    for (int minute = from; only_unset && minute < to; minute++)
        strip[minute] = strip[minute] ? strip[minute] : value;
}

static int minutes_of(const Evaluation *self, WpHoursTime time, int day)
{
    return time.minutes + (time.event ? wp_sun_minutes(time.event, day, self->place->point, self->asked->zone) : 0);
}

/* Nobody knows when an open end is. It is taken to come by midnight, or for an evening by the early morning. */
static int latest_end(int minute)
{
    return minute >= 22 * 60 ? minute + 8 * 60 : minute >= 17 * 60 ? minute + 10 * 60 : WP_DAY_MINUTES;
}

static void paint_span(const Evaluation *self, const WpHoursRule *rule, const WpHoursSpan *span, int day,
                       uint8_t *strip)
{
    const bool only_unset = rule->join == WP_RULE_FALLBACK;
    if ((span->from.event || span->to.event) && !self->asked->zone) {
        paint(strip, span->from.event ? 0 : span->from.minutes, span->to.event ? WP_DAY_MINUTES : span->to.minutes,
              WP_HOURS_UNKNOWN, only_unset);
        return;
    }
    const int from = minutes_of(self, span->from, day);
    int to = span->has_end ? minutes_of(self, span->to, day) : from;
    /* 22:00-02:00 and sunset-sunrise end on the next day. 17:00-sunset is empty in winter. */
    const bool ends_in_daylight = span->to.event >= WP_SUNSET || (span->from.event && span->from.event < WP_SUNSET);
    if (span->has_end && to <= from && !ends_in_daylight) to = minutes_of(self, span->to, day + 1) + WP_DAY_MINUTES;
    paint(strip, from, to, rule->state, only_unset);
    if (span->open_end)
        paint(strip, to, latest_end(to), rule->state == WP_HOURS_CLOSED ? WP_HOURS_CLOSED : WP_HOURS_UNKNOWN,
              rule->state != WP_HOURS_CLOSED);
}

/* By the specification, the second rule of "Mo-Fr 10:00-18:00; 11:00-15:00" replaces the first. In opening_hours.js it
 * adds to it. That lets a rule with no days replace others only if it is open and the rule before has no days either.
 */
static bool may_only_add(const WpHours *hours, const WpHoursRule *rule)
{
    if (rule == hours->rules || rule->selectors_end > rule[-1].selectors_end) return false;
    const unsigned first_of_previous = rule - 1 == hours->rules ? 0 : rule[-2].selectors_end;
    return rule->state == WP_HOURS_UNKNOWN || rule[-1].selectors_end > first_of_previous;
}

/* Clears the strip for a rule that replaces those before it. What it may or may not replace becomes unknown. */
static void clear_for(const WpHours *hours, const WpHoursRule *rule, uint8_t strip[STRIP_MINUTES])
{
    if (rule->state == WP_HOURS_CLOSED || !may_only_add(hours, rule)) {
        memset(strip, WP_HOURS_CLOSED, STRIP_MINUTES);
        return;
    }
    for (int minute = 0; minute < STRIP_MINUTES; minute++)
        strip[minute] =
            strip[minute] == WP_HOURS_OPEN || strip[minute] == WP_HOURS_UNKNOWN ? WP_HOURS_UNKNOWN : WP_HOURS_CLOSED;
}

static void paint_rules(const Evaluation *self, int day, uint8_t strip[STRIP_MINUTES])
{
    memset(strip, WP_HOURS_CLOSED, STRIP_MINUTES);
    WpHoursRule before = {0};
    for (const WpHoursRule *rule = self->hours->rules; rule < self->hours->rules + self->hours->rule_count;
         before = *rule++) {
        if (!selects(self, before.selectors_end, rule->selectors_end, day)) continue;
        const bool has_spans = rule->spans_end > before.spans_end;
        /* A later rule replaces the day, unless it only closes some hours of it. */
        if (rule->join == WP_RULE_NORMAL && (rule->state != WP_HOURS_CLOSED || !has_spans))
            clear_for(self->hours, rule, strip);
        if (!has_spans) paint(strip, 0, WP_DAY_MINUTES, rule->state, rule->join == WP_RULE_FALLBACK);
        for (unsigned span = before.spans_end; span < rule->spans_end; span++)
            paint_span(self, rule, &self->hours->spans[span], day, strip);
    }
    if (self->otherwise != WP_HOURS_CLOSED) paint(strip, 0, WP_DAY_MINUTES, self->otherwise, true);
}

/* Where it is not known whether the day is a holiday, only the minutes that do not depend on that are known. */
static void paint_day(const Evaluation *self, int day, uint8_t strip[STRIP_MINUTES])
{
    self->holidays->is_uncertain = self->holidays->assumes_holiday = false;
    paint_rules(self, day, strip);
    if (!self->holidays->is_uncertain) return;
    uint8_t other[STRIP_MINUTES];
    self->holidays->assumes_holiday = true;
    paint_rules(self, day, other);
    for (int minute = 0; minute < STRIP_MINUTES; minute++)
        if (strip[minute] % EXPLICITLY_CLOSED != other[minute] % EXPLICITLY_CLOSED) strip[minute] = WP_HOURS_UNKNOWN;
}

/* The hours after midnight survive whatever the next day's rules say. */
static uint8_t state_of(uint8_t today, uint8_t last_night)
{
    const bool night_counts = last_night == WP_HOURS_OPEN || (last_night == WP_HOURS_UNKNOWN && today != WP_HOURS_OPEN);
    return night_counts ? last_night : today == EXPLICITLY_CLOSED ? WP_HOURS_CLOSED : today;
}

static bool uses_sun_times(const WpHours *hours)
{
    for (const WpHoursSpan *span = hours->spans; span < hours->spans + hours->span_count; span++)
        if (span->from.event || span->to.event) return true;
    return false;
}

static bool names_public_holidays(const WpHours *hours)
{
    for (const WpDaySelector *selector = hours->selectors; selector < hours->selectors + hours->selector_count;
         selector++)
        if (selector->holiday == WP_PUBLIC_HOLIDAY) return true;
    return false;
}

static int horizon_days(const Evaluation *self)
{
    const WpHours *hours = self->hours;
    for (const WpDaySelector *selector = hours->selectors; selector < hours->selectors + hours->selector_count;
         selector++)
        if (selector->type < WP_SELECT_WEEKDAYS || selector->nth || selector->offset) return HORIZON_DAYS;
    return uses_sun_times(hours) || self->holidays->country ? HORIZON_DAYS : WEEKLY_HORIZON_DAYS;
}

/* The first minute from `minute` on with another state, or WP_DAY_MINUTES. */
static int find_change(const uint8_t *today, const uint8_t *last_night, int minute, uint8_t state)
{
    /* This loop has no early exit, so that the compiler can use vectors on the many days that have no change. */
    uint8_t differs = 0;
    for (int at = minute; at < WP_DAY_MINUTES; at++)
        differs |= state_of(today[at], last_night[at]) ^ state;
    while (differs && state_of(today[minute], last_night[minute]) == state)
        minute++;
    return differs ? minute : WP_DAY_MINUTES;
}

/* A value such as "Nov-Apr off" says when a place is closed, and nothing about the rest of the time. */
static bool only_closes(const WpHours *hours)
{
    for (const WpHoursRule *rule = hours->rules; rule < hours->rules + hours->rule_count; rule++)
        if (rule->state != WP_HOURS_CLOSED) return false;
    return true;
}

WpHoursState wp_hours_state(const WpHoursPlace *place, const WpLocalTime *asked, WpLocalTime *until)
{
    WpHours hours;
    if (until) *until = (WpLocalTime){0};
    if (!place->hours || !wp_hours_parse(place->hours, &hours)) return WP_HOURS_UNKNOWN;
    GTimeZone *zone = asked->is_utc || uses_sun_times(&hours) ? wp_local_time_zone(asked, place->point) : NULL;
    if (asked->is_utc && !zone) return WP_HOURS_UNKNOWN;
    const WpLocalTime local = wp_local_time_in(asked, zone), *time = &local;
    const char *country =
        !asked->has_holidays && names_public_holidays(&hours) ? wp_zone_at(place->point)->country : "";
    if (*country && !wp_calendar_find(country)) country = wp_country_at(place->point);
    Holidays holidays = {.country = country ? wp_calendar_find(country) : NULL};
    holidays.some_regions = holidays.country ? find_calendar(country, "?") : NULL;
    const Evaluation evaluation = {.hours = &hours,
                                   .asked = time,
                                   .place = place,
                                   .holidays = &holidays,
                                   .otherwise = only_closes(&hours) ? WP_HOURS_UNKNOWN : WP_HOURS_CLOSED};
    uint8_t strips[2][STRIP_MINUTES];
    paint_day(&evaluation, time->day - 1, strips[1]);
    paint_day(&evaluation, time->day, strips[0]);
    const WpHoursState state = state_of(strips[0][time->minute], strips[1][WP_DAY_MINUTES + time->minute]);
    for (int ahead = 0, horizon = until ? horizon_days(&evaluation) : 0; ahead < horizon; ahead++) {
        if (ahead) paint_day(&evaluation, time->day + ahead, strips[ahead % 2]);
        const int minute =
            find_change(strips[ahead % 2], strips[(ahead + 1) % 2] + WP_DAY_MINUTES, ahead ? 0 : time->minute, state);
        if (minute == WP_DAY_MINUTES) continue;
        *until = (WpLocalTime){.day = time->day + ahead, .minute = minute};
        break;
    }
    return state;
}
