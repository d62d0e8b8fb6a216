/* `import` and `pump`: one job in the foreground. */
#include "jobs/import.h"
#include "base/threads.h"
#include "catalog/version.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/setup.h"
#include "jobs/unchanged.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MS = 100 };

typedef struct {
    WpJob *job;
    const WpImporter *importer;
    pthread_mutex_t mutex; /* for the job's state */
    pthread_cond_t changed;
    bool over;
} Display;

static void *draw(void *data)
{
    Display *display = data;
    WP_LOCKED(&display->mutex);
    do {
        g_autoptr(json_t) job = wp_job_json(display->job);
        wp_progress_bar_draw(job);
        if (!display->over) wp_cond_wait_ms(&display->changed, &display->mutex, REDRAW_MS);
    } while (!display->over);
    wp_progress_bar_draw(NULL);
    return NULL;
}

static void show(Display *display, WpJobState state, bool over)
{
    WP_LOCKED(&display->mutex);
    display->job->state = state;
    display->over = over;
    pthread_cond_signal(&display->changed);
}

static bool show_running(void *display, WpJob *job G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    show(display, WP_JOB_RUNNING, false);
    return true;
}

/* With this done now, a service can answer from its first moment. */
static bool complete_index(void *display, WpJob *job, GError **error)
{
    const WpImporter *importer = ((Display *)display)->importer;
    g_autoptr(WpVersion) state = NULL;
    return wp_importer_read_state(importer, job->dataset, &state, NULL, error) &&
           (!state || wp_version_complete_index(state, importer->limits.threads, NULL, error));
}

static bool run(Display *display, WpCommandBit command, uint64_t tsv_chunk_size, GError **error)
{
    WpJob *job = display->job;
    if (!wp_job_open_source(job, error)) return false;
    if (command != WP_PUMP)
        return wp_import_run(
            display->importer, job,
            &(WpImportCallbacks){.starting = show_running, .published = complete_index, .context = display}, error);
    show(display, WP_JOB_RUNNING, false);
    return wp_import_pump(display->importer, job, tsv_chunk_size, error);
}

static void print_unchanged(const char *dataset, const char *version, bool as_json)
{
    printf(as_json ? "{\"dataset\":\"%s\",\"state\":\"unchanged\",\"version\":\"%s\"}\n"
                   : "%s is unchanged: version %s was made from this file\n",
           dataset, version);
}

/* Only a service, by its journal, can tell whether an upload's job is still to run. */
static bool may_hold_upload(const WpWorkFolder *folder, void *unused G_GNUC_UNUSED)
{
    g_autofree char *path = wp_work_folder_upload_path(folder);
    return access(path, F_OK) == 0 || errno != ENOENT;
}

int wp_command_import(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    g_auto(WpJobSpec) spec = {0};
    uint64_t tsv_chunk_size = 0;
    if (!wp_job_spec_from_flags(&spec, flags, &error) || !wp_setup_init(&setup, flags, &error) ||
        (flags->of[WP_FLAG_TSV] && !wp_flag_size(flags, WP_FLAG_CHUNK_SIZE, &tsv_chunk_size, &error)))
        return wp_exit_with(WP_EXIT_USAGE, error);
    g_autofree char *unchanged_in = NULL;
    if (flags->of[WP_FLAG_IF_CHANGED] &&
        !wp_last_file_compare(&setup.storage, &spec, setup.importer.limits.threads, &unchanged_in, stop, &error))
        return wp_exit_with(WP_EXIT_FAILED, error);
    if (unchanged_in) {
        print_unchanged(spec.options.dataset, unchanged_in, flags->of[WP_FLAG_JSON]);
        return WP_EXIT_OK;
    }
    wp_work_folders_tidy(setup.work_root, may_hold_upload, NULL);
    WpWorkFolder *folder = wp_work_folder_new(setup.work_root, &error);
    if (!folder) return wp_exit_with(WP_EXIT_FAILED, error);

    const int64_t start_us = wp_now_us();
    g_autoptr(WpJob) job = wp_job_new(folder, &spec, stop);
    Display display = {.job = job,
                       .importer = &setup.importer,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    const pthread_t drawer = wp_thread_start(draw, &display);
    const bool done = run(&display, flags->command, tsv_chunk_size, &error);
    show(&display, WP_JOB_RUNNING, true);
    pthread_join(drawer, NULL);

    wp_job_end(job, error);
    g_autoptr(json_t) report = wp_job_json(job);
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, report);
    if (flags->of[WP_FLAG_JSON] || job->preview)
        puts(wp_bytes_text(&text));
    else if (done && tsv_chunk_size)
        printf("%" G_GUINT64_FORMAT " rows sent\n", (uint64_t)job->progress.counts[WP_COUNT_PLACES]);
    else if (done)
        wp_job_print_summary(report, (double)(wp_now_us() - start_us) / 1e6);
    return done ? WP_EXIT_OK : wp_exit_with(WP_EXIT_FAILED, error);
}
