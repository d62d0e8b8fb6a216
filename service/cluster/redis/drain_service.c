#include "cluster/redis/drain_service.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "cluster/redis/drain.h"
#include "storage/versions.h"

enum { POLL_MS = 50, JOBS_MAX = 16, RETURN_MS = 1500 };

typedef struct {
    WpRedis *redis;
    const WpStorage *storage;
    WpTicket ticket;
    WpWatch watch, withdrawn; /* the second also stops when the ticket goes */
    pthread_t thread;
    atomic_bool over;
} Job;

static bool drain_job(Job *job, WpRedisConsumer *consumer, GError **error)
{
    const WpStorage *storage = job->storage;
    const WpTicket *ticket = &job->ticket;
    g_autoptr(WpLease) lease = wp_lease_await(storage->store, ticket->dataset, ticket->job, &job->withdrawn, error);
    if (!lease || !wp_tidy_before_job(storage, lease, ticket->dataset, ticket->version, &job->watch, error)) {
        wp_drain_report(consumer, 0, *error);
        return false;
    }
    g_message("job %s for %s: draining", ticket->job, ticket->dataset);
    return wp_drain_run(consumer, &(WpNewVersion){storage, lease, ticket->dataset, ticket->version}, &job->withdrawn,
                        error);
}

static bool is_listed(const WpTickets *tickets, const char *version)
{
    WP_FOR_EACH (ticket, tickets)
        if (g_str_equal(ticket->version, version)) return true;
    return false;
}

static bool is_advertised(const Job *job)
{
    WP_AUTO_VECTOR WpTickets tickets = {0};
    return !wp_redis_list_tickets(job->redis, &tickets, NULL) || is_listed(&tickets, job->ticket.version);
}

static void *run_job(void *data)
{
    Job *job = data;
    g_autoptr(WpRedisConsumer) consumer = wp_redis_consumer_new(job->redis, &job->ticket, false);
    g_autoptr(GError) error = NULL;
    const bool failed = !drain_job(job, consumer, &error) && !wp_error_is(error, WP_ERROR_CANCELLED);
    if (failed) g_warning("job %s for %s: %s", job->ticket.job, job->ticket.dataset, error->message);
    /* The ticket may only be away while Redis restarts. If it stays away uncommitted, its parts are litter. */
    if (wp_watch_sleep(&job->watch, RETURN_MS, NULL) && !is_advertised(job)) {
        g_clear_error(&error);
        if (!wp_tidy(job->storage, job->ticket.dataset, 0, &job->watch, &error) &&
            !wp_error_is(error, WP_ERROR_CANCELLED))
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
static void follow_tickets(WpRedis *redis, const WpStorage *storage, const WpTickets *tickets, GHashTable *jobs,
                           const WpWatch *watch)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, jobs);
    for (Job *job; g_hash_table_iter_next(&each, NULL, (void **)&job);) {
        if (!is_listed(tickets, job->ticket.version)) job->withdrawn.cancelled = true;
        if (job->over) g_hash_table_iter_remove(&each);
    }
    for (unsigned i = 0; i < tickets->count && g_hash_table_size(jobs) < JOBS_MAX; i++) {
        const WpTicket ticket = tickets->items[i];
        if (g_hash_table_contains(jobs, ticket.version)) continue;
        Job *job = g_new(Job, 1);
        *job = (Job){redis, storage, ticket, {watch}, {&job->watch}};
        job->thread = wp_thread_start(run_job, job);
        g_hash_table_insert(jobs, job->ticket.version, job);
    }
}

bool wp_drain_service_run(WpRedis *redis, const WpStorage *storage, const WpWatch *watch, GError **error)
{
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_free);
    for (bool was_up = true; wp_watch_sleep(watch, POLL_MS, NULL);) {
        g_autoptr(GError) cause = NULL;
        WP_AUTO_VECTOR WpTickets tickets = {0};
        const bool is_up = wp_redis_list_tickets(redis, &tickets, &cause);
        if (wp_error_is(cause, WP_ERROR_BACKEND)) return wp_fail_with(error, &cause);
        if (!is_up && was_up) g_warning("%s; trying until it is back", cause->message);
        if (is_up) follow_tickets(redis, storage, &tickets, jobs, watch);
        was_up = is_up;
    }
    return true;
}
