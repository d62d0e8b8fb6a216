#include "jobs/recover.h"

#include "catalog/migrate.h"
#include "storage/log.h"
#include "storage/notes.h"
#include "storage/publish.h"
#include "storage/versions.h"
#include "storage/visibility.h"

/* Whether the version is from before the job, or is what such a version was migrated to. */
static bool is_earlier(const WpJob *job, const char *version)
{
    for (char **earlier = job->earlier; *earlier; earlier++) {
        g_autofree char *migrated = wp_migration_target(*earlier);
        if (g_str_equal(version, *earlier) || g_str_equal(version, migrated)) return true;
    }
    return false;
}

/* A checkpoint is no import, so the version that it was made from counts in its place. */
static bool is_overtaken(WpStore *store, const WpJob *job, const WpHistory *history)
{
    WpLabel origin;
    g_strlcpy(origin.version, history->current, sizeof origin.version);
    for (size_t steps = 0; !is_earlier(job, origin.version); steps++) {
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, job->dataset, origin.version, &job->deadline, NULL);
        if (steps > history->count || !manifest || !manifest->checkpoint_of ||
            !wp_label_parse(manifest->checkpoint_of, &origin))
            return true;
    }
    return false;
}

static bool find_in_log(WpJob *job, WpLog *log, const char *version)
{
    for (uint32_t number = wp_log_end(log).count; number; number--) {
        const WpChange change = wp_log_change(log, number);
        g_autoptr(json_t) note = wp_change_note(&change);
        if (g_strcmp0(wp_json_text(note, "job"), job->id) != 0) continue;
        wp_progress_restore_counts(&job->progress, json_object_get(note, "counts"));
        wp_label_format(version, number, job->result);
        return true;
    }
    return false;
}

/* Another service may have made checkpoints since, so the job's change can be in the log of any version. */
static bool find_change(WpStore *store, WpJob *job, WpLease *lease, const WpHistory *history, bool *committed,
                        GError **error)
{
    for (size_t i = history->count; !*committed && i-- > 0;) {
        const WpHistoryEntry *entry = &history->entries[i];
        if (!entry->turn) continue;
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpLog) log = wp_log_open(store, job->dataset, entry->version, &job->deadline, &cause);
        if (!log && !wp_error_is_lost(cause)) return wp_fail_with(error, &cause);
        *committed = log && find_in_log(job, log, entry->version);
        /* The kill may have come between the write and the sync. */
        if (*committed && !wp_log_append(log, lease, &(WpChanges){0}, &job->deadline, error)) return false;
    }
    return true;
}

bool wp_import_recover(const WpStorage *storage, WpJob *job, WpLease *lease, bool *committed, GError **error)
{
    WpStore *store = storage->store;
    g_autofree char *path = wp_version_path(job->dataset, job->version);
    g_auto(WpHistory) history = {0};
    if ((store->sync && !store->sync(store, path, error)) ||
        !wp_history_read(store, job->dataset, &history, &job->deadline, error))
        return false;
    *committed = wp_history_was_published(&history, job->version);
    if (!*committed && job->spec.options.is_logged && !find_change(store, job, lease, &history, committed, error))
        return false;
    if (*job->result) return true;
    if (!*committed)
        return !job->earlier || wp_job_spec_is_update(&job->spec) || !*history.current ||
               !is_overtaken(store, job, &history) ||
               wp_fail(error, WP_ERROR_CONFLICT, "a later import made version %s while this job's service was stopped",
                       history.current);
    g_autoptr(WpManifest) manifest = wp_manifest_read(store, job->dataset, job->version, &job->deadline, error);
    if (!manifest) return false;
    wp_progress_restore_counts(&job->progress, json_object_get(manifest->json, "counts"));
    if (!g_str_equal(history.current, job->version)) return true;
    wp_history_note_updates(store, manifest, &history, &job->deadline);
    wp_history_retire(&history, storage->keep_versions, wp_uptime_now());
    return wp_visibility_after_commit(store, manifest, &job->deadline, error) &&
           wp_store_remove_drafts(store, path, &job->deadline, error) &&
           wp_history_write(store, lease, job->dataset, &history, &job->deadline, error) &&
           wp_storage_announce(storage, manifest, &job->deadline, error);
}
