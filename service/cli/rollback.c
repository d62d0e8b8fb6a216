#include "catalog/rollback.h"
#include "cli/commands.h"
#include "cli/setup.h"
#include <stdio.h>

int wp_command_rollback(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    if (!flags->operand) wp_error_set(&error, WP_ERROR_INVALID, "name the dataset, as in: waypost rollback helsinki");
    if (error || !wp_setup_init(&setup, flags, &error)) return wp_exit_with(WP_EXIT_USAGE, error);
    g_autoptr(json_t) state = wp_dataset_roll_back(&setup.storage, flags->operand, flags->second_operand, stop, &error);
    if (!state) {
        g_autofree char *data = wp_data_folder(flags);
        if (wp_error_is(error, WP_ERROR_NOT_FOUND) && !setup.hdfs) g_prefix_error(&error, "--data %s: ", data);
        return wp_exit_with(WP_EXIT_FAILED, error);
    }
    printf("%s: %" G_GINT64_FORMAT " places from %s, version %s\n", flags->operand, wp_json_integer(state, "places"),
           wp_json_text(state, "source"), wp_json_text(state, "version"));
    return WP_EXIT_OK;
}
