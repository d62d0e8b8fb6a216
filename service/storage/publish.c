#include "storage/publish.h"
#include "base/files.h"
#include "base/retry.h"
#include "storage/replace.h"
#include "storage/visibility.h"

bool wp_new_version_put(const WpNewVersion *target, const char *cell, GBytes *parquet, const WpDeadline *deadline,
                        GError **error)
{
    WpStore *store = target->storage->store;
    g_autofree char *path = wp_part_path(target->dataset, target->version, cell);
    return store->put(store, path, wp_span_of_gbytes(parquet), deadline, error);
}

bool wp_new_version_has(const WpNewVersion *target, const char *cell, GBytes *parquet, const WpDeadline *deadline)
{
    if (!target->resumed) return false;
    WpStore *store = target->storage->store;
    g_autofree char *path = wp_part_path(target->dataset, target->version, cell);
    /* The bytes are compared, since the file or the flags may have changed between the runs. */
    g_autoptr(GBytes) stored = store->get(store, path, deadline, NULL);
    return stored && g_bytes_equal(stored, parquet);
}

bool wp_store_remove_drafts(WpStore *store, const char *beside, const WpDeadline *deadline, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(beside);
    g_auto(GStrv) names = store->list(store, folder, deadline, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_str_has_prefix(*name, WP_DRAFT_PREFIX) && !store->remove(store, path, deadline, error)) return false;
    }
    return names != NULL;
}

/* A job that was resumed on a changed file may have made more parts the first time. */
static bool remove_layer_strays(WpStore *store, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    g_autofree char *folder =
        g_build_filename(layer->manifest->dataset, layer->manifest->version, wp_layer_folder(layer->layer), NULL);
    g_auto(GStrv) names = store->list(store, folder, deadline, error);
    if (!names || g_strv_length(names) == layer->part_count) return names != NULL;
    for (char **name = names; *name; name++) {
        bool listed = false;
        for (size_t part = 0; part < layer->part_count && g_str_has_prefix(*name, "cell="); part++)
            listed |= g_str_equal(*name + strlen("cell="), layer->parts[part].cell);
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!listed && !store->remove(store, path, deadline, error)) return false;
    }
    return true;
}

static bool remove_strays(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    for (WpLayer layer = 0; layer < (manifest->has_roads ? WP_STORED_LAYER_END : WP_LAYER_END); layer++)
        if (!remove_layer_strays(store, &manifest->layers[layer], deadline, error)) return false;
    return true;
}

bool wp_new_version_find_missing(const WpNewVersion *target, const WpManifest *manifest, WpU32Vector *missing,
                                 const WpDeadline *deadline, GError **error)
{
    WpStore *store = target->storage->store;
    for (uint32_t part = 0; part < manifest->part_count; part++) {
        g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, manifest->parts[part].cell);
        g_autoptr(GError) cause = NULL;
        WpFileInfo info = {0};
        if (!store->stat(store, path, &info, deadline, &cause) && !wp_error_is(cause, WP_ERROR_NOT_FOUND))
            return wp_fail_with(error, &cause);
        if (info.size != manifest->parts[part].size)
            wp_vector_push(missing, part);
        else if (!wp_store_remove_drafts(store, path, deadline, error))
            return false;
    }
    return true;
}

typedef bool Hook(WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline, GError **error);

static bool run_hook(const WpStorage *storage, Hook *hook, const WpManifest *manifest, const WpDeadline *deadline,
                     GError **error)
{
    WpRetry retry = {.retry_s = storage->retry_s};
    g_autoptr(GError) cause = NULL;
    while (!hook(storage->hooks, manifest, deadline, &cause))
        if (!wp_retry_after(&retry, &cause, deadline, error)) return false;
    return true;
}

bool wp_storage_announce(const WpStorage *storage, const WpManifest *manifest, const WpDeadline *deadline,
                         GError **error)
{
    return !storage->hooks || run_hook(storage, storage->hooks->publish, manifest, deadline, error) ||
           wp_fail_prefixed(error, "version %s is published, but Hive's view has not moved: ", manifest->version);
}

bool wp_new_version_prepare(const WpNewVersion *target, const WpManifest *manifest, const WpDeadline *deadline,
                            GError **error)
{
    const WpStorage *storage = target->storage;
    g_autofree char *path = wp_manifest_path(target->dataset, target->version);
    g_autofree char *folder = wp_version_path(target->dataset, target->version);
    return wp_store_remove_drafts(storage->store, path, deadline, error) &&
           wp_store_remove_drafts(storage->store, folder, deadline, error) &&
           remove_strays(storage->store, manifest, deadline, error) &&
           (!storage->hooks || run_hook(storage, storage->hooks->prepare, manifest, deadline, error));
}

bool wp_new_version_commit(const WpNewVersion *target, GBytes *manifest_text, WpU32Vector *missing,
                           const WpDeadline *deadline, GError **error)
{
    const WpStorage *storage = target->storage;
    WpStore *store = storage->store;
    g_autoptr(WpManifest) manifest = wp_manifest_parse(wp_span_of_gbytes(manifest_text), error);
    if (!manifest || !wp_new_version_find_missing(target, manifest, missing, deadline, error)) return false;
    if (missing->count) return true;
    return (!target->begin_commit || target->begin_commit(target, error)) &&
           wp_replace_check(store, manifest, deadline, error) &&
           wp_new_version_prepare(target, manifest, deadline, error) &&
           wp_visibility_before_commit(store, manifest, deadline, error) &&
           wp_replace_commit(store, target->lease, manifest, wp_span_of_gbytes(manifest_text), storage->keep_versions,
                             deadline, error) &&
           wp_visibility_after_commit(store, manifest, deadline, error) &&
           wp_storage_announce(storage, manifest, deadline, error);
}
