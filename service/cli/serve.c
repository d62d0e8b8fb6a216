#include "cli/access.h"
#include "cli/commands.h"
#include "cli/listen.h"
#include "cli/probes.h"
#include "cli/progress_bar.h"
#include "cli/setup.h"
#include "http/metrics.h"
#include "http/server.h"
#include "jobs/checkpointer.h"
#include "jobs/unchanged.h"
#include "storage/visibility.h"
#include <poll.h>
#include <stdio.h>

#define REDRAW_S 0.1
enum { SIGNAL_CHECK_MS = 500 };

static bool import_file(const WpApi *api, WpJobSpec *spec, const WpDeadline *stop, GError **error)
{
    g_autofree char *path = g_strdup(spec->path);
    const int64_t start_us = wp_now_us();
    g_autofree char *unchanged_in = NULL;
    if (!wp_last_file_compare(api->storage, spec, api->threads, &unchanged_in, stop, error)) return false;
    if (unchanged_in) {
        /* A dataset that cannot be served is one of the catalog's problems, and no reason to stop. */
        if (!wp_catalog_refresh(api->catalog, spec->options.dataset, stop, NULL))
            g_debug("the file is unchanged, but its dataset is not ready");
        return true;
    }
    WpWorkFolder *folder = wp_work_folder_new(api->work_root, error);
    g_autoptr(json_t) job = folder ? wp_job_queue_submit(api->jobs, folder, spec, error) : NULL;
    while (job && !wp_job_json_ended(job) && !stop->cancelled) {
        wp_progress_bar_draw(job);
        g_autoptr(json_t) earlier = job;
        job = wp_job_queue_get(api->jobs, wp_json_text(earlier, "id"), REDRAW_S, stop, error);
    }
    wp_progress_bar_draw(NULL);
    if (!job) return false;
    if (wp_json_text(job, "error")) return wp_fail(error, WP_ERROR_INVALID, "%s: %s", path, wp_json_text(job, "error"));
    if (wp_json_text(job, "version")) wp_job_print_summary(job, (double)(wp_now_us() - start_us) / 1e6);
    return true;
}

/* The middle of a box that spans the antimeridian is on the far side of the globe, but its edge is at a place. */
static WpPoint sample_point(const WpManifest *manifest)
{
    const WpBox box = manifest->layers->box;
    const bool is_wide = wp_degrees(box.east) - wp_degrees(box.west) > 180;
    return (WpPoint){.lon_e7 = is_wide ? box.east : box.west / 2 + box.east / 2,
                     .lat_e7 = box.south / 2 + box.north / 2};
}

static void print_welcome(const WpApi *api, const char *url, const char *dataset)
{
    const char *base = api->public_url ? api->public_url : url;
    const char *token = api->token ? "-H \"Authorization: Bearer $TOKEN\" " : "";
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(api->catalog, WP_READS_ALL);
    const WpManifest *shown = NULL;
    for (unsigned i = 0; i < versions->len; i++) {
        const WpManifest *manifest = ((WpVersion *)versions->pdata[i])->manifest;
        if (manifest->places && (!shown || g_strcmp0(manifest->dataset, dataset) == 0)) shown = manifest;
    }
    printf("Waypost is at %s/\n", url);
    if (shown)
        printf("Try: curl %s'%s/near?dataset=%s&lat=%.4f&lon=%.4f&limit=3'\n",
               api->private_reads || !wp_is_public(wp_catalog_visibility(api->catalog, shown->dataset), shown) ? token
                                                                                                               : "",
               base, shown->dataset, wp_degrees(sample_point(shown).lat_e7), wp_degrees(sample_point(shown).lon_e7));
    else
        printf("Try: curl %s-F file=@EXTRACT.osm.pbf %s/jobs\n", token, base);
    fflush(stdout);
}

static bool serve(WpApi *api, WpSetup *setup, const WpFlags *flags, WpJobSpec *spec, WpFd *socket, const char *url,
                  const WpDeadline *stop, GError **error)
{
    g_autofree char *data = wp_data_folder(flags), *journal = g_build_filename(data, "jobs.sqlite", NULL);
    g_autofree char *dataset = spec ? g_strdup(spec->options.dataset) : NULL;
    if (!wp_folder_make(data, error)) return false;
    g_autoptr(WpMetrics) metrics = wp_metrics_new();
    api->metrics = metrics;
    g_autoptr(WpCatalog) catalog = api->catalog = wp_catalog_new(api->storage, api->threads);
    setup->importer.catalog = catalog;
    WpProbe probes[WP_PROBES_MAX];
    const size_t probe_count = wp_probes_list(setup, probes);
    g_autoptr(WpHealth) health = wp_health_new(api->storage, catalog, probes, probe_count);
    api->health = health;
    g_autoptr(WpRegionSets) region_sets = wp_region_sets_new(api->storage->store);
    api->region_sets = region_sets;
    const WpJobQueueSettings settings = {.importer = &setup->importer,
                                         .export_targets = &setup->targets,
                                         .catalog = catalog,
                                         .regions = wp_region_sets_source(region_sets),
                                         .work_root = setup->work_root};
    g_autoptr(WpJobQueue) jobs = api->jobs = wp_job_queue_new(&settings, journal, error);
    if (!jobs) return false;

    g_autoptr(WpEditor) editor = wp_editor_new(&settings, jobs);
    api->editor = editor;
    g_autoptr(WpCheckpointer) checkpointer G_GNUC_UNUSED = wp_checkpointer_new(&settings, jobs);
    g_autoptr(WpFeeds) feeds = api->feeds = wp_feeds_new(&settings, jobs);
    /* With nothing to serve yet, early requests wait at the socket until the file is in. */
    g_autoptr(GPtrArray) published = wp_catalog_pin_all(catalog, WP_READS_ALL);
    const bool import_first = spec && !published->len;
    g_clear_pointer(&published, g_ptr_array_unref);
    if (import_first && !import_file(api, spec, stop, error)) return false;
    api->starting = spec && !import_first;
    g_autoptr(WpServer) server = wp_server_start(api, wp_fd_steal(socket), error);
    if (!server || (spec && !import_first && !import_file(api, spec, stop, error))) return false;
    api->starting = false;
    wp_feeds_start(feeds);

    if (!stop->cancelled) print_welcome(api, url, dataset);
    /* The signal that stops the service also ends the sleep, unless another thread takes it. */
    while (!stop->cancelled) {
        poll(NULL, 0, SIGNAL_CHECK_MS);
        wp_uploads_expire(api->uploads);
    }
    return true;
}

int wp_command_serve(const WpFlags *flags, const WpDeadline *stop)
{
    g_autoptr(GError) error = NULL;
    g_auto(WpSetup) setup = {0};
    g_auto(WpJobSpec) spec = {0};
    if ((flags->operand && !wp_job_spec_from_flags(&spec, flags, &error)) || !wp_setup_init(&setup, flags, &error))
        return wp_exit_with(WP_EXIT_USAGE, error);
    g_auto(WpUploads) uploads = {.mutex = PTHREAD_MUTEX_INITIALIZER};
    g_auto(WpApi) api = {.storage = &setup.storage,
                         .uploads = &uploads,
                         .export_targets = &setup.targets,
                         .importer = &setup.importer,
                         .hive_engine = setup.hive_engine,
                         .work_root = setup.work_root,
                         .threads = setup.importer.limits.threads,
                         .memory = setup.importer.limits.memory,
                         .deadline_s = setup.deadline_s};
    if (!wp_api_read_flags(&api, flags, &error)) return wp_exit_with(WP_EXIT_USAGE, error);
    setup.importer.import_root = api.import_root;
    setup.importer.fetch.stall_s = api.stall_s;
    g_autofree char *url = NULL;
    g_auto(WpFd) socket = wp_listen(flags->of[WP_FLAG_LISTEN], api.token != NULL, &url, &error);
    if (socket < 0) return wp_exit_with(wp_error_is(error, WP_ERROR_INVALID) ? WP_EXIT_USAGE : WP_EXIT_FAILED, error);
    return serve(&api, &setup, flags, flags->operand ? &spec : NULL, &socket, url, stop, &error)
               ? WP_EXIT_OK
               : wp_exit_with(WP_EXIT_FAILED, error);
}
