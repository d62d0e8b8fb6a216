#include "jobs/import.h"
#include "base/files.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "cluster/redis/drain.h"
#include "storage/publish.h"
#include "storage/versions.h"

#define AFTERMATH_S 5.0

typedef struct {
    WpDrain drain;
    WpWatch watch;
} Drains;

static void *run_drains(void *data)
{
    const Drains *drains = data;
    /* The pump hears of a failure through the buffer. */
    return GINT_TO_POINTER(wp_drains_run(&drains->drain, &drains->watch, NULL));
}

static bool pump_and_drain(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error)
{
    const WpSite *site = import->site;
    /* Redis may still hold what the job sent before it was killed. */
    g_autofree char *fresh = wp_id_new();
    const WpTicket channel =
        import->resumed ? wp_ticket_of(import->ticket.job, import->ticket.dataset, fresh) : import->ticket;
    g_autoptr(WpBuffer) buffer = site->redis ? wp_redis_buffer_new(site->redis, &channel, site->buffer_size, false)
                                             : wp_memory_buffer_new(site->buffer_size);
    Drains drains = {{&import->ticket, buffer, site->store, lease, site->hive, site->patience_s, site->keep_versions},
                     {watch}};
    const pthread_t thread = wp_thread_start(run_drains, &drains);
    const bool committed = wp_pump(import, buffer, watch, error);
    drains.watch.cancelled = true;
    if (!site->redis) buffer->close(buffer); /* wakes the drains at once */
    pthread_join(thread, NULL);
    buffer->close(buffer);
    return committed;
}

/* A killed job's may have drafts, and segments of parts that will not be made again. */
static bool remove_index(const WpImport *import, GError **error)
{
    g_autofree char *folder =
        g_build_filename(import->site->index_root, import->ticket.dataset, import->ticket.version, NULL);
    return wp_path_remove(folder, error);
}

bool wp_import_run(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error)
{
    const WpSite *site = import->site;
    const char *dataset = import->ticket.dataset, *version = import->ticket.version;
    g_autoptr(GError) cause = NULL, leftover = NULL;
    if (!wp_tidy_before_job(site, lease, dataset, version, watch, error) ||
        (import->resumed && !remove_index(import, error)))
        return false;
    if (pump_and_drain(import, lease, watch, &cause)) return true;

    /* A cancellation can cross the commit, and the store has the last word. */
    const WpWatch aftermath = {.deadline_us = wp_seconds_from_now(AFTERMATH_S)};
    g_auto(WpHistory) history = {0};
    if (wp_history_read(site->store, dataset, &history, &aftermath, &leftover) &&
        wp_history_was_published(&history, version))
        return wp_error_is(cause, WP_ERROR_CANCELLED) || wp_fail_with(error, &cause);
    if (leftover || !wp_tidy_after_job(site, lease, dataset, version, &aftermath, &leftover))
        g_warning("version %s of %s is left for now: %s", version, dataset, leftover->message);
    return wp_fail_with(error, &cause);
}

static bool is_listed(const json_t *versions, const char *version)
{
    for (size_t i = 0; i < json_array_size(versions); i++)
        if (g_strcmp0(json_string_value(json_array_get(versions, i)), version) == 0) return true;
    return false;
}

bool wp_import_catch_up(const WpImport *import, WpLease *lease, const json_t *earlier, bool *committed,
                        const WpWatch *watch, GError **error)
{
    const WpSite *site = import->site;
    const char *dataset = import->ticket.dataset, *version = import->ticket.version;
    g_autofree char *path = wp_version_path(dataset, version);
    g_auto(WpHistory) history = {0};
    if ((site->store->settle && !site->store->settle(site->store, path, error)) ||
        !wp_history_read(site->store, dataset, &history, watch, error))
        return false;
    *committed = wp_history_was_published(&history, version);
    if (!*committed)
        return !earlier || !*history.current || is_listed(earlier, history.current) ||
               wp_fail(error, WP_ERROR_CONFLICT, "a later import made version %s while this job's service was stopped",
                       history.current);
    g_autoptr(WpManifest) manifest = wp_manifest_read(site->store, dataset, version, watch, error);
    if (!manifest) return false;
    wp_progress_restore_counts(import->progress, json_object_get(manifest->json, "counts"));
    if (!g_str_equal(history.current, version)) return true;
    wp_history_retire(&history, site->keep_versions, wp_uptime_now());
    return wp_history_write(site->store, lease, dataset, &history, watch, error) &&
           wp_drain_move_view(&(WpDrain){&import->ticket, .hive = site->hive, .patience_s = site->patience_s}, manifest,
                              watch, error);
}
