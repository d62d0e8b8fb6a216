/* The one error domain. A message names the cause and, where there is one, the cure. */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define WP_ERROR wp_error_quark()
#define WP_MUST_USE G_GNUC_WARN_UNUSED_RESULT

/* The kind of a failure, which decides its HTTP status and whether a retry can help. */
typedef enum {
    WP_ERROR_INVALID,      /* the request or the input file is wrong */
    WP_ERROR_UNAUTHORIZED, /* the token is missing or wrong */
    WP_ERROR_FORBIDDEN,
    WP_ERROR_NOT_FOUND,
    WP_ERROR_METHOD,
    WP_ERROR_CONFLICT,
    WP_ERROR_GONE,
    WP_ERROR_PRECONDITION,
    WP_ERROR_TOO_LARGE,
    WP_ERROR_URL_TOO_LONG,
    WP_ERROR_HEADERS_TOO_LARGE,
    WP_ERROR_STALLED,     /* the client is too slow with its body */
    WP_ERROR_BUSY,        /* waiting may help */
    WP_ERROR_IO,          /* a local file operation failed */
    WP_ERROR_DAMAGED,     /* stored bytes are not what was written */
    WP_ERROR_BACKEND,     /* another server refused */
    WP_ERROR_UNAVAILABLE, /* another server cannot be reached, or not yet */
    WP_ERROR_TIMEOUT,
    WP_ERROR_CANCELLED,
    WP_ERROR_SLOW, /* a non-blocking attempt gave up: repeat it where blocking is allowed */
} WpErrorCode;

GQuark wp_error_quark(void);

void wp_error_set(GError **error, WpErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Describes errno after the message: WP_ERROR_NOT_FOUND for a missing file, else WP_ERROR_IO. */
void wp_error_set_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* These set the error and are false, for `return wp_fail(...)`. They are macros so that the compiler sees the false.
 * wp_fail_prefixed puts a prefix before an error that is already set, and wp_fail_with moves *cause into the error. */
#define wp_fail(...) (wp_error_set(__VA_ARGS__), wp_false())
#define wp_fail_errno(...) (wp_error_set_errno(__VA_ARGS__), wp_false())
#define wp_fail_prefixed(...) (g_prefix_error(__VA_ARGS__), wp_false())
#define wp_fail_with(error, cause) (g_propagate_error(error, g_steal_pointer(cause)), wp_false())

static inline bool wp_false(void)
{
    return false;
}

static inline bool wp_error_is(const GError *error, WpErrorCode code)
{
    return g_error_matches(error, WP_ERROR, (int)code);
}

/* Whether the error says that something stored is missing or damaged, as opposed to out of reach for now. */
static inline bool wp_error_is_lost(const GError *error)
{
    return wp_error_is(error, WP_ERROR_NOT_FOUND) || wp_error_is(error, WP_ERROR_DAMAGED);
}
