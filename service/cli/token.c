#include "cli/commands.h"
#include "cli/setup.h"
#include <stdio.h>

int wp_command_token(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    if (!flags->of[WP_FLAG_WEBHDFS])
        wp_error_set(&error, WP_ERROR_INVALID, "token needs --webhdfs, and usually --kerberos and --hive");
    if (error || !wp_setup_init(&setup, flags, &error)) return wp_exit_with(WP_EXIT_USAGE, error);
    const WpDeadline deadline = {.parent = stop, .at_us = wp_seconds_from_now(setup.deadline_s)};
    g_autofree char *hdfs = wp_webhdfs_token(setup.hdfs, &deadline, &error);
    g_autofree char *hive = hdfs && setup.targets.hive ? wp_hive_token(setup.targets.hive, &deadline, &error) : NULL;
    if (error) return wp_exit_with(WP_EXIT_FAILED, error);
    g_autoptr(json_t) tokens = json_pack("{s:s, s:s*}", "hdfs", hdfs, "hive", hive);
    if (json_dumpf(tokens, stdout, 0) == 0 && puts("") != EOF && fflush(stdout) == 0) return WP_EXIT_OK;
    wp_error_set_errno(&error, "cannot write the tokens");
    return wp_exit_with(WP_EXIT_FAILED, error);
}
