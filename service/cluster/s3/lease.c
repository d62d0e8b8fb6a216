#include "cluster/s3/lease.h"
#include "base/threads.h"

/* Some servers ignore If-Match for a missing key, so a revoked entry stays for a week. */
#define REVOKED_LIFE_MS (7 * 86400 * 1000L)

typedef struct {
    WpS3 *s3;
    const char *folder;
    const WpDeadline *deadline;
    json_t *times;
} Listing;

static bool note_entry(void *context, const WpS3Entry *entry, GError **error G_GNUC_UNUSED)
{
    const Listing *self = context;
    if (entry->size) json_object_set_new(self->times, entry->name, json_integer(entry->modified_ms));
    if (entry->size || entry->is_folder || g_get_real_time() / 1000 - entry->modified_ms < REVOKED_LIFE_MS) return true;
    g_autofree char *key = g_build_filename(self->folder, entry->name, NULL);
    if (!wp_s3_call(self->s3, (WpS3Call){"DELETE", key, .is_tried_once = true}, NULL, self->deadline, NULL))
        g_debug("%s is left for later", key);
    return true;
}

static json_t *list(void *server, const char *folder, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) times = json_object();
    Listing listing = {((WpS3LeaseServer *)server)->s3, folder, deadline, times};
    return wp_s3_list(listing.s3,
                      (WpS3Listing){folder, .is_tried_once = true, .visit = note_entry, .context = &listing}, deadline,
                      error)
               ? g_steal_pointer(&times)
               : NULL;
}

/* The keys of the uploads that may still be completed, by their ids. */
static json_t *uploads_of(const json_t *state)
{
    return json_object_get(state, "uploads");
}

static void note_etag(WpHeldLease *lease, const WpS3Reply *reply)
{
    const char *etag = wp_json_text(reply->http.headers, "etag");
    json_object_set_new(lease->state, "etag", json_string(etag ? etag : "\"\""));
}

/* The entry has the ETag of the one before, so that no two have the same. */
static bool write_entry(WpS3 *s3, WpHeldLease *lease, const char *if_match, const WpDeadline *deadline, GError **error)
{
    g_auto(WpBytes) text = {0};
    g_auto(WpS3Reply) reply = {0};
    wp_json_add(&text, lease->state);
    if (!wp_s3_call(
            s3, (WpS3Call){"PUT", lease->path, NULL, wp_bytes_span(&text), .if_match = if_match, .is_tried_once = true},
            &reply, deadline, error))
        return false;
    note_etag(lease, &reply);
    return true;
}

static bool add(void *context, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    WpS3LeaseServer *server = context;
    json_object_set_new(lease->state, "uploads", json_object());
    if (!write_entry(server->s3, lease, NULL, deadline, error)) return false;
    if (server->supports_if_match) return true;
    g_autoptr(GError) cause = NULL;
    if (write_entry(server->s3, lease, "\"00000000000000000000000000000000\"", deadline, &cause))
        return wp_fail(error, WP_ERROR_BACKEND,
                       "%s: the server ignores If-Match, so two writers could undo each other's work: use one that has "
                       "conditional writes",
                       wp_s3_url(server->s3));
    if (!wp_error_is(cause, WP_ERROR_PRECONDITION)) return wp_fail_with(error, &cause);
    server->supports_if_match = true;
    return true;
}

static bool renew(void *server, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    WpS3 *s3 = ((WpS3LeaseServer *)server)->s3;
    WP_LOCKED(&lease->mutex);
    g_autoptr(GError) cause = NULL;
    if (write_entry(s3, lease, wp_json_text(lease->state, "etag"), deadline, &cause)) return true;
    if (!wp_error_is(cause, WP_ERROR_PRECONDITION)) return wp_fail_with(error, &cause);
    /* Unless it is empty, the entry is from a renewal whose reply was lost. */
    g_auto(WpS3Reply) reply = {0};
    if (!wp_s3_call(s3, (WpS3Call){"GET", lease->path, .is_tried_once = true}, &reply, deadline, error)) return false;
    if (!reply.http.body.size) return wp_fail(error, WP_ERROR_NOT_FOUND, "it was revoked");
    note_etag(lease, &reply);
    return wp_fail(error, WP_ERROR_UNAVAILABLE, "%s: a lease could not be renewed", wp_s3_url(s3));
}

static bool abort_uploads(WpS3 *s3, json_t *uploads, const WpDeadline *deadline, GError **error)
{
    const char *id;
    json_t *key;
    json_object_foreach (uploads, id, key)
        if (json_is_string(key) && !wp_s3_upload_abort(s3, json_string_value(key), id, deadline, error)) return false;
    json_object_clear(uploads);
    return true;
}

static bool withdraw(void *server, WpHeldLease *lease, const WpDeadline *deadline, GError **error)
{
    WpS3 *s3 = ((WpS3LeaseServer *)server)->s3;
    return abort_uploads(s3, uploads_of(lease->state), deadline, error) &&
           wp_s3_call(s3, (WpS3Call){"DELETE", lease->path}, NULL, deadline, error);
}

/* If the holder wakes up meanwhile, the condition fails, and it only has to repeat its upload. */
static bool revoke_entry(void *server, const char *path, const WpDeadline *deadline, GError **error)
{
    WpS3 *s3 = ((WpS3LeaseServer *)server)->s3;
    g_auto(WpS3Reply) reply = {0};
    g_autoptr(GError) cause = NULL;
    const bool is_there = wp_s3_call(s3, (WpS3Call){"GET", path, .is_tried_once = true}, &reply, deadline, &cause);
    g_autoptr(json_t) state = is_there ? wp_json_parse(wp_bytes_span(&reply.http.body), NULL) : NULL;
    const WpS3Call emptying = {
        "PUT", path, NULL, {"", 0}, .if_match = wp_json_text(reply.http.headers, "etag"), .is_tried_once = true};
    if (is_there && abort_uploads(s3, uploads_of(state), deadline, &cause) &&
        wp_s3_call(s3, emptying, NULL, deadline, &cause))
        return true;
    if (wp_error_is(cause, WP_ERROR_PRECONDITION)) cause->code = WP_ERROR_UNAVAILABLE;
    return wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

WpLeases *wp_s3_leases_new(WpS3LeaseServer *server, double retry_s)
{
    static const WpLeaseEntries entries = {list, add, renew, withdraw, revoke_entry};
    g_autofree char *folder = wp_s3_key(server->s3, "_leases");
    return wp_leases_new(&entries, server, folder, retry_s);
}

/* An earlier upload whose end is unknown could still arrive after this one, so it is aborted first. */
static bool register_upload(WpHeldLease *lease, const WpS3Upload *upload, const WpDeadline *deadline, GError **error)
{
    WP_LOCKED(&lease->mutex);
    return abort_uploads(upload->s3, uploads_of(lease->state), deadline, error) &&
           json_object_set_new(uploads_of(lease->state), upload->id, json_string(upload->key)) == 0;
}

bool wp_s3_complete_fenced(WpLease *held, const WpS3Upload *upload, const WpDeadline *deadline, GError **error)
{
    WpHeldLease *lease = (WpHeldLease *)held;
    if (!register_upload(lease, upload, deadline, error) || !wp_lease_renew(held, deadline, error) ||
        !wp_s3_upload_complete(upload, deadline, error))
        return false;
    WP_LOCKED(&lease->mutex);
    json_object_del(uploads_of(lease->state), upload->id);
    return true;
}
