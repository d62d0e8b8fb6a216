#include "storage/visibility.h"

char *wp_dataset_visibility_path(const char *dataset)
{
    return g_strconcat(dataset, "/" WP_VISIBILITY_FILE, NULL);
}

bool wp_visibility_read(WpStore *store, const char *path, WpVisibility *visibility, const WpDeadline *deadline,
                        GError **error)
{
    g_autoptr(GBytes) text = NULL;
    if (!wp_store_get_optional(store, path, &text, deadline, error)) return false;
    g_autoptr(json_t) json = text ? wp_json_parse(wp_span_of_gbytes(text), NULL) : NULL;
    *visibility = text ? WP_VISIBILITY_PRIVATE : WP_VISIBILITY_UNSET;
    if (json_is_true(json_object_get(json, "public"))) *visibility = WP_VISIBILITY_PUBLIC;
    return true;
}

bool wp_visibility_write(WpStore *store, const char *path, WpVisibility visibility, const WpDeadline *deadline,
                         GError **error)
{
    if (visibility == WP_VISIBILITY_UNSET) return store->remove(store, path, deadline, error);
    const char *text = visibility == WP_VISIBILITY_PUBLIC ? "{\"public\":true}\n" : "{\"public\":false}\n";
    return store->put(store, path, wp_span_of_text(text), deadline, error);
}

bool wp_visibility_before_commit(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = wp_dataset_visibility_path(manifest->dataset);
    if (manifest->visibility == WP_VISIBILITY_PRIVATE)
        return wp_visibility_write(store, path, WP_VISIBILITY_PRIVATE, deadline, error);

    WpVisibility stored;
    if (!wp_visibility_read(store, path, &stored, deadline, error)) return false;
    if (stored != WP_VISIBILITY_PUBLIC) return true;
    g_autofree char *current = g_strconcat(manifest->dataset, "/" WP_CURRENT_FILE, NULL);
    bool is_published;
    if (!wp_store_has(store, current, &is_published, deadline, error)) return false;
    return is_published || wp_visibility_write(store, path, WP_VISIBILITY_UNSET, deadline, error);
}

bool wp_visibility_after_commit(WpStore *store, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = wp_dataset_visibility_path(manifest->dataset);
    if (manifest->visibility != WP_VISIBILITY_PUBLIC ||
        wp_visibility_write(store, path, WP_VISIBILITY_PUBLIC, deadline, error))
        return true;
    return wp_fail_prefixed(error, "version %s is published, but is not public yet: ", manifest->version);
}
