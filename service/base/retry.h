/* Patience with a server that may come back. */
#pragma once
#include "base/deadline.h"

/* Starts as {seconds}. They count from the first failure. */
typedef struct {
    double patience_s;
    int64_t until_us;
    int pause_ms;
} WpRetry;

/* Consumes *cause. After WP_ERROR_UNAVAILABLE or WP_ERROR_BUSY it pauses and returns true, while patience lasts.
 * Otherwise the cause becomes the error. */
WP_MUST_USE bool wp_retry_after(WpRetry *retry, GError **cause, const WpWatch *watch, GError **error);
