#include "cluster/s3/store.h"
#include "base/retry.h"
#include "cluster/s3/lease.h"

/* A broken request for a larger file would waste too much. S3 deletes up to 1,000 keys at once. */
enum { ONE_REQUEST_MAX = 32 << 20, DELETED_AT_ONCE = 1000 };
#define CLEAN_UP_S 2.0

/* A folder has no time of its own here, so this object is rewritten for the fingerprint. */
#define CHANGE_MARK "_changed"

typedef struct {
    WpStore store;
    WpS3LeaseServer server;
    WpLeases *leases;
    double retry_s;
} Bucket;

static WpS3 *client_of(WpStore *store)
{
    return ((Bucket *)store)->server.s3;
}

static void touch(WpStore *store, const char *dataset G_GNUC_UNUSED, const WpDeadline *deadline)
{
    g_autofree char *key = wp_s3_key(client_of(store), CHANGE_MARK), *text = g_uuid_string_random();
    g_autoptr(GError) error = NULL;
    if (!wp_s3_call(client_of(store), (WpS3Call){"PUT", key, NULL, wp_span_of_text(text), .is_tried_once = true}, NULL,
                    deadline, &error))
        g_debug("%s", error->message);
}

static bool note_change(WpStore *store, const char *path, const WpDeadline *deadline)
{
    if (g_str_has_suffix(path, "/" WP_CURRENT_FILE) || g_str_has_suffix(path, "/" WP_VISIBILITY_FILE))
        touch(store, NULL, deadline);
    return true;
}

/* `lease` may be NULL. */
static bool upload_once(WpS3 *s3, WpLease *lease, const char *key, WpSpan bytes, const WpDeadline *deadline,
                        GError **error)
{
    g_auto(WpS3Upload) upload = {.s3 = s3, .key = key};
    if (wp_s3_upload_send(&upload, bytes, deadline, error) &&
        (lease ? wp_s3_complete_fenced(lease, &upload, deadline, error)
               : wp_s3_upload_complete(&upload, deadline, error)))
        return true;
    /* If the upload was aborted, the next attempt finds out why. */
    if (wp_error_is(*error, WP_ERROR_NOT_FOUND)) (*error)->code = WP_ERROR_UNAVAILABLE;
    if (upload.id)
        wp_s3_upload_abort(s3, key, upload.id, &(WpDeadline){.at_us = wp_seconds_from_now(CLEAN_UP_S)}, NULL);
    return false;
}

static bool put_fenced(WpStore *store, WpLease *lease, const char *path, WpSpan bytes, const WpDeadline *deadline,
                       GError **error)
{
    WpS3 *s3 = client_of(store);
    g_autofree char *key = wp_s3_key(s3, path);
    if (!bytes.data) bytes.data = "";
    if (!lease && bytes.size <= ONE_REQUEST_MAX)
        return wp_s3_call(s3, (WpS3Call){"PUT", key, NULL, bytes}, NULL, deadline, error) &&
               note_change(store, path, deadline);
    WpRetry retry = {.retry_s = ((Bucket *)store)->retry_s};
    g_autoptr(GError) cause = NULL;
    while (!upload_once(s3, lease, key, bytes, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return note_change(store, path, deadline);
}

static bool put(WpStore *store, const char *path, WpSpan bytes, const WpDeadline *deadline, GError **error)
{
    return put_fenced(store, NULL, path, bytes, deadline, error);
}

static GBytes *get_range(WpStore *store, const char *path, uint64_t offset, size_t size, const WpDeadline *deadline,
                         GError **error)
{
    g_autofree char *key = wp_s3_key(client_of(store), path), *range = wp_s3_range(offset, MAX(size, 1));
    g_auto(WpS3Reply) reply = {0};
    if (!wp_s3_call(client_of(store), (WpS3Call){"GET", key, .range = range}, &reply, deadline, error)) return NULL;
    reply.http.body.size = MIN(reply.http.body.size, size);
    return wp_bytes_steal(&reply.http.body);
}

static GBytes *get(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    return get_range(store, path, 0, SIZE_MAX, deadline, error);
}

static bool describe(WpStore *store, const char *path, WpFileInfo *info, const WpDeadline *deadline, GError **error)
{
    g_autofree char *key = wp_s3_key(client_of(store), path), *etag = NULL;
    if (!wp_s3_describe(client_of(store), key, &info->size, &info->modified_us, &etag, deadline, error)) return false;
    /* S3 has whole seconds, and callers tell one content from the next by its time. */
    info->modified_us += wp_crc32(0, wp_span_of_text(etag)) % G_USEC_PER_SEC;
    return true;
}

static bool take_fingerprint(WpStore *store, uint64_t *fingerprint, const WpDeadline *deadline, GError **error)
{
    g_autofree char *key = wp_s3_key(client_of(store), CHANGE_MARK);
    g_auto(WpS3Reply) reply = {0};
    g_autoptr(GError) cause = NULL;
    const bool is_there =
        wp_s3_call(client_of(store), (WpS3Call){"GET", key, .is_tried_once = true}, &reply, deadline, &cause);
    *fingerprint = is_there ? wp_crc32(0, wp_bytes_span(&reply.http.body)) : 0;
    return is_there || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

static bool add_name(void *names, const WpS3Entry *entry, GError **error G_GNUC_UNUSED)
{
    g_strv_builder_add(names, entry->name);
    return true;
}

static GStrv list_keys(WpS3 *s3, const char *folder, bool is_deep, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    return wp_s3_list(s3, (WpS3Listing){folder, is_deep, .visit = add_name, .context = names}, deadline, error)
               ? g_strv_builder_end(names)
               : NULL;
}

static GStrv list(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    g_autofree char *folder = wp_s3_key(client_of(store), path);
    return list_keys(client_of(store), folder, false, deadline, error);
}

/* `lease` may be NULL. */
static bool check_lease(WpStore *store, WpLease *lease, const WpDeadline *deadline, GError **error)
{
    WpRetry retry = {.retry_s = ((Bucket *)store)->retry_s};
    g_autoptr(GError) cause = NULL;
    while (lease && !wp_lease_renew(lease, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

/* Takes as many of the names as one request may have. */
static bool remove_some(WpS3 *s3, const char *folder, char ***names, const WpDeadline *deadline, GError **error)
{
    g_auto(WpBytes) body = {0};
    wp_bytes_add_text(&body, "<Delete><Quiet>true</Quiet>");
    for (size_t count = 0; **names && count < DELETED_AT_ONCE; count++, ++*names) {
        g_autofree char *item = g_markup_printf_escaped("<Object><Key>%s/%s</Key></Object>", folder, **names);
        wp_bytes_add_text(&body, item);
    }
    wp_bytes_add_text(&body, "</Delete>");
    g_auto(WpS3Reply) reply = {0};
    if (!wp_s3_call(s3, (WpS3Call){"POST", "", "delete=", wp_bytes_span(&body)}, &reply, deadline, error)) return false;
    const char *code = wp_json_text(json_array_get(json_object_get(reply.xml, "Error"), 0), "Code");
    return !code || wp_fail(error, WP_ERROR_BACKEND, "%s: cannot remove all of %s: %.60s", wp_s3_url(s3), folder, code);
}

/* It removes only what it saw while it still had the lease, so the files of a later holder are safe. */
static bool remove_fenced(WpStore *store, WpLease *lease, const char *path, const WpDeadline *deadline, GError **error)
{
    WpS3 *s3 = client_of(store);
    g_autofree char *key = wp_s3_key(s3, path), *etag = NULL;
    g_autoptr(GError) cause = NULL;
    if (wp_s3_describe(s3, key, &(uint64_t){0}, &(int64_t){0}, &etag, deadline, &cause)) {
        if (!check_lease(store, lease, deadline, error)) return false;
        if (wp_s3_call(s3, (WpS3Call){"DELETE", key, .if_match = lease ? etag : NULL}, NULL, deadline, &cause) ||
            wp_error_is(cause, WP_ERROR_NOT_FOUND))
            return note_change(store, path, deadline);
        if (wp_error_is(cause, WP_ERROR_PRECONDITION)) cause->code = WP_ERROR_CONFLICT;
    }
    if (!wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    g_auto(GStrv) names = list_keys(s3, key, true, deadline, error);
    for (char **rest = names; rest && *rest;)
        if (!check_lease(store, lease, deadline, error) || !remove_some(s3, key, &rest, deadline, error)) return false;
    return names != NULL;
}

static bool remove_tree(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    return remove_fenced(store, NULL, path, deadline, error);
}

static WpLease *lease(WpStore *store, const char *dataset, const char *job, const WpDeadline *deadline, GError **error)
{
    return wp_leases_take(((Bucket *)store)->leases, dataset, job, deadline, error);
}

static void bucket_free(WpStore *store)
{
    wp_leases_free(((Bucket *)store)->leases);
    wp_s3_free(client_of(store));
    g_free(store->url);
    g_free(store);
}

WpStore *wp_s3_store_new(WpS3 *s3, double retry_s)
{
    Bucket *self = g_new(Bucket, 1);
    *self = (Bucket){.store = {.put = put,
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
                               .free = bucket_free,
                               .kind = "s3",
                               .url = g_strdup(wp_s3_url(s3)),
                               .remote = true},
                     .server = {.s3 = s3},
                     .retry_s = retry_s};
    self->leases = wp_s3_leases_new(&self->server, retry_s);
    return &self->store;
}
