#include "jobs/import.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "drain/drain.h"
#include "store/versions.h"

enum { DRAINS = 2 };
#define AFTERMATH_S 5.0

typedef struct {
    WpDrain drain;
    WpWatch watch;
} Drains;

WpTicket wp_ticket_new(const char *job, const char *dataset)
{
    g_autofree char *version = wp_id_new();
    WpTicket ticket = {0};
    g_strlcpy(ticket.job, job, sizeof ticket.job);
    g_strlcpy(ticket.dataset, dataset, sizeof ticket.dataset);
    g_strlcpy(ticket.version, version, sizeof ticket.version);
    return ticket;
}

static void *run_drain(void *data)
{
    const Drains *drains = data;
    /* The pump hears of a failure through the buffer. */
    return GINT_TO_POINTER(wp_drain_run(&drains->drain, &drains->watch, NULL));
}

static bool pump_and_drain(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error)
{
    g_autoptr(WpBuffer) buffer = wp_memory_buffer_new(import->site->buffer_size);
    Drains drains = {{&import->ticket, buffer, import->site->store, lease}, {watch}};
    pthread_t threads[DRAINS];
    for (int i = 0; i < DRAINS; i++)
        threads[i] = wp_thread_start(run_drain, &drains);
    const bool committed = wp_pump(import, buffer, watch, error);
    drains.watch.cancelled = true;
    buffer->close(buffer);
    for (int i = 0; i < DRAINS; i++)
        pthread_join(threads[i], NULL);
    return committed;
}

bool wp_import_run(const WpImport *import, WpLease *lease, const WpWatch *watch, GError **error)
{
    const WpSite *site = import->site;
    const char *dataset = import->ticket.dataset;
    g_autoptr(GError) cause = NULL;
    /* An import is the cure for a damaged dataset, so only a newer format stops it. */
    if (!wp_tidy_leased(site, dataset, watch, &cause) && wp_error_is(cause, WP_ERROR_CONFLICT))
        return wp_fail_with(error, &cause);
    g_clear_error(&cause);
    if (pump_and_drain(import, lease, watch, &cause)) return true;

    /* A cancellation can cross the commit, and the store has the last word. */
    const WpWatch aftermath = {.deadline_us = wp_seconds_from_now(AFTERMATH_S)};
    g_autofree char *current = wp_current_read(site->store, dataset, &aftermath, NULL);
    if (g_strcmp0(current, import->ticket.version) == 0) return true;
    g_autofree char *path = wp_version_path(dataset, import->ticket.version);
    g_autoptr(GError) leftover = NULL;
    if (!wp_tidy_leased(site, dataset, &aftermath, &leftover))
        g_warning("%s is left for now: %s", path, leftover->message);
    return wp_fail_with(error, &cause);
}
