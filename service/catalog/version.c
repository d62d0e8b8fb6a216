#include "catalog/version.h"
#include "storage/versions.h"

WpVersion *wp_version_open(WpStore *store, const char *index_root, const char *dataset, const char *id,
                           const WpDeadline *deadline, GError **error)
{
    WpManifest *manifest = wp_manifest_read(store, dataset, id, deadline, error);
    if (!manifest) return NULL;
    WpVersion *version = g_new(WpVersion, 1);
    *version = (WpVersion){.manifest = manifest, .index = wp_index_new(index_root, manifest, store), .references = 1};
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

bool wp_version_complete_index(WpVersion *version, unsigned threads, const WpDeadline *deadline, GError **error)
{
    if (version->index_complete) return true;
    if (!wp_index_complete(version->index, threads, &version->index_size, deadline, error)) return false;
    version->summary = wp_index_summary(version->index, threads, deadline, error);
    version->index_complete = version->summary != NULL;
    return version->index_complete;
}
