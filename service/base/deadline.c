#include "base/deadline.h"

enum { NAP_MS = 20 };

bool wp_deadline_check(const WpDeadline *deadline, GError **error)
{
    for (; deadline; deadline = deadline->parent) {
        if (deadline->cancelled) return wp_fail(error, WP_ERROR_CANCELLED, "the work was cancelled");
        if (deadline->at_us && wp_now_us() > deadline->at_us)
            return wp_fail(error, WP_ERROR_TIMEOUT, "the deadline passed: ask for less, or raise --deadline");
    }
    return true;
}

bool wp_deadline_sleep(const WpDeadline *deadline, int milliseconds, GError **error)
{
    for (; milliseconds > 0; milliseconds -= NAP_MS) {
        if (!wp_deadline_check(deadline, error)) return false;
        g_usleep(MIN(milliseconds, NAP_MS) * 1000UL);
    }
    return wp_deadline_check(deadline, error);
}

bool wp_deadline_may_block(const WpDeadline *deadline, GError **error)
{
    return !deadline || !deadline->nonblocking || wp_fail(error, WP_ERROR_SLOW, "this needs a worker");
}
