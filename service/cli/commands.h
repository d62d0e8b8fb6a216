/* The commands. Each returns the program's exit status, after printing what went wrong. */
#pragma once
#include "base/deadline.h"
#include "cli/flags.h"

enum { WP_EXIT_OK, WP_EXIT_FAILED, WP_EXIT_USAGE };

/* `stop` is cancelled by SIGINT and SIGTERM. */
typedef int WpCommand(const WpFlags *flags, const WpDeadline *stop);

WpCommand wp_command_serve, wp_command_import, wp_command_drain, wp_command_check, wp_command_token,
    wp_command_rollback;

/* Prints the error, and returns the status. */
static inline int wp_exit_with(int status, const GError *error)
{
    g_printerr("waypost: %s\n", error->message);
    return status;
}
