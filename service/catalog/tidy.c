#include "catalog/tidy.h"
#include "base/files.h"
#include "storage/feed_files.h"
#include "storage/kept.h"
#include "storage/lease.h"
#include "storage/versions.h"
#include <unistd.h>

#define CLEAN_UP_S 5.0
/* Outlasts another process's tidying, which takes longer if it has a hook to run. */
#define LEASE_WAIT_S(storage) ((storage)->hooks ? 10.0 : 2.0)

/* Edits take the lease again and again, but each for far less than this. */
#define TIDY_WAIT_S(storage) ((storage)->store->remote ? 1.0 : 0.2)

/* The paths of the indexes of all versions but the `kept`. A folder that Waypost did not name is not one. */
static GPtrArray *list_stray_indexes(const WpStorage *storage, const char *dataset, GPtrArray *kept)
{
    GPtrArray *strays = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = storage->index_root ? g_build_filename(storage->index_root, dataset, NULL) : NULL;
    g_auto(GStrv) indexed = folder ? wp_folder_list(folder, NULL) : NULL;
    for (char **version = indexed; version && *version; version++)
        if (wp_id_is_generated(*version) && !wp_ids_contain(kept, *version))
            g_ptr_array_add(strays, g_build_filename(folder, *version, NULL));
    return strays;
}

static bool remove_stray_indexes(const WpStorage *storage, const char *dataset, GPtrArray *kept, GError **error)
{
    g_autoptr(GPtrArray) strays = list_stray_indexes(storage, dataset, kept);
    for (unsigned i = 0; i < strays->len; i++) {
        if (!wp_path_remove(strays->pdata[i], error)) return false;
        g_autofree char *parent = g_path_get_dirname(strays->pdata[i]);
        if (!kept->len) rmdir(parent); /* works only once it is empty */
    }
    return true;
}

/* Fails for a newer format, with WP_ERROR_CONFLICT. An unreadable manifest may be in one, so that fails too. */
static bool check_format(WpStore *store, const char *dataset, const char *version, bool *sound,
                         const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpManifest) manifest = *version ? wp_manifest_read(store, dataset, version, deadline, &cause) : NULL;
    *sound = manifest != NULL;
    return !cause || wp_error_is_lost(cause) || wp_fail_with(error, &cause);
}

/* One round of tidying. It starts with the first six members set. */
typedef struct {
    const WpStorage *storage;
    const char *dataset;
    const char *own_version;    /* the version of the job that holds the lease, or NULL */
    const char *failed_version; /* the version of such a job that has failed, or NULL */
    int64_t unchanged_us;
    const WpDeadline *deadline;
    WpHistory history;
    bool checkpoint_runs;
    GPtrArray *folders;   /* the ids of the versions in the store, and of those that are being written */
    GPtrArray *to_remove; /* the ids that are to leave the record, with their folders if they have any */
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    wp_history_clear(&sweep->history);
    g_clear_pointer(&sweep->folders, g_ptr_array_unref);
    g_clear_pointer(&sweep->to_remove, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static bool may_be_checkpoint(const Sweep *sweep, const WpHistoryEntry *entry)
{
    return entry->state == WP_VERSION_STARTED && g_strcmp0(entry->version, sweep->own_version) != 0 &&
           g_strcmp0(entry->version, sweep->failed_version) != 0;
}

/* A checkpoint writes its version without the dataset's lease, so only the checkpoint's own lease shows that it is
 * still running. */
static bool look_for_checkpoint(Sweep *sweep, GError **error)
{
    WpStore *store = sweep->storage->store;
    bool has_started = false;
    for (size_t i = 0; i < sweep->history.count; i++)
        has_started |= may_be_checkpoint(sweep, &sweep->history.entries[i]);
    g_autofree char *name = wp_checkpoint_lease_name(sweep->dataset), *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    WpLease *lease = has_started ? store->lease(store, name, id, sweep->deadline, &cause) : NULL;
    if (lease) wp_lease_release(lease);
    sweep->checkpoint_runs = wp_error_is(cause, WP_ERROR_BUSY);
    return !cause || sweep->checkpoint_runs || wp_fail_with(error, &cause);
}

static bool is_being_written(const Sweep *sweep, const WpHistoryEntry *entry)
{
    return g_strcmp0(entry->version, sweep->own_version) == 0 ||
           (sweep->checkpoint_runs && may_be_checkpoint(sweep, entry));
}

static bool is_due(const Sweep *sweep, const WpHistoryEntry *entry)
{
    if (entry->state == WP_VERSION_KEPT || is_being_written(sweep, entry)) return false;
    const WpUptime now = wp_uptime_now();
    return wp_version_is_unfinished(entry->state) ||
           wp_uptime_between_us(&entry->retired, &now, sweep->unchanged_us) >= sweep->storage->grace_us;
}

/* A whole version stays while the published one is missing or damaged, since it may be the only good copy. So does one
 * that a later Waypost wrote. */
static bool choose_if_safe(Sweep *sweep, const char *version, bool current_is_sound, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool whole;
    if (!check_format(sweep->storage->store, sweep->dataset, version, &whole, sweep->deadline, &cause))
        return wp_error_is(cause, WP_ERROR_CONFLICT) || wp_fail_with(error, &cause);
    WpHistoryEntry *entry = wp_history_find(&sweep->history, version);
    if (whole && entry->state == WP_VERSION_STARTED) {
        /* Its job went further than the record says, so the record is an older copy. */
        entry->state = WP_VERSION_KEPT;
        sweep->history.outdated = true;
    } else if (!whole || current_is_sound) {
        g_ptr_array_add(sweep->to_remove, g_strdup(version));
    }
    return true;
}

static bool plan(Sweep *sweep, GError **error)
{
    WpStore *store = sweep->storage->store;
    const WpHistory *history = &sweep->history;
    sweep_clear(sweep);
    sweep->to_remove = g_ptr_array_new_with_free_func(g_free);
    if (!wp_history_read(store, sweep->dataset, &sweep->history, sweep->deadline, error) ||
        !look_for_checkpoint(sweep, error))
        return false;
    bool sound = false;
    for (size_t i = 0; i < history->count; i++)
        if (is_due(sweep, &history->entries[i]) &&
            ((!sound && !check_format(store, sweep->dataset, history->current, &sound, sweep->deadline, error)) ||
             !choose_if_safe(sweep, history->entries[i].version, sound, error)))
            return false;
    sweep->folders = wp_version_folders(store, sweep->dataset, sweep->deadline, error);
    if (sweep->folders && sweep->own_version) g_ptr_array_add(sweep->folders, g_strdup(sweep->own_version));
    for (size_t i = 0; sweep->folders && i < history->count; i++)
        if (is_being_written(sweep, &history->entries[i]))
            g_ptr_array_add(sweep->folders, g_strdup(history->entries[i].version));
    return sweep->folders != NULL;
}

static bool run_prune_hook(const WpStorage *storage, const char *dataset, GPtrArray *kept, const WpDeadline *deadline,
                           GError **error)
{
    return !storage->hooks || storage->hooks->prune(storage->hooks, dataset, kept, deadline, error);
}

static bool remove_version(Sweep *sweep, WpLease *lease, const char *version, GError **error)
{
    WpStore *store = sweep->storage->store;
    WpHistoryEntry *entry = wp_history_find(&sweep->history, version);
    g_autofree char *path = wp_version_path(sweep->dataset, version);
    if (!store->remove_fenced(store, lease, path, sweep->deadline, error)) return false;
    g_message("removed the %s version %s of %s", entry->turn ? "retired" : "abandoned", version, sweep->dataset);
    /* A server can finish a cut upload after this, so the record outlives the files by a grace period. */
    if (store->remote && wp_version_is_unfinished(entry->state)) {
        entry->state = WP_VERSION_RETIRED;
        entry->retired = wp_uptime_now();
    } else {
        wp_history_forget(&sweep->history, version);
    }
    return true;
}

/* Whether any of these versions has the extract. One whose manifest should be there, but cannot be read, counts as
 * `unknown`. */
static bool is_used_by(const Sweep *sweep, const GPtrArray *versions, const char *extract, bool unknown)
{
    for (unsigned i = 0; i < versions->len; i++) {
        const WpHistoryEntry *entry = wp_history_find(&sweep->history, versions->pdata[i]);
        g_autoptr(WpManifest) manifest =
            wp_manifest_read(sweep->storage->store, sweep->dataset, versions->pdata[i], sweep->deadline, NULL);
        const bool may_lack_manifest =
            g_strcmp0(versions->pdata[i], sweep->own_version) == 0 || (entry && entry->state != WP_VERSION_KEPT);
        if (g_str_equal(versions->pdata[i], extract) ||
            (manifest ? wp_kept_uses(manifest, extract) : unknown && !may_lack_manifest))
            return true;
    }
    return false;
}

/* A kept extract goes with the last version that has it. It goes first, while that version's manifest still names it.
 */
static bool remove_extracts(const Sweep *sweep, WpLease *lease, GError **error)
{
    WpStore *store = sweep->storage->store;
    g_auto(GStrv) names = store->list(store, sweep->dataset, sweep->deadline, error);
    for (char **name = names; name && *name; name++) {
        if (!g_str_has_prefix(*name, WP_KEPT_PREFIX)) continue;
        const char *extract = *name + strlen(WP_KEPT_PREFIX);
        if (!is_used_by(sweep, sweep->to_remove, extract, false) || is_used_by(sweep, sweep->folders, extract, true))
            continue;
        g_autofree char *folder = wp_kept_extract_folder(sweep->dataset, extract);
        if (!store->remove_fenced(store, lease, folder, sweep->deadline, error)) return false;
        g_message("removed the kept extract %s of %s", extract, sweep->dataset);
    }
    return names != NULL;
}

static bool remove_if_empty(WpStore *store, WpLease *lease, const char *dataset, const WpDeadline *deadline,
                            GError **error)
{
    g_auto(GStrv) left = store->list(store, dataset, deadline, error);
    return left && (*left || store->remove_fenced(store, lease, dataset, deadline, error));
}

static bool run_sweep(Sweep *sweep, WpLease *lease, GError **error)
{
    const WpStorage *storage = sweep->storage;
    if (!plan(sweep, error)) return false;
    GPtrArray *to_remove = sweep->to_remove, *to_keep = sweep->folders;
    g_autoptr(GPtrArray) present = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0, at; i < to_remove->len; i++)
        if (g_ptr_array_find_with_equal_func(to_keep, to_remove->pdata[i], g_str_equal, &at))
            g_ptr_array_add(present, g_ptr_array_steal_index(to_keep, at));
        else
            wp_history_forget(&sweep->history, to_remove->pdata[i]);
    /* The hook comes first, since Hive would read a table without files as empty. */
    if (to_remove->len && (!run_prune_hook(storage, sweep->dataset, to_keep, sweep->deadline, error) ||
                           !remove_extracts(sweep, lease, error)))
        return false;
    for (unsigned i = 0; i < present->len; i++)
        if (!remove_version(sweep, lease, present->pdata[i], error)) return false;
    if (!remove_stray_indexes(storage, sweep->dataset, to_keep, error)) return false;
    if (!to_remove->len && !sweep->history.outdated) return true;
    return wp_history_write(storage->store, lease, sweep->dataset, &sweep->history, sweep->deadline, error) &&
           (sweep->history.count || remove_if_empty(storage->store, lease, sweep->dataset, sweep->deadline, error));
}

bool wp_tidy(const WpStorage *storage, const char *dataset, int64_t unchanged_us, const WpDeadline *deadline,
             GError **error)
{
    g_auto(Sweep) sweep = {.storage = storage, .dataset = dataset, .unchanged_us = unchanged_us, .deadline = deadline};
    if (!plan(&sweep, error)) return false;
    g_autoptr(GPtrArray) strays = list_stray_indexes(storage, dataset, sweep.folders);
    if (!sweep.to_remove->len && !strays->len && !sweep.history.outdated) return true;

    g_autofree char *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    const WpDeadline brief = {.parent = deadline, .at_us = wp_seconds_from_now(TIDY_WAIT_S(storage))};
    g_autoptr(WpLease) lease = wp_lease_await(storage->store, dataset, id, &brief, &cause);
    if (!lease) return wp_error_is(cause, WP_ERROR_TIMEOUT) || wp_fail_with(error, &cause);
    return run_sweep(&sweep, lease, error);
}

/* Reads the history of a dataset that is about to be changed. */
static bool read_for_writing(WpStore *store, const char *dataset, WpHistory *history, const WpDeadline *deadline,
                             GError **error)
{
    return wp_history_read(store, dataset, history, deadline, error) &&
           check_format(store, dataset, history->current, &(bool){false}, deadline, error);
}

bool wp_tidy_before_job(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version,
                        const WpDeadline *deadline, GError **error)
{
    /* Where only imports run, as on a machine that boots for each, nothing else would remove old versions. */
    g_auto(Sweep) sweep = {.storage = storage,
                           .dataset = dataset,
                           .own_version = version,
                           .unchanged_us = INT64_MAX,
                           .deadline = deadline};
    g_autoptr(GError) cause = NULL;
    if (!run_sweep(&sweep, lease, &cause)) g_debug("%s", cause->message);
    g_auto(WpHistory) history = {0};
    if (!read_for_writing(storage->store, dataset, &history, deadline, error)) return false;
    wp_history_start(&history, version);
    return wp_history_write(storage->store, lease, dataset, &history, deadline, error);
}

bool wp_tidy_after_job(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version,
                       const WpDeadline *deadline, GError **error)
{
    /* Without its manifest the version cannot be taken for the only good copy. */
    g_autofree char *manifest = wp_manifest_path(dataset, version), *folder = wp_version_path(dataset, version);
    g_auto(Sweep) sweep = {.storage = storage, .dataset = dataset, .failed_version = version, .deadline = deadline};
    g_autoptr(GError) cause = NULL;
    if (storage->store->remove_fenced(storage->store, lease, manifest, deadline, &cause))
        return run_sweep(&sweep, lease, error);
    /* With its lease lost, the job can never publish the version, and the next holder may have forgotten it. */
    if (wp_error_is(cause, WP_ERROR_CONFLICT)) return storage->store->remove(storage->store, folder, deadline, error);
    return wp_fail_with(error, &cause);
}

bool wp_tidy_after_failure(const WpStorage *storage, WpLease *lease, const char *dataset, const char *version)
{
    const WpDeadline deadline = {.at_us = wp_seconds_from_now(CLEAN_UP_S)};
    g_auto(WpHistory) history = {0};
    g_autoptr(GError) cause = NULL;
    if (wp_history_read(storage->store, dataset, &history, &deadline, &cause) &&
        wp_history_was_published(&history, version))
        return false;
    if (cause || !wp_tidy_after_job(storage, lease, dataset, version, &deadline, &cause))
        g_warning("version %s of %s is left for now: %s", version, dataset, cause->message);
    return true;
}

bool wp_dataset_has_remains(const WpStorage *storage, const char *dataset, const WpDeadline *deadline)
{
    g_auto(GStrv) names =
        wp_name_is_valid(dataset) ? storage->store->list(storage->store, dataset, deadline, NULL) : NULL;
    for (char **name = names; name && *name; name++)
        if (wp_id_is_generated(*name) || g_str_equal(*name, WP_HISTORY_FILE)) return true;
    return false;
}

static WpLease *await_briefly(const WpStorage *storage, const char *dataset, const char *name,
                              const WpDeadline *deadline, GError **error)
{
    g_autofree char *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    const WpDeadline time_limit = {.parent = deadline, .at_us = wp_seconds_from_now(LEASE_WAIT_S(storage))};
    WpLease *lease = wp_lease_await(storage->store, name, id, &time_limit, &cause);
    if (wp_error_is(cause, WP_ERROR_TIMEOUT))
        wp_error_set(error, WP_ERROR_CONFLICT, "a job is writing %s: cancel it, or wait for it to end", dataset);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    return lease;
}

WpLease *wp_dataset_lease(const WpStorage *storage, const char *dataset, const WpDeadline *deadline, GError **error)
{
    return await_briefly(storage, dataset, dataset, deadline, error);
}

bool wp_dataset_remove(const WpStorage *storage, const char *dataset, const WpDeadline *deadline, GError **error)
{
    WpStore *store = storage->store;
    g_autofree char *name = wp_checkpoint_lease_name(dataset);
    g_autoptr(WpLease) no_checkpoint = await_briefly(storage, dataset, name, deadline, error);
    g_autoptr(WpLease) lease = no_checkpoint ? wp_dataset_lease(storage, dataset, deadline, error) : NULL;
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    if (!lease || !read_for_writing(store, dataset, &history, deadline, error) ||
        !wp_feed_remove(store, dataset, deadline, error) || !run_prune_hook(storage, dataset, none, deadline, error) ||
        !wp_current_remove(store, lease, dataset, deadline, error) ||
        !store->remove_fenced(store, lease, dataset, deadline, error))
        return false;
    g_message("removed the dataset %s, with all its versions", dataset);
    return remove_stray_indexes(storage, dataset, none, error);
}
