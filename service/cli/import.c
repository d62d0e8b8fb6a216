/* `import` and `pump`: one job in the foreground. */
#include "jobs/import.h"
#include "base/threads.h"
#include "catalog/version.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/setup.h"
#include "cluster/redis/drain.h"
#include "cluster/redis/tsv.h"
#include "jobs/job.h"
#include "jobs/unchanged.h"
#include "storage/versions.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { REDRAW_MS = 100 };

typedef struct {
    WpJob *job;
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

static bool run_import(const WpSite *site, Display *display, GError **error)
{
    WpJob *job = display->job;
    const WpTicket *ticket = &job->ticket;
    g_autoptr(WpLease) lease = wp_lease_await(site->store, ticket->dataset, ticket->job, &job->watch, error);
    if (!lease) return false;
    show(display, WP_JOB_RUNNING, false);
    if (!wp_job_run_import(job, site, lease, error)) return false;
    g_autoptr(WpVersion) version =
        wp_version_open(site->store, site->index_root, ticket->dataset, ticket->version, NULL, error);
    return version && wp_version_warm(version, site->threads, NULL, error);
}

static bool run_pump(const WpSite *site, uint64_t tsv_chunk_size, Display *display, GError **error)
{
    WpJob *job = display->job;
    const WpImport import = wp_job_import(job, site);
    show(display, WP_JOB_RUNNING, false);
    if (!wp_redis_done(wp_redis_call(site->redis, &job->watch, error, "PING"))) return false;
    if (tsv_chunk_size) return wp_tsv_pump(&import, tsv_chunk_size, &job->watch, error);
    g_autoptr(WpBuffer) buffer = wp_redis_buffer_new(site->redis, &job->ticket, site->buffer_size, true);
    const bool committed = wp_pump(&import, buffer, &job->watch, error);
    buffer->close(buffer);
    return committed;
}

static void print_unchanged(const json_t *order, const char *version, bool as_json)
{
    printf(as_json ? "{\"dataset\":\"%s\",\"state\":\"unchanged\",\"version\":\"%s\"}\n"
                   : "%s is unchanged: version %s was made from this file\n",
           wp_json_text(json_object_get(order, "options"), "dataset"), version);
}

/* Only a service, by its journal, can tell whether an upload's job is still to run. */
static bool may_hold_upload(const WpWorkFolder *folder, void *unused G_GNUC_UNUSED)
{
    g_autofree char *path = wp_work_folder_upload_path(folder);
    return access(path, F_OK) == 0 || errno != ENOENT;
}

int wp_command_import(const WpFlags *flags, const WpWatch *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSite) site = {0};
    g_autoptr(json_t) order = wp_order_from_flags(flags, &error);
    uint64_t tsv_chunk_size = 0;
    if (!order || !wp_site_init(&site, flags, &error) ||
        (flags->of[WP_FLAG_TSV] && !wp_flag_size(flags, WP_FLAG_CHUNK_SIZE, &tsv_chunk_size, &error)))
        return wp_exit_with(WP_EXIT_USAGE, error);
    g_autofree char *unchanged_in = NULL;
    if (flags->of[WP_FLAG_IF_CHANGED] && !wp_last_file_compare(&site, order, &unchanged_in, stop, &error))
        return wp_exit_with(WP_EXIT_FAILED, error);
    if (unchanged_in) {
        print_unchanged(order, unchanged_in, flags->of[WP_FLAG_JSON]);
        return WP_EXIT_OK;
    }
    wp_work_folders_tidy(site.work_root, may_hold_upload, NULL);
    WpWorkFolder *folder = wp_work_folder_new(site.work_root, &error);
    if (!folder) return wp_exit_with(WP_EXIT_FAILED, error);

    const int64_t start_us = wp_now_us();
    g_autoptr(WpJob) job = wp_job_new(folder, order, stop);
    Display display = {job, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
    const pthread_t drawer = wp_thread_start(draw, &display);
    const bool done = wp_job_open_source(job, &error) &&
                      (flags->command == WP_PUMP ? run_pump(&site, tsv_chunk_size, &display, &error)
                                                 : run_import(&site, &display, &error));
    show(&display, WP_JOB_RUNNING, true);
    pthread_join(drawer, NULL);

    wp_job_end(job, error);
    g_autoptr(json_t) report = wp_job_json(job);
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, report);
    if (flags->of[WP_FLAG_JSON])
        puts(wp_bytes_text(&text));
    else if (done && tsv_chunk_size)
        printf("%" G_GUINT64_FORMAT " rows sent\n", (uint64_t)job->progress.counts[WP_COUNT_PLACES]);
    else if (done)
        wp_job_print_summary(report, (double)(wp_now_us() - start_us) / 1e6);
    return done ? WP_EXIT_OK : wp_exit_with(WP_EXIT_FAILED, error);
}
