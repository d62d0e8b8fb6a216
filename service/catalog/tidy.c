#include "catalog/tidy.h"
#include "base/files.h"
#include "store/versions.h"

#define LEASE_PATIENCE_S 2.0 /* outlasts another process's tidying */

typedef struct {
    WpVersions versions;
    GPtrArray *stray_indexes; /* paths */
} Litter;

static void litter_clear(Litter *litter)
{
    wp_versions_clear(&litter->versions);
    g_clear_pointer(&litter->stray_indexes, g_ptr_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Litter, litter_clear)

static bool find_litter(const WpSite *site, const char *dataset, Litter *litter, const WpWatch *watch, GError **error)
{
    g_autofree char *folder = g_build_filename(site->index_root, dataset, NULL);
    g_auto(GStrv) indexed = wp_folder_list(folder, error);
    if (!indexed || !wp_versions_list(site->store, dataset, wp_site_grace_us(site), &litter->versions, watch, error))
        return false;
    litter->stray_indexes = g_ptr_array_new_with_free_func(g_free);
    for (char **version = indexed; *version; version++)
        if (!wp_ids_contain(litter->versions.live, *version))
            g_ptr_array_add(litter->stray_indexes, g_build_filename(folder, *version, NULL));
    return true;
}

static bool check_format(WpStore *store, const char *dataset, const WpWatch *watch, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *current = wp_current_read(store, dataset, watch, NULL);
    g_autoptr(WpManifest) manifest = current ? wp_manifest_read(store, dataset, current, watch, &cause) : NULL;
    return !wp_error_is(cause, WP_ERROR_CONFLICT) || wp_fail_with(error, &cause);
}

bool wp_tidy_leased(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error)
{
    WpStore *store = site->store;
    g_auto(Litter) litter = {0};
    if (!check_format(store, dataset, watch, error) || !find_litter(site, dataset, &litter, watch, error)) return false;
    for (unsigned i = 0; i < litter.versions.dead->len; i++) {
        g_autofree char *path = wp_version_path(dataset, litter.versions.dead->pdata[i]);
        if (!store->remove(store, path, watch, error)) return false;
    }
    for (unsigned i = 0; i < litter.stray_indexes->len; i++)
        if (!wp_path_remove(litter.stray_indexes->pdata[i], error)) return false;
    if (litter.versions.live->len) return true;

    /* A first import that failed, or a dataset that another process deleted. */
    g_autofree char *indexes = g_build_filename(site->index_root, dataset, NULL);
    g_auto(GStrv) left = store->list(store, dataset, watch, error);
    return left && wp_path_remove(indexes, error) &&
           (*left || !litter.versions.dead->len || store->remove(store, dataset, watch, error));
}

bool wp_tidy(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error)
{
    g_auto(Litter) litter = {0};
    if (!find_litter(site, dataset, &litter, watch, error)) return false;
    if (!litter.versions.dead->len && !litter.stray_indexes->len) return true;
    g_autofree char *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpLease) lease = site->store->lease(site->store, dataset, id, watch, &cause);
    if (!lease) return wp_error_is(cause, WP_ERROR_BUSY) || wp_fail_with(error, &cause);
    return wp_tidy_leased(site, dataset, watch, error);
}

bool wp_dataset_remove(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error)
{
    WpStore *store = site->store;
    g_autofree char *id = wp_id_new(), *indexes = g_build_filename(site->index_root, dataset, NULL);
    g_autoptr(GError) cause = NULL;
    const WpWatch patience = {watch, .deadline_us = wp_seconds_from_now(LEASE_PATIENCE_S)};
    g_autoptr(WpLease) lease = wp_lease_await(store, dataset, id, &patience, &cause);
    if (wp_error_is(cause, WP_ERROR_TIMEOUT))
        return wp_fail(error, WP_ERROR_CONFLICT, "a job is writing %s: cancel it, or wait for it to end", dataset);
    if (!lease) return wp_fail_with(error, &cause);
    return check_format(store, dataset, watch, error) && wp_current_remove(store, dataset, watch, error) &&
           store->remove(store, dataset, watch, error) && wp_path_remove(indexes, error);
}
