#include "cluster/hdfs/store.h"
#include "base/files.h"
#include "base/retry.h"
#include "cluster/hdfs/lease.h"

#define CLEAN_UP_S 2.0

typedef struct {
    WpStore store;
    WpWebHdfs *hdfs;
    char *root;
    double retry_s;
    WpLeases *leases;
} Hdfs;

static WpWebHdfs *client_of(WpStore *store)
{
    return ((Hdfs *)store)->hdfs;
}

static WpRetry retry_of(WpStore *store)
{
    return (WpRetry){.retry_s = ((Hdfs *)store)->retry_s};
}

static char *locate(WpStore *store, const char *path)
{
    return g_build_filename(((Hdfs *)store)->root, path, NULL);
}

static bool describe_once(WpWebHdfs *hdfs, const char *path, WpFileInfo *info, const WpDeadline *deadline,
                          GError **error)
{
    g_autoptr(json_t) reply = wp_webhdfs_call(hdfs, "GET", path, "GETFILESTATUS", deadline, error);
    const json_t *status = json_object_get(reply, "FileStatus");
    *info = (WpFileInfo){.size = wp_json_integer(status, "length"),
                         .modified_us = wp_json_integer(status, "modificationTime") * 1000};
    return reply != NULL;
}

/* Where a file waits while HttpFS replaces it. */
static char *aside_path(const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
    return g_strconcat(folder, "/.replaced-", name, NULL);
}

/* HttpFS cannot rename over a file. There the old one steps aside first, where readers still find it. */
static bool move_over(WpWebHdfs *hdfs, const char *draft, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    if (wp_webhdfs_rename(hdfs, draft, path, deadline, &cause)) return true;
    if (!wp_error_is(cause, WP_ERROR_CONFLICT)) return wp_fail_with(error, &cause);
    g_autofree char *aside = aside_path(path);
    WpFileInfo info;
    if (describe_once(hdfs, draft, &info, deadline, error) && describe_once(hdfs, path, &info, deadline, error) &&
        wp_webhdfs_delete(hdfs, aside, deadline, error) && wp_webhdfs_rename(hdfs, path, aside, deadline, error) &&
        wp_webhdfs_rename(hdfs, draft, path, deadline, error) && wp_webhdfs_delete(hdfs, aside, deadline, error))
        return true;
    if (wp_error_is(*error, WP_ERROR_CONFLICT)) (*error)->code = WP_ERROR_UNAVAILABLE; /* another writer crossed us */
    return false;
}

static GBytes *get_once(WpWebHdfs *hdfs, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *aside = aside_path(path);
    /* The third look is for a replacement that ended between the first two. */
    const char *const candidates[] = {path, aside, path};
    for (size_t attempt = 0;; attempt++) {
        GBytes *bytes = wp_webhdfs_open(hdfs, candidates[attempt], deadline, error);
        if (!wp_error_is(*error, WP_ERROR_NOT_FOUND) || attempt + 1 == G_N_ELEMENTS(candidates)) return bytes;
        g_clear_error(error);
    }
}

static char *new_draft_path(const char *folder)
{
    return g_strdup_printf("%s/" WP_DRAFT_PREFIX "%08x%08x", folder, g_random_int(), g_random_int());
}

/* Whoever takes a lease over deletes its folder first, and a rename never makes a folder. So a file that passes through
 * that folder arrives only while the lease holds. */
static bool move_fenced(WpWebHdfs *hdfs, WpLease *lease, const char *draft, const char *path,
                        const WpDeadline *deadline, GError **error)
{
    g_autofree char *fenced = new_draft_path(wp_hdfs_lease_folder(lease));
    if (wp_webhdfs_rename(hdfs, draft, fenced, deadline, error)) return move_over(hdfs, fenced, path, deadline, error);
    if (wp_error_is(*error, WP_ERROR_CONFLICT))
        (*error)->code = WP_ERROR_UNAVAILABLE; /* the next attempt finds out why */
    return false;
}

/* A broken upload leaves a closed, shorter file, so it goes under a name that Hive ignores until its length is right.
 * `lease` may be NULL. */
static bool put_once(WpWebHdfs *hdfs, WpLease *lease, const char *path, WpSpan bytes, const WpDeadline *deadline,
                     GError **error)
{
    if (lease && !wp_lease_renew(lease, deadline, error)) return false;
    g_autofree char *folder = g_path_get_dirname(path), *draft = new_draft_path(folder);
    WpFileInfo info;
    if (wp_webhdfs_create(hdfs, draft, bytes, strstr(draft, "/" WP_FEEDS_FOLDER "/") != NULL, deadline, error) &&
        describe_once(hdfs, draft, &info, deadline, error) &&
        (info.size == bytes.size ||
         wp_fail(error, WP_ERROR_UNAVAILABLE, "WebHDFS kept %" G_GUINT64_FORMAT " of the %zu bytes of %s", info.size,
                 bytes.size, path)) &&
        (lease ? move_fenced(hdfs, lease, draft, path, deadline, error)
               : move_over(hdfs, draft, path, deadline, error)))
        return true;
    if (wp_error_is(*error, WP_ERROR_NOT_FOUND)) (*error)->code = WP_ERROR_UNAVAILABLE; /* the draft was tidied away */
    if (!wp_webhdfs_delete(hdfs, draft, &(WpDeadline){.at_us = wp_seconds_from_now(CLEAN_UP_S)}, NULL))
        g_debug("%s is left behind", draft);
    return false;
}

static bool put_fenced(WpStore *store, WpLease *lease, const char *path, WpSpan bytes, const WpDeadline *deadline,
                       GError **error)
{
    g_autofree char *full = locate(store, path);
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!put_once(client_of(store), lease, full, bytes, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

static bool put(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline, GError **error)
{
    return put_fenced(store, NULL, path, bytes, deadline, error);
}

static GBytes *get(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path);
    GBytes *bytes;
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!(bytes = get_once(client_of(store), full, deadline, &cause)))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return NULL;
    return bytes;
}

/* HDFS calls an offset beyond the end an error that may pass, so the size is asked for after a failure. */
static GBytes *get_range_once(WpWebHdfs *hdfs, const char *path, uint64_t offset, size_t size,
                              const WpDeadline *deadline, GError **error)
{
    GBytes *bytes = wp_webhdfs_read(hdfs, path, offset, size, deadline, error);
    WpFileInfo info;
    if (!wp_error_is(*error, WP_ERROR_UNAVAILABLE) || !describe_once(hdfs, path, &info, deadline, NULL) ||
        info.size > offset)
        return bytes;
    g_clear_error(error);
    return g_bytes_new(NULL, 0);
}

static GBytes *get_range(WpStore *store, const char *path, uint64_t offset, size_t size, const WpDeadline *deadline,
                         GError **error)
{
    g_autofree char *full = locate(store, path);
    GBytes *bytes;
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!(bytes = get_range_once(client_of(store), full, offset, size, deadline, &cause)))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return NULL;
    return bytes;
}

static void touch(WpStore *store, const char *dataset, const WpDeadline *deadline)
{
    g_autofree char *full = locate(store, dataset);
    g_autoptr(GError) error = NULL;
    if (!wp_webhdfs_touch(client_of(store), full, deadline, &error)) g_debug("%s", error->message);
}

static bool describe(WpStore *store, const char *path, WpFileInfo *info, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path);
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!describe_once(client_of(store), full, info, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

/* The listing has the time of each dataset's folder, and that moves when a file is renamed into it. */
static bool take_fingerprint(WpStore *store, uint64_t *fingerprint, const WpDeadline *deadline, GError **error)
{
    g_autofree char *root = locate(store, "");
    return wp_webhdfs_hash_listing(client_of(store), root, fingerprint, deadline, error);
}

static GStrv list(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path);
    g_autoptr(json_t) files = NULL;
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!(files = wp_webhdfs_list(client_of(store), full, deadline, &cause)))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return NULL;
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t i = 0; i < json_array_size(files); i++) {
        const char *name = wp_json_text(json_array_get(files, i), "pathSuffix");
        if (name && *name) g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static bool remove_tree(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path), *aside = aside_path(full);
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!wp_webhdfs_delete(client_of(store), aside, deadline, &cause) ||
           !wp_webhdfs_delete(client_of(store), full, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

static bool remove_fenced_once(WpWebHdfs *hdfs, WpLease *lease, const char *path, const WpDeadline *deadline,
                               GError **error)
{
    g_autofree char *fenced = new_draft_path(wp_hdfs_lease_folder(lease));
    g_autoptr(GError) cause = NULL;
    if (wp_webhdfs_rename(hdfs, path, fenced, deadline, &cause))
        return wp_webhdfs_delete(hdfs, fenced, deadline, error);
    if (!wp_error_is(cause, WP_ERROR_NOT_FOUND) && !wp_error_is(cause, WP_ERROR_CONFLICT))
        return wp_fail_with(error, &cause);
    /* A missing path and a missing lease fail alike. */
    g_autoptr(GError) absence = NULL;
    if (!wp_lease_renew(lease, deadline, error)) return false;
    if (describe_once(hdfs, path, &(WpFileInfo){0}, deadline, &absence)) return wp_fail_with(error, &cause);
    return wp_error_is(absence, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &absence);
}

static bool remove_fenced(WpStore *store, WpLease *lease, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *full = locate(store, path), *aside = aside_path(full);
    WpRetry retry = retry_of(store);
    g_autoptr(GError) cause = NULL;
    while (!remove_fenced_once(client_of(store), lease, full, deadline, &cause) ||
           !wp_webhdfs_delete(client_of(store), aside, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

static WpLease *lease(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline, GError **error)
{
    return wp_leases_take(((Hdfs *)store)->leases, dataset, job, deadline, error);
}

static void hdfs_free(WpStore *store)
{
    Hdfs *self = (Hdfs *)store;
    wp_leases_free(self->leases);
    wp_webhdfs_free(self->hdfs);
    g_free(store->url);
    g_free(self->root);
    g_free(self);
}

WpStore *wp_hdfs_store_new(WpWebHdfs *hdfs, const char *root, double retry_s)
{
    Hdfs *self = g_new(Hdfs, 1);
    *self = (Hdfs){.store = {.put = put,
                             .get = get,
                             .get_range = get_range,
                             .touch = touch,
                             .stat = describe,
                             .list = list,
                             .fingerprint = take_fingerprint,
                             .remove = remove_tree,
                             .lease = lease,
                             .put_fenced = put_fenced,
                             .remove_fenced = remove_fenced,
                             .free = hdfs_free,
                             .kind = "webhdfs",
                             .url = g_strconcat("hdfs://", root, NULL),
                             .remote = true},
                   .hdfs = hdfs,
                   .root = g_strdup(root),
                   .retry_s = retry_s,
                   .leases = wp_hdfs_leases_new(hdfs, root, retry_s)};
    return &self->store;
}
