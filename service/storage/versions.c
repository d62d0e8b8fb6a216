#include "storage/versions.h"
#include "base/text.h"
#include "storage/kept.h"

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
    return g_strdup_printf("%s/%s/%s/cell=%s/part.parquet", dataset, version, wp_layer_folder(wp_cell_layer(cell)),
                           cell);
}

static char *current_path(const char *dataset)
{
    return g_strdup_printf("%s/" WP_CURRENT_FILE, dataset);
}

char *wp_current_read(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = current_path(dataset);
    g_autoptr(GBytes) bytes = store->get(store, path, deadline, error);
    if (!bytes) return NULL;
    const WpSpan text = wp_text_trim(wp_span_of_gbytes(bytes));
    g_autofree char *version = g_strndup(text.data, text.size);
    if (wp_id_is_valid(version)) return g_steal_pointer(&version);
    wp_error_set(error, WP_ERROR_DAMAGED, "%s does not name a version: write one into it, or import the file again",
                 path);
    return NULL;
}

bool wp_current_write(WpStore *store, WpLease *lease, const char *dataset, const char *version,
                      const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = current_path(dataset), *text = g_strconcat(version, "\n", NULL);
    return store->put_fenced(store, lease, path, wp_span_of_text(text), deadline, error);
}

bool wp_current_remove(WpStore *store, WpLease *lease, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = current_path(dataset);
    return store->remove_fenced(store, lease, path, deadline, error);
}

/* The manifest promised this file, so its absence is damage. */
static GBytes *get_promised(WpStore *store, const char *path, const WpDeadline *deadline, GError **error)
{
    GBytes *bytes = store->get(store, path, deadline, error);
    if (error && wp_error_is(*error, WP_ERROR_NOT_FOUND)) (*error)->code = WP_ERROR_DAMAGED;
    return bytes;
}

WpManifest *wp_manifest_read(WpStore *store, const char *dataset, const char *version, const WpDeadline *deadline,
                             GError **error)
{
    g_autofree char *path = wp_manifest_path(dataset, version);
    g_autoptr(GBytes) bytes = get_promised(store, path, deadline, error);
    WpManifest *manifest = bytes ? wp_manifest_parse(wp_span_of_gbytes(bytes), error) : NULL;
    if (!manifest) {
        g_prefix_error(error, "dataset %s: ", dataset);
        return NULL;
    }
    /* A folder that was copied or renamed goes by its new name. */
    wp_manifest_rename(manifest, dataset, version);
    return manifest;
}

bool wp_published_read(WpStore *store, const char *dataset, WpManifest **manifest, const WpDeadline *deadline,
                       GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *current = wp_current_read(store, dataset, deadline, &cause);
    *manifest = current ? wp_manifest_read(store, dataset, current, deadline, &cause) : NULL;
    return *manifest || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

GBytes *wp_part_read(WpStore *store, const WpManifest *manifest, size_t part, const WpDeadline *deadline,
                     GError **error)
{
    const WpPartInfo *info = &manifest->parts[part];
    g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, info->cell);
    g_autoptr(GBytes) bytes = get_promised(store, path, deadline, error);
    if (!bytes || wp_crc32(0, wp_span_of_gbytes(bytes)) == info->crc32) return g_steal_pointer(&bytes);
    wp_error_set(error, WP_ERROR_DAMAGED, "%s fails its checksum: restore it, or import the file again", path);
    return NULL;
}

static char *history_path(const char *dataset)
{
    return g_strdup_printf("%s/" WP_HISTORY_FILE, dataset);
}

bool wp_history_read(WpStore *store, const char *dataset, WpHistory *history, const WpDeadline *deadline,
                     GError **error)
{
    /* A commit writes CURRENT first, so in this order the record is never ahead of it. */
    g_autofree char *path = history_path(dataset);
    g_autoptr(GBytes) text = NULL;
    if (!wp_store_get_optional(store, path, &text, deadline, error)) return false;
    history->damaged = text && !wp_history_parse(history, wp_span_of_gbytes(text));
    g_autoptr(GError) cause = NULL;
    g_autofree char *current = wp_current_read(store, dataset, deadline, &cause);
    if (!current) return wp_error_is_lost(cause) || wp_fail_with(error, &cause);
    const WpHistoryEntry *entry = wp_history_find(history, current);
    history->outdated = entry && entry->state != WP_VERSION_KEPT;
    wp_history_publish(history, current);
    return true;
}

bool wp_history_write(WpStore *store, WpLease *lease, const char *dataset, const WpHistory *history,
                      const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = history_path(dataset);
    if (history->damaged) g_warning("%s was damaged, so the versions that it named stay until you remove them", path);
    if (!history->count) return store->remove_fenced(store, lease, path, deadline, error);
    g_autoptr(GBytes) text = wp_history_format(history);
    return store->put_fenced(store, lease, path, wp_span_of_gbytes(text), deadline, error);
}

void wp_history_note_updates(WpStore *store, const WpManifest *latest, WpHistory *history, const WpDeadline *deadline)
{
    for (size_t i = 0; i < history->count; i++) {
        WpHistoryEntry *entry = &history->entries[i];
        if (entry->origin || entry->state != WP_VERSION_KEPT) continue;
        const bool is_latest = g_str_equal(entry->version, latest->version);
        g_autoptr(WpManifest) other =
            is_latest ? NULL : wp_manifest_read(store, latest->dataset, entry->version, deadline, NULL);
        const WpManifest *manifest = is_latest ? latest : other;
        if (manifest) entry->origin = manifest->update_name ? WP_ORIGIN_UPDATE : WP_ORIGIN_IMPORT;
    }
}

GPtrArray *wp_version_folders(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_auto(GStrv) names = store->list(store, dataset, deadline, error);
    if (!names) return NULL;
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    wp_strv_sort(names);
    for (size_t i = g_strv_length(names); i-- > 0;)
        if (wp_id_is_valid(names[i])) g_ptr_array_add(ids, g_strdup(names[i]));
    return ids;
}

GPtrArray *wp_versions_kept(WpStore *store, const char *dataset, const WpHistory *history, const WpDeadline *deadline,
                            GError **error)
{
    g_autoptr(GPtrArray) folders = wp_version_folders(store, dataset, deadline, error);
    if (!folders) return NULL;
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = history->count; i-- > 0;)
        if (history->entries[i].state == WP_VERSION_KEPT) g_ptr_array_add(kept, g_strdup(history->entries[i].version));
    for (unsigned i = 0; i < folders->len; i++) {
        if (wp_history_find(history, folders->pdata[i])) continue;
        g_autofree char *path = wp_manifest_path(dataset, folders->pdata[i]);
        bool has_manifest;
        if (!wp_store_has(store, path, &has_manifest, deadline, error)) return NULL;
        int at = 0;
        while (at < (int)kept->len && strcmp(kept->pdata[at], folders->pdata[i]) > 0)
            at++;
        if (has_manifest) g_ptr_array_insert(kept, at, g_strdup(folders->pdata[i]));
    }
    return g_steal_pointer(&kept);
}

static bool verify_size(WpStore *store, const WpManifest *manifest, const WpPartInfo *part, const WpDeadline *deadline,
                        GError **error)
{
    g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, part->cell);
    g_autoptr(GError) cause = NULL;
    WpFileInfo info;
    if (store->stat(store, path, &info, deadline, &cause))
        return info.size == part->size ||
               wp_fail(error, WP_ERROR_DAMAGED,
                       "%s has %" G_GUINT64_FORMAT " bytes, and should have %" G_GUINT64_FORMAT
                       ": restore it, or import the file again",
                       path, info.size, part->size);
    if (!wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    return wp_fail(error, WP_ERROR_DAMAGED, "%s is missing: restore it, or import the file again", path);
}

bool wp_version_verify(WpStore *store, const WpManifest *manifest, WpVerifyDepth depth, const WpDeadline *deadline,
                       GError **error)
{
    for (size_t part = 0; part < manifest->part_count; part++) {
        if (!wp_deadline_check(deadline, error) ||
            !verify_size(store, manifest, &manifest->parts[part], deadline, error))
            return false;
        if (depth == WP_VERIFY_SIZES) continue;
        g_autoptr(GBytes) bytes = wp_part_read(store, manifest, part, deadline, error);
        if (!bytes) return false;
    }
    return wp_kept_verify(store, manifest, depth == WP_VERIFY_CHECKSUMS, deadline, error);
}
