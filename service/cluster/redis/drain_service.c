#include "cluster/redis/drain_service.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "cluster/redis/drain.h"
#include "storage/lease.h"
#include "storage/versions.h"

enum { POLL_MS = 50, JOBS_MAX = 16, REDIS_RESTART_MS = 1500 };

typedef struct {
    WpRedis *redis;
    const WpStorage *storage;
    WpTransfer transfer;
    WpDeadline deadline, withdrawn; /* the second also stops when the transfer goes */
    pthread_t thread;
    atomic_bool has_ended;
} Job;

static bool drain_job(Job *job, WpRedisConsumer *consumer, GError **error)
{
    const WpStorage *storage = job->storage;
    const WpTransfer *transfer = &job->transfer;
    g_autoptr(WpLease) lease = wp_lease_await(storage->store, transfer->dataset, transfer->job, &job->withdrawn, error);
    if (!lease || !wp_tidy_before_job(storage, lease, transfer->dataset, transfer->version, &job->deadline, error)) {
        wp_drain_report(consumer, 0, *error);
        return false;
    }
    g_message("job %s for %s: draining", transfer->job, transfer->dataset);
    return wp_drain_run(
        consumer,
        &(WpNewVersion){.storage = storage, .lease = lease, .dataset = transfer->dataset, .version = transfer->version},
        &job->withdrawn, error);
}

static bool is_listed(const WpTransfers *transfers, const char *version)
{
    WP_FOR_EACH (transfer, transfers)
        if (g_str_equal(transfer->version, version)) return true;
    return false;
}

static bool is_advertised(const Job *job)
{
    WP_AUTO_VECTOR WpTransfers transfers = {0};
    return !wp_redis_list_transfers(job->redis, &transfers, NULL) || is_listed(&transfers, job->transfer.version);
}

static void *run_job(void *data)
{
    Job *job = data;
    g_autoptr(WpRedisConsumer) consumer = wp_redis_consumer_new(job->redis, &job->transfer, false);
    g_autoptr(GError) error = NULL;
    const bool failed = !drain_job(job, consumer, &error) && !wp_error_is(error, WP_ERROR_CANCELLED);
    if (failed) g_warning("job %s for %s: %s", job->transfer.job, job->transfer.dataset, error->message);
    /* The transfer's key can vanish while Redis restarts. If it does not return, the uncommitted parts are removed. */
    if (wp_deadline_sleep(&job->deadline, REDIS_RESTART_MS, NULL) && !is_advertised(job)) {
        g_clear_error(&error);
        if (!wp_tidy(job->storage, job->transfer.dataset, 0, &job->deadline, &error) &&
            !wp_error_is(error, WP_ERROR_CANCELLED))
            g_warning("cannot remove old versions of %s: %s", job->transfer.dataset, error->message);
    }
    job->has_ended = true;
    return NULL;
}

static void job_free(void *data)
{
    Job *job = data;
    job->deadline.cancelled = true;
    pthread_join(job->thread, NULL);
    g_free(job);
}

/* `jobs` is by version. A job that is over while its transfer stands is begun again: Redis was only away. */
static void follow_transfers(WpRedis *redis, const WpStorage *storage, const WpTransfers *transfers, GHashTable *jobs,
                             const WpDeadline *deadline)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, jobs);
    for (Job *job; g_hash_table_iter_next(&each, NULL, (void **)&job);) {
        if (!is_listed(transfers, job->transfer.version)) job->withdrawn.cancelled = true;
        if (job->has_ended) g_hash_table_iter_remove(&each);
    }
    for (unsigned i = 0; i < transfers->count && g_hash_table_size(jobs) < JOBS_MAX; i++) {
        const WpTransfer transfer = transfers->items[i];
        if (g_hash_table_contains(jobs, transfer.version)) continue;
        Job *job = g_new(Job, 1);
        *job = (Job){.redis = redis,
                     .storage = storage,
                     .transfer = transfer,
                     .deadline = {.parent = deadline},
                     .withdrawn = {.parent = &job->deadline}};
        job->thread = wp_thread_start(run_job, job);
        g_hash_table_insert(jobs, job->transfer.version, job);
    }
}

bool wp_drain_service_run(WpRedis *redis, const WpStorage *storage, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GHashTable) jobs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, job_free);
    for (bool was_up = true; wp_deadline_sleep(deadline, POLL_MS, NULL);) {
        g_autoptr(GError) cause = NULL;
        WP_AUTO_VECTOR WpTransfers transfers = {0};
        const bool is_up = wp_redis_list_transfers(redis, &transfers, &cause);
        if (wp_error_is(cause, WP_ERROR_BACKEND)) return wp_fail_with(error, &cause);
        if (!is_up && was_up) g_warning("%s; trying until it is back", cause->message);
        if (is_up) follow_transfers(redis, storage, &transfers, jobs, deadline);
        was_up = is_up;
    }
    return true;
}
