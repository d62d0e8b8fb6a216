/* Any text has a state, which lasts exactly until the time that is given with it. */
#include "world/hours/hours.h"
#include "base/text.h"
#include "fuzz.h"

enum { FIRST_DAY = 739600 };

static void run(WpSpan input)
{
    static GTimeZone *zone;
    if (!zone) zone = g_time_zone_new_utc();
    const uint8_t day = take_byte(&input), minute = take_byte(&input);
    const WpPoint point = {100000000, (int8_t)take_byte(&input) * 7000000};
    g_autofree char *text = take_text(&input);
    if (!wp_text_is_clean(wp_span_of_text(text))) return;
    const WpLocalTime time = {.day = FIRST_DAY + 3 * day, .minute = 5 * minute, .zone = day % 2 ? zone : NULL};
    const WpHoursPlace place = {.hours = text, .point = point, .state = minute % 2 ? "BY" : NULL};
    WpLocalTime until;
    const WpHoursState state = wp_hours_state(&place, &time, &until);
    if (!until.day) return;
    until.zone = time.zone;
    g_assert(until.day > time.day || until.minute > time.minute);
    g_assert(wp_hours_state(&place, &until, NULL) != state);
    until.day -= !until.minute;
    until.minute = (until.minute + WP_DAY_MINUTES - 1) % WP_DAY_MINUTES;
    g_assert(wp_hours_state(&place, &until, NULL) == state);
}

static void add_seeds(GPtrArray *seeds)
{
    add_seed(seeds, SPAN("abcMo-Fr 08:00-12:00,13:00-26:00+; Sa[1,-1] -1 day 9am-5pm; PH Su off || \"call\""));
    add_seed(seeds,
             SPAN("abc2026-2030/2 Dec 24-26,31, easter +1 day-May 01: week 1-53/2 (sunrise+01:00)-dusk unknown"));
    add_seed(seeds, SPAN("bbc2026 Mar Su[-1]-2027 Oct Su[2] 24/7; Feb 29 closed, \"x\": 1000\u20131800 Tu"));
}

const Target hours_target = {.name = "hours", .run = run, .add_seeds = add_seeds};
