#include "catalog/rollback.h"
#include "catalog/tidy.h"
#include "storage/feed_files.h"
#include "storage/versions.h"

static GPtrArray *read_kept(WpStore *store, const char *dataset, WpHistory *history, const WpDeadline *deadline,
                            GError **error)
{
    if (!wp_name_is_valid(dataset)) return g_ptr_array_new();
    return wp_history_read(store, dataset, history, deadline, error)
               ? wp_versions_kept(store, dataset, history, deadline, error)
               : NULL;
}

static bool check_exists(const char *dataset, const GPtrArray *kept, GError **error)
{
    return kept && (kept->len ||
                    wp_fail(error, WP_ERROR_NOT_FOUND, "there is no dataset named \"%.60s\" in this store", dataset));
}

json_t *wp_dataset_versions(WpStore *store, const char *dataset, bool only_osm, const WpDeadline *deadline,
                            GError **error)
{
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = read_kept(store, dataset, &history, deadline, error);
    if (!check_exists(dataset, kept, error)) return NULL;
    g_autoptr(json_t) versions = json_array();
    for (unsigned i = 0; i < kept->len; i++) {
        const char *id = kept->pdata[i];
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, id, deadline, &cause);
        if (!manifest && !wp_error_is_lost(cause) && !wp_error_is(cause, WP_ERROR_CONFLICT)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (only_osm && (!manifest || wp_manifest_is_table(manifest))) continue;
        g_autofree char *created = wp_id_time(id);
        json_array_append_new(versions,
                              json_pack("{s:s, s:o?, s:s?, s:s?, s:b}", "version", id, "places",
                                        manifest ? json_integer((json_int_t)manifest->places) : NULL, "source",
                                        !manifest               ? NULL
                                        : manifest->update_name ? manifest->update_name
                                                                : manifest->source_name,
                                        "created", created, "current", g_str_equal(id, history.current)));
    }
    return g_steal_pointer(&versions);
}

json_t *wp_dataset_damage(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = read_kept(store, dataset, &history, deadline, error);
    if (!kept) return NULL;
    g_autoptr(json_t) damage = json_array();
    for (unsigned i = 0; i < kept->len; i++) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, kept->pdata[i], deadline, &cause);
        if ((manifest && wp_version_verify(store, manifest, WP_VERIFY_SIZES, deadline, &cause)) ||
            wp_error_is(cause, WP_ERROR_CONFLICT))
            continue;
        if (!wp_error_is_lost(cause)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        json_array_append_new(damage,
                              json_sprintf("version %s is damaged: %s", (char *)kept->pdata[i], cause->message));
    }
    return g_steal_pointer(&damage);
}

static const char *choose(const char *dataset, const char *wanted, const WpHistory *history, GPtrArray *kept,
                          GError **error)
{
    /* A retired version is not listed, but its files are there until its grace period ends. */
    if (wanted && (wp_ids_contain(kept, wanted) || wp_history_was_published(history, wanted))) return wanted;
    if (wanted) {
        wp_error_set(error, WP_ERROR_NOT_FOUND, "%s has no version \"%.40s\": GET /datasets/%s/versions lists them",
                     dataset, wanted, dataset);
        return NULL;
    }
    const char *previous = wp_history_previous(history);
    for (unsigned i = 0; !previous && i < kept->len; i++)
        if (!wp_history_find(history, kept->pdata[i]) &&
            (!*history->current || strcmp(kept->pdata[i], history->current) < 0))
            previous = kept->pdata[i];
    if (!previous)
        wp_error_set(error, WP_ERROR_CONFLICT, "%s has no version from before the published one, %s", dataset,
                     history->current);
    return previous;
}

static WpManifest *read_whole(WpStore *store, const char *dataset, const char *version, const WpDeadline *deadline,
                              GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpManifest) manifest = wp_manifest_read(store, dataset, version, deadline, &cause);
    if (manifest && wp_version_verify(store, manifest, wp_verify_usual_depth(store), deadline, &cause))
        return g_steal_pointer(&manifest);
    wp_error_set(error, wp_error_is_lost(cause) ? WP_ERROR_CONFLICT : cause->code, "version %s cannot be published: %s",
                 version, cause->message);
    return NULL;
}

static bool publish(const WpStorage *storage, WpLease *lease, const WpManifest *manifest, WpHistory *history,
                    const WpDeadline *deadline, GError **error)
{
    if ((storage->hooks && !storage->hooks->prepare(storage->hooks, manifest, deadline, error)) ||
        !wp_feed_pause(storage->store, manifest->dataset, deadline, error) ||
        !wp_current_write(storage->store, lease, manifest->dataset, manifest->version, deadline, error))
        return false;
    wp_history_adopt(history, manifest->version);
    wp_history_publish(history, manifest->version);
    return (wp_history_write(storage->store, lease, manifest->dataset, history, deadline, error) &&
            (!storage->hooks || storage->hooks->publish(storage->hooks, manifest, deadline, error))) ||
           wp_fail_within(error, "version %s is published, but the rollback did not finish: ", manifest->version);
}

WpManifest *wp_dataset_roll_back(const WpStorage *storage, const char *dataset, const char *version,
                                 const WpDeadline *deadline, GError **error)
{
    /* A first look, so that a mistyped name or folder gets no lease. */
    g_autoptr(json_t) versions = wp_dataset_versions(storage->store, dataset, false, deadline, error);
    g_autoptr(WpLease) lease = versions ? wp_dataset_lease(storage, dataset, deadline, error) : NULL;
    g_auto(WpHistory) history = {0};
    g_autoptr(GPtrArray) kept = lease ? read_kept(storage->store, dataset, &history, deadline, error) : NULL;
    const char *chosen = check_exists(dataset, kept, error) ? choose(dataset, version, &history, kept, error) : NULL;
    g_autoptr(WpManifest) manifest = chosen ? read_whole(storage->store, dataset, chosen, deadline, error) : NULL;
    return manifest && publish(storage, lease, manifest, &history, deadline, error) ? g_steal_pointer(&manifest) : NULL;
}
