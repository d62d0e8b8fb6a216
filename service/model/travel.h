/* How somebody travels, and for how long at most. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum { WP_TRAVEL_WALK, WP_TRAVEL_BIKE, WP_TRAVEL_DRIVE, WP_TRAVEL_END } WpTravelMode;

enum { WP_MINUTES_DEFAULT = 60, WP_MINUTES_MAX = 120, WP_MS_PER_MINUTE = 60000 };

/* The values of `travel` and `minutes`. */
typedef struct {
    WpTravelMode mode;
    int32_t limit_ms; /* 0 if nobody travels */
} WpTravel;

/* What a text says about the journey. */
typedef struct {
    WpTravel travel;   /* its mode is WP_TRAVEL_END, and its limit 0, where the text says nothing */
    int64_t radius_mm; /* or 0 */
    bool names_start;  /* as "near" does */
    bool is_by_transit;
} WpTypedTravel;

static inline const char *wp_mode_name(WpTravelMode mode)
{
    return (const char *const[]){"walk", "bike", "drive"}[mode];
}

/* WP_TRAVEL_END for an unknown name. */
static inline WpTravelMode wp_mode_named(const char *name)
{
    WpTravelMode mode = WP_TRAVEL_WALK;
    while (mode < WP_TRAVEL_END && !g_str_equal(name, wp_mode_name(mode)))
        mode++;
    return mode;
}

/* A hit that is reached by travel has one number for the `distance_mm` of its key. It orders by the time, and then by
 * the distance as the crow flies. */
static inline int64_t wp_travel_key(int32_t time_ms, int64_t distance_mm)
{
    return (int64_t)time_ms << 32 | (uint32_t)distance_mm;
}

static inline int32_t wp_travel_key_ms(int64_t key)
{
    return (int32_t)(key >> 32);
}

/* A time or a length of travel as a reply gives it, in tenths of a second or of a metre. */
static inline int64_t wp_tenths_of_ms(int32_t ms)
{
    return (ms + 50) / 100;
}

static inline int64_t wp_tenths_of_cm(int32_t cm)
{
    return (cm + 5) / 10;
}
