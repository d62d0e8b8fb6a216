#include "catalog/version.h"
#include "search/lexicon/build.h"
#include "search/lexicon/lexicon.h"
#include "storage/versions.h"

WpVersion *wp_version_new(WpStore *store, const char *index_root, WpManifest *manifest)
{
    WpVersion *version = g_new(WpVersion, 1);
    *version = (WpVersion){.manifest = manifest, .references = 1, .columns_mutex = PTHREAD_MUTEX_INITIALIZER};
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        version->indexes[layer] = wp_index_new(index_root, &manifest->layers[layer], store);
    wp_lexicon_file_init(&version->lexicon, version->indexes);
    return version;
}

WpVersion *wp_version_open(WpStore *store, const char *index_root, const char *dataset, const char *id,
                           const WpDeadline *deadline, GError **error)
{
    WpManifest *manifest = wp_manifest_read(store, dataset, id, deadline, error);
    return manifest ? wp_version_new(store, index_root, manifest) : NULL;
}

WpVersion *wp_version_ref(WpVersion *version)
{
    version->references++;
    return version;
}

void wp_version_unref(WpVersion *version)
{
    if (--version->references) return;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        wp_index_free(version->indexes[layer]);
        wp_tag_columns_clear(&version->columns[layer]);
    }
    wp_cached_file_clear(&version->lexicon);
    wp_manifest_free(version->manifest);
    json_decref(version->summary);
    g_free(version);
}

bool wp_version_needs_indexing(const WpVersion *version)
{
    bool needs = !version->index_complete || wp_cached_file_is_damaged(&version->lexicon);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        needs |= wp_index_is_damaged(version->indexes[layer]);
    return needs;
}

bool wp_version_complete_index(WpVersion *version, unsigned threads, const WpDeadline *deadline, GError **error)
{
    if (!wp_version_needs_indexing(version)) return true;
    wp_checked_remove_dead_drafts(wp_index_folder(version->indexes[WP_LAYER_PLACES]));
    uint64_t size = 0;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (!wp_index_complete(version->indexes[layer], threads, &size, deadline, error)) return false;
    if (!wp_cached_file_complete(&version->lexicon, wp_lexicon_write, version->indexes, threads, &size, deadline,
                                 error))
        return false;
    if (version->index_complete) return true;
    version->index_size = size;
    version->summary = wp_index_summary(version->indexes[WP_LAYER_PLACES], deadline, error);
    version->index_complete = version->summary != NULL;
    return version->index_complete;
}

const WpTagColumns *wp_version_columns(WpVersion *version, WpLayer layer, const WpDeadline *deadline, GError **error)
{
    if (!wp_deadline_may_block(deadline, error)) return NULL;
    WP_LOCKED(&version->columns_mutex);
    if (!version->has_columns[layer])
        version->has_columns[layer] =
            wp_index_find_columns(version->indexes[layer], &version->columns[layer], deadline, error);
    return version->has_columns[layer] ? &version->columns[layer] : NULL;
}
