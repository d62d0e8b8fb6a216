#include "storage/replace.h"

#include "storage/log.h"

/* Leaves *manifest NULL if nothing is published, and also if that is damaged, since an import is the cure. */
static bool read_published(WpStore *store, const char *dataset, WpManifest **manifest, const WpDeadline *deadline,
                           GError **error)
{
    g_autoptr(GError) cause = NULL;
    return wp_published_read(store, dataset, manifest, deadline, &cause) || wp_error_is_lost(cause) ||
           wp_fail_with(error, &cause);
}

bool wp_replace_check_source(const char *dataset, const char *source_name, const char *file_name, GError **error)
{
    if (!file_name)
        return wp_fail(error, WP_ERROR_CONFLICT,
                       "the upload has no name, and %s exists: give one with dataset=NAME, or dataset=%s to replace it",
                       dataset, dataset);
    return g_str_equal(source_name, file_name) ||
           wp_fail(error, WP_ERROR_CONFLICT,
                   "the dataset %s came from \"%.300s\", not from \"%.300s\": give another name with dataset=NAME, or "
                   "dataset=%s to replace it (on the command line, --dataset)",
                   dataset, source_name, file_name, dataset);
}

bool wp_replace_check_name(WpStore *store, const char *dataset, const char *file_name, const WpDeadline *deadline,
                           GError **error)
{
    g_autoptr(WpManifest) old = NULL;
    return read_published(store, dataset, &old, deadline, error) &&
           (!old || wp_replace_check_source(dataset, old->source_name, file_name, error));
}

static bool check_not_inherited(const WpManifest *manifest, const WpManifest *old, GError **error)
{
    const json_t *names = json_object_get(manifest->json, "not_inherited");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (!name) continue;
        const bool has_objects =
            g_str_equal(name, "objects") && !wp_manifest_is_table(old) && !g_str_equal(old->objects, "all");
        if (has_objects || json_object_get(json_object_get(old->json, "options"), name))
            return wp_fail(error, WP_ERROR_CONFLICT,
                           "%s was imported with --%.20s, which a pump cannot inherit: give that again, or --reset",
                           manifest->dataset, name);
    }
    return true;
}

bool wp_replace_keeps_half(uint64_t places, uint64_t before)
{
    return 2 * places >= before;
}

static bool check_published_size(WpStore *store, const WpManifest *manifest, const WpManifest *old,
                                 const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpLog) log = wp_log_new(store, old->dataset, old->version);
    g_autoptr(GError) cause = NULL;
    if (!wp_log_read(log, deadline, &cause) && !wp_error_is_lost(cause)) return wp_fail_with(error, &cause);
    const uint32_t head = wp_log_end(log).head;
    const uint64_t before = head ? wp_log_change(log, head).places : old->places;
    return wp_replace_keeps_half(manifest->places, before) ||
           wp_fail(
               error, WP_ERROR_CONFLICT,
               "%s has %" G_GUINT64_FORMAT " places, and this job would leave it with %" G_GUINT64_FORMAT
               ", fewer than half: check the file, or repeat the job with force=true (on the command line, --force)",
               manifest->dataset, before, manifest->places);
}

bool wp_replace_check(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpManifest) old = NULL;
    if (!read_published(store, manifest->dataset, &old, deadline, error)) return false;
    if (!old) return true;
    if (manifest->named_after_file &&
        !wp_replace_check_source(manifest->dataset, old->source_name, manifest->source_name, error))
        return false;
    if (!check_not_inherited(manifest, old, error)) return false;
    return manifest->forced || check_published_size(store, manifest, old, deadline, error);
}

bool wp_replace_commit(WpStore *store, WpLease *lease, const WpManifest *manifest, WpSpan manifest_text,
                       unsigned keep_versions, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHistory) history = {0};
    if (!wp_history_read(store, manifest->dataset, &history, deadline, error)) return false;
    /* This is recorded before the manifest is written. A manifest beside a record that still says "started" then shows
     * that the record was restored from a backup. */
    WpHistoryEntry *entry = wp_history_find(&history, manifest->version);
    if (entry && entry->state == WP_VERSION_STARTED) {
        entry->state = WP_VERSION_COMMITTING;
        if (!wp_history_write(store, lease, manifest->dataset, &history, deadline, error)) return false;
    }
    g_autofree char *path = wp_manifest_path(manifest->dataset, manifest->version);
    if (!store->put(store, path, manifest_text, deadline, error) ||
        !wp_current_write(store, lease, manifest->dataset, manifest->version, deadline, error))
        return false;
    wp_history_publish(&history, manifest->version);
    wp_history_note_updates(store, manifest, &history, deadline);
    wp_history_retire(&history, keep_versions, wp_uptime_now());
    /* The version is published whatever happens now, and the next reader of the record sees that from CURRENT. */
    g_autoptr(GError) cause = NULL;
    if (!wp_history_write(store, lease, manifest->dataset, &history, deadline, &cause))
        g_warning("the history of %s lags behind version %s: %s", manifest->dataset, manifest->version, cause->message);
    return true;
}
