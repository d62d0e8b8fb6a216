#include "base/deadline.h"

enum { NAP_MS = 20 };

bool wp_watch_check(const WpWatch *watch, GError **error)
{
    for (; watch; watch = watch->parent) {
        if (watch->cancelled) return wp_fail(error, WP_ERROR_CANCELLED, "the work was cancelled");
        if (watch->deadline_us && wp_now_us() > watch->deadline_us)
            return wp_fail(error, WP_ERROR_TIMEOUT, "the deadline passed: ask for less, or raise --deadline");
    }
    return true;
}

bool wp_watch_sleep(const WpWatch *watch, int milliseconds, GError **error)
{
    for (; milliseconds > 0; milliseconds -= NAP_MS) {
        if (!wp_watch_check(watch, error)) return false;
        g_usleep(MIN(milliseconds, NAP_MS) * 1000UL);
    }
    return wp_watch_check(watch, error);
}

bool wp_watch_may_block(const WpWatch *watch, GError **error)
{
    return !watch || !watch->quick || wp_fail(error, WP_ERROR_SLOW, "this needs a worker");
}
