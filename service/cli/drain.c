#include "cli/commands.h"
#include "cli/setup.h"
#include "cluster/redis/drain_service.h"
#include "cluster/redis/tsv.h"
#include <stdio.h>

static bool check_usage(const WpFlags *flags, GError **error)
{
    if (!flags->of[WP_FLAG_TSV])
        return !flags->operand || wp_fail(error, WP_ERROR_INVALID, "drain takes an HDFS folder only with --tsv");
    if (!flags->operand || flags->operand[0] != '/')
        return wp_fail(error, WP_ERROR_INVALID,
                       "drain --tsv needs an absolute HDFS folder, such as /user/me/waypoints");
    return flags->of[WP_FLAG_WEBHDFS] ||
           wp_fail(error, WP_ERROR_INVALID, "drain --tsv needs --webhdfs http://NAMENODE:9870");
}

int wp_command_drain(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    if (!check_usage(flags, &error) || !wp_setup_init(&setup, flags, &error)) return wp_exit_with(WP_EXIT_USAGE, error);
    puts(flags->of[WP_FLAG_TSV] ? "Waiting for chunks" : "Waiting for jobs");
    fflush(stdout);
    const bool done = flags->of[WP_FLAG_TSV] ? wp_tsv_drain(setup.importer.redis, setup.storage.store, stop, &error)
                                             : wp_drain_service_run(setup.importer.redis, &setup.storage, stop, &error);
    return done ? WP_EXIT_OK : wp_exit_with(WP_EXIT_FAILED, error);
}
