#include "cli/commands.h"
#include "index/sql/sql.h"
#include <locale.h>
#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static const struct {
    const char *name, *operand, *summary;
    WpCommandBit bit;
    WpCommand *run;
} commands[] = {
    {"serve", "[FILE]", "Serve the API and the map, importing FILE if it is new or has changed.", WP_SERVE,
     wp_command_serve},
    {"import", "FILE", "Import an OpenStreetMap PBF or a table of points, in the foreground.", WP_IMPORT,
     wp_command_import},
    {"rollback", "NAME [VERSION]", "Publish an earlier version of a dataset again.", WP_ROLLBACK, wp_command_rollback},
    {"pump", "FILE", "Read FILE into Redis, for a drain on another machine.", WP_PUMP, wp_command_import},
    {"drain", "[HDFS_DIR]", "Move what pumps send from Redis into HDFS and Hive.", WP_DRAIN, wp_command_drain},
    {"check", "", "Try each server, verify each kept version, and say what is wrong.", WP_CHECK, wp_command_check},
    {"token", "", "Print delegation tokens, for a drain that has no Kerberos ticket.", WP_TOKEN, wp_command_token},
};

static WpDeadline stop;

static void on_signal(int number G_GNUC_UNUSED)
{
    stop.cancelled = true;
}

static void write_log(const char *domain G_GNUC_UNUSED, GLogLevelFlags level, const char *message,
                      void *data G_GNUC_UNUSED)
{
    if (level & (G_LOG_LEVEL_DEBUG | G_LOG_LEVEL_INFO)) return;
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ"), *line = g_strdelimit(g_strdup(message), "\r\n\033", ' ');
    fprintf(stderr, "%s%s %s%s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", time,
            level & G_LOG_LEVEL_MESSAGE ? "" : "warning: ", line);
}

static void prepare_process(void)
{
    /* A second signal ends the process at once. */
    const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);       /* the write fails instead, and the job says so */
    setlocale(LC_CTYPE, "C.UTF-8"); /* or GLib prints question marks; numbers stay as in C */
    /* Fresh pages are slow to get, and each part needs the same large buffers again. An import gives them back at its
     * end. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
    mallopt(M_TOP_PAD, 16 << 20);
    mallopt(M_MXFAST, 0); /* each request's large blocks would have those bins merged again */
    wp_sql_init();
    g_log_set_default_handler(write_log, NULL);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void print_usage(FILE *out)
{
    fputs("Waypost turns an OpenStreetMap extract into a \"what is near here\" API and a map.\n\nUsage:\n", out);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(out, "  waypost %-8s %-14s %s\n", commands[i].name, commands[i].operand, commands[i].summary);
    fputs("  waypost COMMAND --help          List a command's flags.\n  waypost --version\n", out);
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (g_str_equal(word, "--version")) {
        puts("waypost " WAYPOST_VERSION);
        return WP_EXIT_OK;
    }
    prepare_process();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (!g_str_equal(word, commands[i].name)) continue;
        g_autofree char *name = g_strconcat("waypost ", word, NULL);
        g_set_prgname(name);
        g_auto(WpFlags) flags = {0};
        g_autoptr(GError) error = NULL;
        if (!wp_flags_parse(&flags, commands[i].bit, commands[i].operand, commands[i].summary, argv + 1, &error))
            return wp_exit_with(WP_EXIT_USAGE, error);
        return commands[i].run(&flags, &stop);
    }
    const bool asked = g_str_equal(word, "--help") || g_str_equal(word, "-h") || g_str_equal(word, "help");
    if (!asked && *word) g_printerr("waypost: there is no command \"%s\"\n\n", word);
    print_usage(asked ? stdout : stderr);
    return asked ? WP_EXIT_OK : WP_EXIT_USAGE;
}
