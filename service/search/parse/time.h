/* Reads when a place should be open, as in "open now" or "sunday 9pm". */
#pragma once
#include "search/words/typed.h"

/* A time as it was typed. */
typedef struct {
    WpWordSet words; /* none if there is no time */
    bool says_open;
    const char *day; /* the value of a WP_ROLE_DAY, or NULL */
    int minute;      /* from the start of the day, which may run into the next; or -1 */
} WpTypedTime;

WpTypedTime wp_read_time(const WpTyped *text, WpWordSet words);

/* A new value for `open_at`. `today` is the date where the places are. */
char *wp_typed_time_value(const WpTypedTime *time, GDateTime *today);
