#include "cluster/hdfs/lease.h"
#include "base/retry.h"
#include "base/threads.h"

enum { RENEW_MS = 2000, LAPSE_S = 15, CLOCK_SKEW_MAX_S = 600, BRIEF_S = 2 };

typedef struct {
    int64_t modified_ms, since_us;
} Sighting;

struct WpHdfsLeases {
    WpWebHdfs *hdfs;
    char *root;
    double retry_s;
    pthread_mutex_t mutex;
    GHashTable *sightings; /* by path */
};

typedef struct {
    WpLease lease;
    WpHdfsLeases *leases;
    char *path;
    WpDeadline deadline;
    pthread_t renewer;
} Lease;

WpHdfsLeases *wp_hdfs_leases_new(WpWebHdfs *hdfs, const char *root, double retry_s)
{
    WpHdfsLeases *leases = g_new(WpHdfsLeases, 1);
    *leases = (WpHdfsLeases){.hdfs = hdfs,
                             .root = g_strconcat(root, "/_leases", NULL),
                             .retry_s = retry_s,
                             .mutex = PTHREAD_MUTEX_INITIALIZER,
                             .sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return leases;
}

void wp_hdfs_leases_free(WpHdfsLeases *leases)
{
    g_hash_table_unref(leases->sightings);
    g_free(leases->root);
    g_free(leases);
}

static gboolean is_forgotten(void *path G_GNUC_UNUSED, void *sighting, void *unused G_GNUC_UNUSED)
{
    return wp_now_us() - ((Sighting *)sighting)->since_us > (int64_t)CLOCK_SKEW_MAX_S * G_USEC_PER_SEC;
}

static bool has_lapsed(WpHdfsLeases *leases, const char *path, int64_t modified_ms)
{
    if (g_get_real_time() / 1000 - modified_ms > CLOCK_SKEW_MAX_S * 1000L) return true;
    WP_LOCKED(&leases->mutex);
    g_hash_table_foreach_remove(leases->sightings, is_forgotten, NULL);
    const Sighting *seen = g_hash_table_lookup(leases->sightings, path);
    if (seen && seen->modified_ms == modified_ms)
        return wp_now_us() - seen->since_us > (int64_t)LAPSE_S * G_USEC_PER_SEC;
    g_hash_table_insert(leases->sightings, g_strdup(path),
                        g_memdup2(&(Sighting){.modified_ms = modified_ms, .since_us = wp_now_us()}, sizeof *seen));
    return false;
}

/* Sets *rival to another job that holds the lease, or to NULL. */
static bool find_rival(WpHdfsLeases *leases, const char *folder, const char *job, char **rival,
                       const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) holders = wp_webhdfs_list(leases->hdfs, folder, deadline, error);
    for (size_t i = 0; i < json_array_size(holders); i++) {
        const json_t *holder = json_array_get(holders, i);
        const char *name = wp_json_text(holder, "pathSuffix");
        if (!name || !*name) continue;
        g_autofree char *its_job = g_strndup(name, strcspn(name, ".")), *path = g_strconcat(folder, "/", name, NULL);
        if (g_str_equal(its_job, job)) continue;
        if (has_lapsed(leases, path, wp_json_integer(holder, "modificationTime"))) {
            if (!wp_webhdfs_delete(leases->hdfs, path, deadline, error)) return false;
        } else if (!*rival) {
            *rival = g_steal_pointer(&its_job);
        }
    }
    return holders != NULL;
}

static bool contend(WpHdfsLeases *leases, const char *path, const char *job, char **rival, const WpDeadline *deadline,
                    GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);
    if (!find_rival(leases, folder, job, rival, deadline, error)) return false;
    if (*rival) return true;
    g_autoptr(json_t) made = wp_webhdfs_call(leases->hdfs, "PUT", path, "MKDIRS", deadline, error);
    const bool looked = made && find_rival(leases, folder, job, rival, deadline, error);
    const WpDeadline brief = {.at_us = wp_seconds_from_now(BRIEF_S)};
    if ((!looked || *rival) && !wp_webhdfs_delete(leases->hdfs, path, &brief, NULL)) g_debug("%s will lapse", path);
    return looked;
}

const char *wp_hdfs_lease_folder(const WpLease *lease)
{
    return ((const Lease *)lease)->path;
}

bool wp_hdfs_lease_renew(WpLease *held, const WpDeadline *deadline, GError **error)
{
    const Lease *lease = (Lease *)held;

    g_autoptr(GError) cause = NULL;
    const bool is_renewed = wp_webhdfs_touch(lease->leases->hdfs, lease->path, deadline, &cause);
    if (wp_error_is(cause, WP_ERROR_NOT_FOUND))
        return wp_fail(error, WP_ERROR_CONFLICT, "the job lost its lease after %d s of silence: run it again", LAPSE_S);
    return is_renewed || wp_fail_with(error, &cause);
}

static void *renew(void *data)
{
    Lease *lease = data;
    while (wp_pause(&lease->deadline, RENEW_MS))
        wp_hdfs_lease_renew(&lease->lease,
                            &(WpDeadline){.parent = &lease->deadline, .at_us = wp_seconds_from_now(BRIEF_S)}, NULL);
    return NULL;
}

static void release(WpLease *held)
{
    Lease *lease = (Lease *)held;
    wp_stop_pausing(&lease->deadline);
    pthread_join(lease->renewer, NULL);
    g_autoptr(GError) error = NULL;
    if (!wp_webhdfs_delete(lease->leases->hdfs, lease->path, &(WpDeadline){.at_us = wp_seconds_from_now(BRIEF_S)},
                           &error))
        g_warning("a lease is left to lapse: %s", error->message);
    g_free(lease->path);
    g_free(lease);
}

WpLease *wp_hdfs_lease_take(WpHdfsLeases *leases, const char *dataset, const char *job, const WpDeadline *deadline,
                            GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s/%s.%08x", leases->root, dataset, job, g_random_int()), *rival = NULL;
    WpRetry retry = {.retry_s = leases->retry_s};
    g_autoptr(GError) cause = NULL;
    while (!contend(leases, path, job, &rival, deadline, &cause)) {
        g_clear_pointer(&rival, g_free);
        if (!wp_retry_after(&retry, &cause, deadline, error)) return NULL;
    }
    if (rival) {
        wp_error_set(error, WP_ERROR_BUSY, "job %s is writing %s", rival, dataset);
        return NULL;
    }
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){.lease = {.release = release}, .leases = leases, .path = g_steal_pointer(&path)};
    lease->renewer = wp_thread_start(renew, lease);
    return &lease->lease;
}
