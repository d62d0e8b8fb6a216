/* Splits an opening_hours value into tokens, and evens out the ways in which people spell them. */
#pragma once
#include "world/hours/rules.h"

/* The kinds of token. Punctuation stands for itself, so these begin after ASCII. */
typedef enum {
    WP_HOURS_END = 0,
    WP_HOURS_NUMBER = 128,
    WP_HOURS_CLOCK,    /* the value is the minutes since midnight */
    WP_HOURS_WEEKDAY,  /* from 0 for Monday */
    WP_HOURS_MONTH,    /* from 1, and 0 for Easter */
    WP_HOURS_HOLIDAY,  /* WP_PUBLIC_HOLIDAY or WP_SCHOOL_HOLIDAY */
    WP_HOURS_EVENT,    /* a WpDayEvent */
    WP_HOURS_STATE,    /* a WpHoursState */
    WP_HOURS_MERIDIEM, /* 0 for am and 12 for pm */
    WP_HOURS_COMMENT,
    WP_HOURS_WEEK,
    WP_HOURS_DAYS,
    WP_HOURS_HOURS,
    WP_HOURS_DAILY,
} WpHoursTokenType;

/* One token. */
typedef struct {
    uint8_t type;
    uint8_t digits; /* of a number */
    int16_t value;
} WpHoursToken;

/* The parser looks so many tokens ahead, and at least so many WP_HOURS_END follow the last. */
enum { WP_HOURS_LOOKAHEAD = 8 };

/* False for a text that is too long, or has an unknown or ambiguous word or sign. */
WP_MUST_USE bool wp_hours_tokenize(const char *text, WpHoursToken tokens[WP_HOURS_TEXT_MAX + WP_HOURS_LOOKAHEAD]);
