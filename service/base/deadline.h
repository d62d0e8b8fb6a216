/* What tells long work to give up: a flag, a deadline, or the watch of the work that it is part of. */
#pragma once
#include "base/error.h"
#include <stdatomic.h>

typedef struct WpWatch {
    const struct WpWatch *parent;
    atomic_bool cancelled;
    int64_t deadline_us; /* on the monotonic clock; 0 for none */
    bool quick;          /* the thread serves other connections too: fail with WP_ERROR_SLOW rather than block */
} WpWatch;

static inline int64_t wp_now_us(void)
{
    return g_get_monotonic_time();
}

static inline int64_t wp_seconds_from_now(double seconds)
{
    return wp_now_us() + (int64_t)(seconds * G_USEC_PER_SEC);
}

/* False, with WP_ERROR_CANCELLED or WP_ERROR_TIMEOUT, once it is time to stop. NULL never stops. */
WP_MUST_USE bool wp_watch_check(const WpWatch *watch, GError **error);

/* Sleeps, but no longer than the watch allows. */
bool wp_watch_sleep(const WpWatch *watch, int milliseconds, GError **error);

/* False, with WP_ERROR_SLOW, under a quick watch. */
WP_MUST_USE bool wp_watch_may_block(const WpWatch *watch, GError **error);

/* Counts work in steps of some tens of nanoseconds, so that a hot loop asks its watch only now and then. A quick watch
 * is out of time at the first asking. Starts as {watch}. */
typedef struct {
    const WpWatch *watch;
    size_t steps;
} WpWorkMeter;

enum { WP_STEPS_BETWEEN_CHECKS = 16384, WP_BYTES_PER_STEP = 16 };

/* False once it is time to stop, and at every call after that. So inner loops may pass NULL and give up with any
 * result, as long as their caller asks again, with an error to set, before it uses that. */
static inline bool wp_work_spend(WpWorkMeter *meter, size_t steps, GError **error)
{
    if (G_LIKELY((meter->steps += steps) < WP_STEPS_BETWEEN_CHECKS)) return true;
    if (!wp_watch_may_block(meter->watch, error) || !wp_watch_check(meter->watch, error)) return false;
    meter->steps = 0;
    return true;
}
