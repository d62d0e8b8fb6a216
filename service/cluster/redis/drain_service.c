#include "cluster/redis/drain_service.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "cluster/redis/drain.h"
#include "storage/publish.h"
#include "storage/versions.h"

enum { POLL_MS = 50, JOBS_MAX = 16, RETURN_MS = 1500 };

typedef struct {
    const WpSite *site;
    WpTicket ticket;
    WpWatch watch, withdrawn; /* the second also stops when the ticket goes */
    pthread_t thread;
    atomic_bool over;
} Job;

static bool drain_job(Job *job, WpBuffer *buffer, GError **error)
{
    const WpSite *site = job->site;
    const WpTicket *ticket = &job->ticket;
    g_autoptr(WpLease) lease = wp_lease_await(site->store, ticket->dataset, ticket->job, &job->withdrawn, error);
    if (!lease || !wp_tidy_before_job(site, lease, ticket->dataset, ticket->version, &job->watch, error)) {
        wp_drain_report(buffer, 0, *error);
        return false;
    }
    g_message("job %s for %s: draining", ticket->job, ticket->dataset);
    return wp_drains_run(
        &(WpDrain){ticket, buffer, site->store, lease, site->hive, site->patience_s, site->keep_versions},
        &job->withdrawn, error);
}

static bool is_listed(const GArray *tickets, const char *version)
{
    for (unsigned i = 0; i < tickets->len; i++)
        if (g_str_equal(g_array_index(tickets, WpTicket, i).version, version)) return true;
    return false;
}

static bool is_advertised(const Job *job)
{
    g_autoptr(GArray) tickets = wp_redis_tickets(job->site->redis, NULL);
    return !tickets || is_listed(tickets, job->ticket.version);
}

static void *run_job(void *data)
{
    Job *job = data;
    g_autoptr(WpBuffer) buffer = wp_redis_buffer_join(job->site->redis, &job->ticket);
    g_autoptr(GError) error = NULL;
    const bool failed = !drain_job(job, buffer, &error) && !wp_error_is(error, WP_ERROR_CANCELLED);
    if (failed) g_warning("job %s for %s: %s", job->ticket.job, job->ticket.dataset, error->message);
    /* The ticket may only be away while Redis restarts. If it stays away uncommitted, its parts are litter. */
    if (wp_watch_sleep(&job->watch, RETURN_MS, NULL) && !is_advertised(job)) {
        g_clear_error(&error);
        if (!wp_tidy(job->site, job->ticket.dataset, 0, &job->watch, &error) && !wp_error_is(error, WP_ERROR_CANCELLED))
            g_warning("cannot remove old versions of %s: %s", job->ticket.dataset, error->message);
    }
    job->over = true;
    return NULL;
}

static void job_free(void *data)
{
    Job *job = data;
    job->watch.cancelled = true;
    pthread_join(job->thread, NULL);
    g_free(job);
}

/* `jobs` is by version. A job that is over while its ticket stands is begun again: Redis was only away. */
static void follow_tickets(const WpSite *site, const GArray *tickets, GHashTable *jobs, const WpWatch *watch)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, jobs);
    for (Job *job; g_hash_table_iter_next(&each, NULL, (void **)&job);) {
        if (!is_listed(tickets, job->ticket.version)) job->withdrawn.cancelled = true;
        if (job->over) g_hash_table_iter_remove(&each);
    }
    for (unsigned i = 0; i < tickets->len && g_hash_table_size(jobs) < JOBS_MAX; i++) {
        const WpTicket ticket = g_array_index(tickets, WpTicket, i);
        if (g_hash_table_contains(jobs, ticket.version)) continue;
        Job *job = g_new(Job, 1);
        *job = (Job){site, ticket, {watch}, {&job->watch}};
        job->thread = wp_thread_start(run_job, job);
        g_hash_table_insert(jobs, job->ticket.version, job);
    }
}

bool wp_drain_service_run(const WpSite *site, const WpWatch *watch, GError **error)
{
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_free);
    for (bool was_up = true; wp_watch_sleep(watch, POLL_MS, NULL);) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(GArray) tickets = wp_redis_tickets(site->redis, &cause);
        if (wp_error_is(cause, WP_ERROR_BACKEND)) return wp_fail_with(error, &cause);
        if (!tickets && was_up) g_warning("%s; trying until it is back", cause->message);
        if (tickets) follow_tickets(site, tickets, jobs, watch);
        was_up = tickets != NULL;
    }
    return true;
}
