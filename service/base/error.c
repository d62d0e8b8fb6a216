#include "base/error.h"
#include <errno.h>

GQuark wp_error_quark(void)
{
    return g_quark_from_static_string("waypost");
}

void wp_error_set(GError **error, WpErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* Messages quote outside bytes, and end up in JSON. */
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    g_set_error_literal(error, WP_ERROR, (int)code, valid);
}

void wp_error_set_errno(GError **error, const char *format, ...)
{
    const int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    wp_error_set(error, cause == ENOENT || cause == ENOTDIR ? WP_ERROR_NOT_FOUND : WP_ERROR_IO, "%s: %s%s", action,
                 g_strerror(cause),
                 cause == ENOSPC || cause == EDQUOT ? ". The disk is full: free some, or move --data" : "");
}
