#include "store/versions.h"
#include "base/text.h"

enum { LEASE_RETRY_MS = 100 };

char *wp_version_path(const char *dataset, const char *version)
{
    return g_strdup_printf("%s/%s", dataset, version);
}

char *wp_manifest_path(const char *dataset, const char *version)
{
    return g_strdup_printf("%s/%s/manifest.json", dataset, version);
}

char *wp_part_path(const char *dataset, const char *version, const char *cell)
{
    return g_strdup_printf("%s/%s/data/cell=%s/part.parquet", dataset, version, cell);
}

static char *current_path(const char *dataset)
{
    return g_strdup_printf("%s/CURRENT", dataset);
}

char *wp_current_read(WpStore *store, const char *dataset, const WpWatch *watch, GError **error)
{
    g_autofree char *path = current_path(dataset);
    g_autoptr(GBytes) bytes = store->get(store, path, watch, error);
    if (!bytes) return NULL;
    const WpSpan text = wp_text_trim(wp_span_of_gbytes(bytes));
    g_autofree char *version = g_strndup(text.data, text.size);
    if (wp_id_is_valid(version)) return g_steal_pointer(&version);
    wp_error_set(error, WP_ERROR_DAMAGED, "%s does not name a version: write one into it, or import the file again",
                 path);
    return NULL;
}

bool wp_current_write(WpStore *store, WpLease *lease, const char *dataset, const char *version, const WpWatch *watch,
                      GError **error)
{
    g_autofree char *path = current_path(dataset), *text = g_strconcat(version, "\n", NULL);
    return (!lease->confirm || lease->confirm(lease, watch, error)) &&
           store->put(store, path, wp_span_of_text(text), watch, error);
}

bool wp_current_remove(WpStore *store, const char *dataset, const WpWatch *watch, GError **error)
{
    g_autofree char *path = current_path(dataset);
    return store->remove(store, path, watch, error);
}

/* The manifest promised this file, so its absence is damage. */
static GBytes *get_promised(WpStore *store, const char *path, const WpWatch *watch, GError **error)
{
    GBytes *bytes = store->get(store, path, watch, error);
    if (error && wp_error_is(*error, WP_ERROR_NOT_FOUND)) (*error)->code = WP_ERROR_DAMAGED;
    return bytes;
}

WpManifest *wp_manifest_read(WpStore *store, const char *dataset, const char *version, const WpWatch *watch,
                             GError **error)
{
    g_autofree char *path = wp_manifest_path(dataset, version);
    g_autoptr(GBytes) bytes = get_promised(store, path, watch, error);
    WpManifest *manifest = bytes ? wp_manifest_parse(wp_span_of_gbytes(bytes), error) : NULL;
    if (!manifest) {
        g_prefix_error(error, "dataset %s: ", dataset);
        return NULL;
    }
    /* A folder that was copied or renamed goes by its new name. */
    json_object_set_new(manifest->json, "dataset", json_string(dataset));
    json_object_set_new(manifest->json, "version", json_string(version));
    manifest->dataset = wp_json_text(manifest->json, "dataset");
    manifest->version = wp_json_text(manifest->json, "version");
    return manifest;
}

GBytes *wp_part_read(WpStore *store, const WpManifest *manifest, size_t part, const WpWatch *watch, GError **error)
{
    const WpPartInfo *info = &manifest->parts[part];
    g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, info->cell);
    g_autoptr(GBytes) bytes = get_promised(store, path, watch, error);
    if (!bytes || wp_crc32(0, wp_span_of_gbytes(bytes)) == info->crc32) return g_steal_pointer(&bytes);
    wp_error_set(error, WP_ERROR_DAMAGED, "%s fails its checksum: restore it, or import the file again", path);
    return NULL;
}

WpLease *wp_lease_await(WpStore *store, const char *dataset, const char *job, const WpWatch *watch, GError **error)
{
    for (;;) {
        g_autoptr(GError) cause = NULL;
        WpLease *lease = store->lease(store, dataset, job, watch, &cause);
        if (lease) return lease;
        if (!wp_error_is(cause, WP_ERROR_BUSY)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        if (!wp_watch_sleep(watch, g_random_int_range(LEASE_RETRY_MS / 2, 2 * LEASE_RETRY_MS), error)) return NULL;
    }
}

typedef struct {
    const char *id;
    int64_t written_us; /* when its manifest was; 0 if it has none */
} Dated;

static int newest_first(const void *a, const void *b)
{
    const int64_t left = ((const Dated *)a)->written_us, right = ((const Dated *)b)->written_us;
    return (left < right) - (left > right);
}

static GArray *date_versions(WpStore *store, const char *dataset, GStrv names, const WpWatch *watch, GError **error)
{
    g_autoptr(GArray) dated = g_array_new(FALSE, FALSE, sizeof(Dated));
    for (; *names; names++) {
        if (!wp_id_is_valid(*names)) continue;
        g_autofree char *path = wp_manifest_path(dataset, *names);
        g_autoptr(GError) cause = NULL;
        WpFileFacts facts = {0};
        if (!store->stat(store, path, &facts, watch, &cause) && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) {
            g_propagate_error(error, g_steal_pointer(&cause));
            return NULL;
        }
        g_array_append_vals(dated, &(Dated){*names, facts.modified_us}, 1);
    }
    g_array_sort(dated, newest_first);
    return g_steal_pointer(&dated);
}

bool wp_versions_list(WpStore *store, const char *dataset, int64_t grace_us, WpVersions *versions, const WpWatch *watch,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *current = wp_current_read(store, dataset, watch, &cause);
    if (!current && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    g_auto(GStrv) names = store->list(store, dataset, watch, error);
    g_autoptr(GArray) dated = names ? date_versions(store, dataset, names, watch, error) : NULL;
    if (!dated) return false;

    /* A manifest is written just before its commit, so a version was replaced when the next newer one was written. */
    *versions = (WpVersions){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new_with_free_func(g_free)};
    int64_t replaced_us = 0;
    for (unsigned i = 0; i < dated->len; i++) {
        const Dated version = g_array_index(dated, Dated, i);
        const bool live =
            g_strcmp0(version.id, current) == 0 || (version.written_us && replaced_us + grace_us > g_get_real_time());
        /* Two things are never ours to remove: a stranger's folder, and whole versions whose CURRENT went missing. */
        const bool kept = !wp_id_is_generated(version.id) || (!current && version.written_us);
        g_ptr_array_add(live || kept ? versions->live : versions->dead, g_strdup(version.id));
        if (live) replaced_us = version.written_us;
    }
    if (!current || wp_ids_contain(versions->live, current)) return true;
    wp_versions_clear(versions);
    return wp_fail(error, WP_ERROR_DAMAGED, "%s/CURRENT names the version %s, which is not there", dataset, current);
}

void wp_versions_clear(WpVersions *versions)
{
    g_clear_pointer(&versions->live, g_ptr_array_unref);
    g_clear_pointer(&versions->dead, g_ptr_array_unref);
}
