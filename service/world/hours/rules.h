/* A parsed opening_hours value. */
#pragma once
#include "world/hours/hours.h"

enum { WP_HOURS_TEXT_MAX = 1024, WP_HOURS_RULES_MAX = 64, WP_HOURS_ITEMS_MAX = 192 };

/* A month has each weekday at most so many times. */
enum { WP_HOURS_NTH_MAX = 5 };

/* One end of a range of dates. */
typedef struct {
    int16_t year;        /* or 0 for every year */
    int8_t month, day;   /* month 0 is Easter, and day 0 is the whole month */
    int8_t weekday, nth; /* with an `nth`, such as -1 for the last, that weekday of the month stands for `day` */
    int16_t offset;      /* in days */
} WpHoursDate;

/* What a selector tests. A day must pass one selector of each type that its rule has. */
typedef enum {
    WP_SELECT_YEARS,
    WP_SELECT_DATES,
    WP_SELECT_WEEKS,
    WP_SELECT_WEEKDAYS,
    WP_SELECT_ONLY_HOLIDAYS
} WpSelectorType;

/* A set of days. */
typedef struct {
    WpSelectorType type;
    int16_t first, last, step; /* years, weeks, or weekdays from 0 for Monday */
    uint16_t nth;    /* bits 0 to 4 for the first to the fifth such weekday of a month, 5 to 9 from its end; or 0 */
    int16_t offset;  /* days after the weekday or the holiday */
    uint8_t holiday; /* if set, it stands in for the weekdays */
    WpHoursDate from, to;
    int16_t only_year; /* if set, the dates count only within that year */
} WpDaySelector;

/* What a time of day is counted from. */
typedef enum { WP_MIDNIGHT, WP_DAWN, WP_SUNRISE, WP_SUNSET, WP_DUSK } WpDayEvent;

/* A time of day. */
typedef struct {
    WpDayEvent event;
    int minutes;
} WpHoursTime;

/* A stretch of a day, which may run into the next. */
typedef struct {
    WpHoursTime from, to;
    bool has_end, open_end; /* `open_end` is a + after it */
} WpHoursSpan;

/* How a rule joins those before it, by a semicolon, a comma or two bars. */
typedef enum { WP_RULE_NORMAL, WP_RULE_ADDITIONAL, WP_RULE_FALLBACK } WpRuleJoin;

/* A state for some times of some days. With no selectors it is for every day, and with no spans for all of the day. */
typedef struct {
    WpRuleJoin join;
    WpHoursState state;
    unsigned selectors_end, spans_end; /* its own begin where those of the rule before end */
} WpHoursRule;

/* All the rules of one value. */
typedef struct {
    unsigned rule_count, selector_count, span_count;
    WpHoursRule rules[WP_HOURS_RULES_MAX];
    WpDaySelector selectors[WP_HOURS_ITEMS_MAX];
    WpHoursSpan spans[WP_HOURS_ITEMS_MAX];
} WpHours;

/* False if the text, which is clean, cannot be read or is over a limit. */
WP_MUST_USE bool wp_hours_parse(const char *text, WpHours *hours);
