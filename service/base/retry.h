/* Retries of a call to a server that may come back. */
#pragma once
#include "base/deadline.h"

/* The state of one operation's retries, with pauses that grow. It starts as {seconds}. They count from the first
 * failure. */
typedef struct {
    double retry_s;
    int64_t until_us;
    int pause_ms;
} WpRetry;

/* Consumes *cause. After WP_ERROR_UNAVAILABLE or WP_ERROR_BUSY it pauses and returns true, until the time for retries
 * is used up. Otherwise the cause becomes the error. */
WP_MUST_USE bool wp_retry_after(WpRetry *retry, GError **cause, const WpDeadline *deadline, GError **error);
