#include "catalog/version.h"
#include "storage/versions.h"

WpVersion *wp_version_open(WpStore *store, const char *index_root, const char *dataset, const char *id,
                           const WpWatch *watch, GError **error)
{
    WpManifest *manifest = wp_manifest_read(store, dataset, id, watch, error);
    if (!manifest) return NULL;
    WpVersion *version = g_new(WpVersion, 1);
    *version = (WpVersion){manifest, wp_index_new(index_root, manifest, store), 1};
    return version;
}

WpVersion *wp_version_ref(WpVersion *version)
{
    version->references++;
    return version;
}

void wp_version_unref(WpVersion *version)
{
    if (--version->references) return;
    wp_index_free(version->index);
    wp_manifest_free(version->manifest);
    json_decref(version->summary);
    g_free(version);
}

bool wp_version_warm(WpVersion *version, unsigned threads, const WpWatch *watch, GError **error)
{
    if (version->warm) return true;
    if (!wp_index_complete(version->index, threads, &version->index_size, watch, error)) return false;
    version->summary = wp_index_summary(version->index, threads, watch, error);
    version->warm = version->summary != NULL;
    return version->warm;
}
