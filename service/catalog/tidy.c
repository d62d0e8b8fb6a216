#include "catalog/tidy.h"
#include "base/files.h"
#include "store/versions.h"
#include <unistd.h>

/* Outlasts another process's tidying, which with Hive takes some statements. */
#define LEASE_PATIENCE_S(site) ((site)->hive ? 10.0 : 2.0)

/* The paths of the indexes of all versions but the `kept`. A folder that Waypost did not name is not one. */
static GPtrArray *list_stray_indexes(const WpSite *site, const char *dataset, GPtrArray *kept)
{
    GPtrArray *strays = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = site->index_root ? g_build_filename(site->index_root, dataset, NULL) : NULL;
    g_auto(GStrv) indexed = folder ? wp_folder_list(folder, NULL) : NULL;
    for (char **version = indexed; version && *version; version++)
        if (wp_id_is_generated(*version) && !wp_ids_contain(kept, *version))
            g_ptr_array_add(strays, g_build_filename(folder, *version, NULL));
    return strays;
}

static bool remove_stray_indexes(const WpSite *site, const char *dataset, GPtrArray *kept, GError **error)
{
    g_autoptr(GPtrArray) strays = list_stray_indexes(site, dataset, kept);
    for (unsigned i = 0; i < strays->len; i++) {
        if (!wp_path_remove(strays->pdata[i], error)) return false;
        g_autofree char *parent = g_path_get_dirname(strays->pdata[i]);
        if (!kept->len) rmdir(parent); /* works only once it is empty */
    }
    return true;
}

static bool is_gone_or_damaged(const GError *error)
{
    return wp_error_is(error, WP_ERROR_NOT_FOUND) || wp_error_is(error, WP_ERROR_DAMAGED);
}

/* WP_ERROR_CONFLICT for a newer format. What cannot be read just now may be one too. */
static bool check_version_format(WpStore *store, const char *dataset, const char *version, const WpWatch *watch,
                                 GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, version, watch, &cause);
    return manifest || is_gone_or_damaged(cause) || wp_fail_with(error, &cause);
}

static bool check_format(WpStore *store, const char *dataset, const WpWatch *watch, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *current = wp_current_read(store, dataset, watch, &cause);
    return current ? check_version_format(store, dataset, current, watch, error)
                   : is_gone_or_damaged(cause) || wp_fail_with(error, &cause);
}

/* After a downgrade, a version that is not the published one may be a later Waypost's. */
static bool spare_newer_formats(WpStore *store, const char *dataset, WpVersions *versions, const WpWatch *watch,
                                GError **error)
{
    for (unsigned i = versions->dead->len; i-- > 0;) {
        g_autoptr(GError) cause = NULL;
        if (check_version_format(store, dataset, versions->dead->pdata[i], watch, &cause)) continue;
        if (!wp_error_is(cause, WP_ERROR_CONFLICT)) return wp_fail_with(error, &cause);
        g_ptr_array_add(versions->live, g_ptr_array_steal_index(versions->dead, i));
    }
    return true;
}

static bool prune_hive(const WpSite *site, const char *dataset, GPtrArray *kept, const WpWatch *watch, GError **error)
{
    const WpWatch limit = {watch, .deadline_us = wp_seconds_from_now(WP_HIVE_DDL_S)};
    return !site->hive || site->hive->prune(site->hive, dataset, kept, &limit, error);
}

static bool remove_version(WpStore *store, const char *dataset, const char *version, const WpWatch *watch,
                           GError **error)
{
    g_autofree char *path = wp_version_path(dataset, version);
    return store->remove(store, path, watch, error);
}

static bool remove_if_empty(WpStore *store, const char *dataset, const WpWatch *watch, GError **error)
{
    g_auto(GStrv) left = store->list(store, dataset, watch, error);
    return left && (*left || store->remove(store, dataset, watch, error));
}

/* With the lease held, and the format checked. `spared` may be NULL. */
static bool sweep(const WpSite *site, const char *dataset, const char *spared, const WpWatch *watch, GError **error)
{
    g_auto(WpVersions) versions = {0};
    if (!wp_versions_list(site->store, dataset, wp_site_grace_us(site), &versions, watch, error) ||
        !spare_newer_formats(site->store, dataset, &versions, watch, error))
        return false;
    unsigned at;
    if (spared && g_ptr_array_find_with_equal_func(versions.dead, spared, g_str_equal, &at))
        g_ptr_array_remove_index(versions.dead, at);
    if (spared) g_ptr_array_add(versions.live, g_strdup(spared));
    /* Tables first, since Hive would read one without files as empty. */
    if (versions.dead->len && !prune_hive(site, dataset, versions.live, watch, error)) return false;
    for (unsigned i = 0; i < versions.dead->len; i++)
        if (!remove_version(site->store, dataset, versions.dead->pdata[i], watch, error)) return false;
    return remove_stray_indexes(site, dataset, versions.live, error) &&
           (versions.live->len || !versions.dead->len || remove_if_empty(site->store, dataset, watch, error));
}

bool wp_tidy(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error)
{
    g_auto(WpVersions) versions = {0};
    if (!wp_versions_list(site->store, dataset, wp_site_grace_us(site), &versions, watch, error)) return false;
    g_autoptr(GPtrArray) strays = list_stray_indexes(site, dataset, versions.live);
    if (!versions.dead->len && !strays->len) return true;
    g_autofree char *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpLease) lease = site->store->lease(site->store, dataset, id, watch, &cause);
    if (!lease) return wp_error_is(cause, WP_ERROR_BUSY) || wp_fail_with(error, &cause);
    return check_format(site->store, dataset, watch, error) && sweep(site, dataset, NULL, watch, error);
}

bool wp_tidy_before_job(const WpSite *site, const char *dataset, const char *version, const WpWatch *watch,
                        GError **error)
{
    if (!check_format(site->store, dataset, watch, error)) return false;
    g_autoptr(GError) cause = NULL;
    if (!sweep(site, dataset, version, watch, &cause)) g_debug("%s", cause->message);
    return true;
}

bool wp_tidy_after_job(const WpSite *site, const char *dataset, const char *version, const WpWatch *watch,
                       GError **error)
{
    /* Without its manifest the version is plainly unfinished. */
    g_autofree char *manifest = wp_manifest_path(dataset, version);
    return site->store->remove(site->store, manifest, watch, error) && sweep(site, dataset, NULL, watch, error);
}

bool wp_dataset_has_remains(const WpSite *site, const char *dataset, const WpWatch *watch)
{
    g_auto(GStrv) names = wp_name_is_valid(dataset) ? site->store->list(site->store, dataset, watch, NULL) : NULL;
    for (char **name = names; name && *name; name++)
        if (wp_id_is_generated(*name)) return true;
    return false;
}

bool wp_dataset_remove(const WpSite *site, const char *dataset, const WpWatch *watch, GError **error)
{
    WpStore *store = site->store;
    g_autofree char *id = wp_id_new();
    g_autoptr(GError) cause = NULL;
    const WpWatch patience = {watch, .deadline_us = wp_seconds_from_now(LEASE_PATIENCE_S(site))};
    g_autoptr(WpLease) lease = wp_lease_await(store, dataset, id, &patience, &cause);
    if (wp_error_is(cause, WP_ERROR_TIMEOUT))
        return wp_fail(error, WP_ERROR_CONFLICT, "a job is writing %s: cancel it, or wait for it to end", dataset);
    if (!lease) return wp_fail_with(error, &cause);
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    return check_format(store, dataset, watch, error) && prune_hive(site, dataset, none, watch, error) &&
           wp_current_remove(store, dataset, watch, error) && store->remove(store, dataset, watch, error) &&
           remove_stray_indexes(site, dataset, none, error);
}
