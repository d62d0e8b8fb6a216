#include "cluster/leases.h"
#include "base/retry.h"
#include "base/threads.h"

enum { RENEW_MS = 2000, EXPIRY_S = 15, CLOCK_SKEW_MAX_S = 600, CALL_TIMEOUT_S = 2 };

typedef struct {
    int64_t modified_ms, since_us;
} Sighting;

struct WpLeases {
    const WpLeaseEntries *entries;
    void *server;
    char *root;
    double retry_s;
    pthread_mutex_t mutex;
    GHashTable *sightings; /* by path */
};

WpLeases *wp_leases_new(const WpLeaseEntries *entries, void *server, const char *folder, double retry_s)
{
    WpLeases *leases = g_new(WpLeases, 1);
    *leases = (WpLeases){.entries = entries,
                         .server = server,
                         .root = g_strdup(folder),
                         .retry_s = retry_s,
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return leases;
}

void wp_leases_free(WpLeases *leases)
{
    g_hash_table_unref(leases->sightings);
    g_free(leases->root);
    g_free(leases);
}

static gboolean is_forgotten(void *path G_GNUC_UNUSED, void *sighting, void *unused G_GNUC_UNUSED)
{
    return wp_now_us() - ((Sighting *)sighting)->since_us > (int64_t)CLOCK_SKEW_MAX_S * G_USEC_PER_SEC;
}

static bool has_expired(WpLeases *leases, const char *path, int64_t modified_ms)
{
    if (g_get_real_time() / 1000 - modified_ms > CLOCK_SKEW_MAX_S * 1000L) return true;
    WP_LOCKED(&leases->mutex);
    g_hash_table_foreach_remove(leases->sightings, is_forgotten, NULL);
    const Sighting *seen = g_hash_table_lookup(leases->sightings, path);
    if (seen && seen->modified_ms == modified_ms)
        return wp_now_us() - seen->since_us > (int64_t)EXPIRY_S * G_USEC_PER_SEC;
    g_hash_table_insert(leases->sightings, g_strdup(path),
                        g_memdup2(&(Sighting){.modified_ms = modified_ms, .since_us = wp_now_us()}, sizeof *seen));
    return false;
}

/* Sets *rival to another job that holds the lease, or to NULL. */
static bool find_rival(WpLeases *leases, const char *folder, const char *job, char **rival, const WpDeadline *deadline,
                       GError **error)
{
    g_autoptr(json_t) holders = leases->entries->list(leases->server, folder, deadline, error);
    const char *name;
    json_t *time;
    json_object_foreach (holders, name, time) {
        g_autofree char *its_job = g_strndup(name, strcspn(name, ".")), *path = g_strconcat(folder, "/", name, NULL);
        if (g_str_equal(its_job, job)) continue;
        if (has_expired(leases, path, json_integer_value(time))) {
            if (!leases->entries->revoke(leases->server, path, deadline, error)) return false;
        } else if (!*rival) {
            *rival = g_steal_pointer(&its_job);
        }
    }
    return holders != NULL;
}

static bool withdraw(WpHeldLease *lease, GError **error)
{
    return lease->leases->entries->withdraw(lease->leases->server, lease,
                                            &(WpDeadline){.at_us = wp_seconds_from_now(CALL_TIMEOUT_S)}, error);
}

static bool try_to_take(WpHeldLease *lease, const char *job, char **rival, const WpDeadline *deadline, GError **error)
{
    WpLeases *leases = lease->leases;
    g_autofree char *folder = g_path_get_dirname(lease->path);
    if (!find_rival(leases, folder, job, rival, deadline, error)) return false;
    if (*rival) return true;
    const bool looked = leases->entries->add(leases->server, lease, deadline, error) &&
                        find_rival(leases, folder, job, rival, deadline, error);
    if ((!looked || *rival) && !withdraw(lease, NULL)) g_debug("%s will lapse", lease->path);
    return looked;
}

bool wp_lease_renew(WpLease *held, const WpDeadline *deadline, GError **error)
{
    WpHeldLease *lease = (WpHeldLease *)held;
    g_autoptr(GError) cause = NULL;
    const bool is_renewed = lease->leases->entries->renew(lease->leases->server, lease, deadline, &cause);
    if (wp_error_is(cause, WP_ERROR_NOT_FOUND))
        return wp_fail(error, WP_ERROR_CONFLICT, "the job lost its lease after %d s of silence: run it again",
                       EXPIRY_S);
    return is_renewed || wp_fail_with(error, &cause);
}

static void *renew(void *data)
{
    WpHeldLease *lease = data;
    while (wp_pause(&lease->deadline, RENEW_MS))
        wp_lease_renew(&lease->lease,
                       &(WpDeadline){.parent = &lease->deadline, .at_us = wp_seconds_from_now(CALL_TIMEOUT_S)}, NULL);
    return NULL;
}

static void held_lease_free(WpHeldLease *lease)
{
    json_decref(lease->state);
    g_free(lease->path);
    g_free(lease);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpHeldLease, held_lease_free)

static void release(WpLease *held)
{
    g_autoptr(WpHeldLease) lease = (WpHeldLease *)held;
    wp_stop_pausing(&lease->deadline);
    pthread_join(lease->renewer, NULL);
    g_autoptr(GError) error = NULL;
    if (!withdraw(lease, &error)) g_warning("a lease is left to lapse: %s", error->message);
}

WpLease *wp_leases_take(WpLeases *leases, const char *dataset, const char *job, const WpDeadline *deadline,
                        GError **error)
{
    g_autoptr(WpHeldLease) lease = g_new(WpHeldLease, 1);
    *lease = (WpHeldLease){.lease = {.release = release},
                           .leases = leases,
                           .path = g_strdup_printf("%s/%s/%s.%08x", leases->root, dataset, job, g_random_int()),
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .state = json_object()};
    g_autofree char *rival = NULL;
    WpRetry retry = {.retry_s = leases->retry_s};
    g_autoptr(GError) cause = NULL;
    while (!try_to_take(lease, job, &rival, deadline, &cause)) {
        g_clear_pointer(&rival, g_free);
        if (!wp_retry_after(&retry, &cause, deadline, error)) return NULL;
    }
    if (rival) {
        wp_error_set(error, WP_ERROR_BUSY, "job %s is writing %s", rival, dataset);
        return NULL;
    }
    lease->renewer = wp_thread_start(renew, lease);
    return (WpLease *)g_steal_pointer(&lease);
}
