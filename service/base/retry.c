#include "base/retry.h"

enum { FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 500 };

bool wp_retry_after(WpRetry *retry, GError **cause, const WpDeadline *deadline, GError **error)
{
    if (!retry->until_us) retry->until_us = wp_seconds_from_now(retry->retry_s);
    retry->pause_ms = CLAMP(2 * retry->pause_ms, FIRST_PAUSE_MS, LONGEST_PAUSE_MS);
    if ((!wp_error_is(*cause, WP_ERROR_UNAVAILABLE) && !wp_error_is(*cause, WP_ERROR_BUSY)) ||
        wp_now_us() > retry->until_us)
        return wp_fail_with(error, cause);
    g_autoptr(GError) stopped = NULL;
    /* When time runs out, why the server failed says more than that it ran out. */
    if (!wp_deadline_sleep(deadline, retry->pause_ms, &stopped))
        return wp_fail_with(error, (wp_error_is(stopped, WP_ERROR_CANCELLED) ? &stopped : cause));
    g_clear_error(cause);
    return true;
}
