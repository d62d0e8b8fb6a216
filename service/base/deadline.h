/* Time limits and cancellation. */
#pragma once
#include "base/error.h"
#include <stdatomic.h>

/* Tells long work when to give up: at a time, once it is cancelled, or once its parent's time has come. */
typedef struct WpDeadline {
    const struct WpDeadline *parent;
    atomic_bool cancelled;
    int64_t at_us;    /* on the monotonic clock; 0 for none */
    bool nonblocking; /* the thread serves other connections too: fail with WP_ERROR_SLOW rather than block */
} WpDeadline;

static inline int64_t wp_now_us(void)
{
    return g_get_monotonic_time();
}

static inline int64_t wp_seconds_from_now(double seconds)
{
    return wp_now_us() + (int64_t)(seconds * G_USEC_PER_SEC);
}

/* False, with WP_ERROR_CANCELLED or WP_ERROR_TIMEOUT, once it is time to stop. NULL never stops. */
WP_MUST_USE bool wp_deadline_check(const WpDeadline *deadline, GError **error);

/* Sleeps, but no longer than the deadline allows. */
bool wp_deadline_sleep(const WpDeadline *deadline, int milliseconds, GError **error);

/* False, with WP_ERROR_SLOW, under a non-blocking deadline. */
WP_MUST_USE bool wp_deadline_may_block(const WpDeadline *deadline, GError **error);

/* Counts work in steps of some tens of nanoseconds, so that a hot loop asks its deadline only now and then. A
 * non-blocking deadline is out of time at the first asking. It starts as {deadline}. */
typedef struct {
    const WpDeadline *deadline;
    size_t steps;
} WpWorkMeter;

enum { WP_STEPS_BETWEEN_CHECKS = 16384, WP_BYTES_PER_STEP = 16 };

/* False once it is time to stop, and at every call after that. So inner loops may pass NULL and give up with any
 * result, as long as their caller asks again, with an error to set, before it uses that. */
static inline bool wp_work_spend(WpWorkMeter *meter, size_t steps, GError **error)
{
    if (G_LIKELY((meter->steps += steps) < WP_STEPS_BETWEEN_CHECKS)) return true;
    if (!wp_deadline_may_block(meter->deadline, error) || !wp_deadline_check(meter->deadline, error)) return false;
    meter->steps = 0;
    return true;
}
