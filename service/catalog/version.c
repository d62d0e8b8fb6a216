#include "catalog/version.h"
#include "search/lexicon/build.h"
#include "search/lexicon/lexicon.h"
#include "storage/versions.h"

WpVersion *wp_version_new(WpStore *store, const char *index_root, WpManifest *manifest)
{
    WpVersion *version = g_new(WpVersion, 1);
    *version = (WpVersion){.manifest = manifest,
                           .references = 1,
                           .base = version,
                           .log = wp_log_new(store, manifest->dataset, manifest->version),
                           .completing = PTHREAD_MUTEX_INITIALIZER,
                           .mutex = PTHREAD_MUTEX_INITIALIZER};
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        version->indexes[layer] = wp_index_new(index_root, &manifest->layers[layer], store);
    wp_lexicon_file_init(&version->lexicon, version->indexes);
    wp_network_cache_init(&version->network, wp_index_folder(version->indexes[0]), &manifest->layers[WP_LAYER_ROADS],
                          store);
    version->datasets = (WpDatasets){1, {{version->indexes, &version->lexicon}}};
    return version;
}

WpVersion *wp_version_join(const char *names, const char *ids, WpVersionOpener *open, void *context, GError **error)
{
    if (!strchr(names, ',')) return open(context, names, ids, error);
    g_auto(GStrv) name_list = g_strsplit(names, ",", -1), id_list = ids ? g_strsplit(ids, ",", -1) : NULL;
    const unsigned count = g_strv_length(name_list);
    if (count > WP_DATASETS_MAX) {
        wp_error_set(error, WP_ERROR_INVALID, "dataset: give at most %d", WP_DATASETS_MAX);
        return NULL;
    }
    if (ids && g_strv_length(id_list) != count) {
        wp_error_set(error, WP_ERROR_INVALID, "next: follow the link of the page before as it is");
        return NULL;
    }
    g_autoptr(WpVersion) joined = g_new0(WpVersion, 1);
    joined->references = 1;
    for (unsigned i = 0; i < count; i++) {
        if (*name_list[i] && g_strv_contains((const char *const *)name_list + i + 1, name_list[i])) {
            wp_error_set(error, WP_ERROR_INVALID, "dataset: %.60s is in the list twice", name_list[i]);
            return NULL;
        }
        WpVersion *member = open(context, name_list[i], ids ? id_list[i] : NULL, error);
        if (!member) return NULL;
        wp_vector_push(&joined->members, member);
        joined->datasets.of[joined->datasets.count++] = member->datasets.of[0];
        if (!i) joined->manifest = member->manifest;
    }
    return g_steal_pointer(&joined);
}

WpVersion *wp_version_open(WpStore *store, const char *index_root, const char *dataset, const char *id,
                           const WpDeadline *deadline, GError **error)
{
    WpManifest *manifest = wp_manifest_read(store, dataset, id, deadline, error);
    return manifest ? wp_version_new(store, index_root, manifest) : NULL;
}

void wp_attribution_add(char **all, const WpManifest *manifest)
{
    const char *own = manifest->attribution;
    if (!own || (*all && strstr(*all, own))) return;
    g_autofree char *before = *all;
    *all = before ? g_strconcat(before, "; ", own, NULL) : g_strdup(own);
}

char *wp_version_attribution(WpVersion *version)
{
    char *all = NULL;
    for (unsigned i = 0; i < version->datasets.count; i++)
        wp_attribution_add(&all, wp_version_member(version, i)->manifest);
    return all;
}

WpVersion *wp_version_ref(WpVersion *version)
{
    version->references++;
    return version;
}

void wp_version_unref(WpVersion *version)
{
    if (--version->references) return;
    if (!version->base) {
        WP_FOR_EACH (member, &version->members)
            wp_version_unref(*member);
        wp_vector_clear(&version->members);
        g_free(version);
        return;
    }
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        if (version->base == version) wp_index_free(version->indexes[layer]);
        wp_tag_columns_clear(&version->columns[layer]);
    }
    g_clear_pointer(&version->overlay, wp_overlay_free);
    g_clear_pointer(&version->log, wp_log_free);
    wp_cached_file_clear(&version->lexicon);
    wp_network_cache_clear(&version->network);
    wp_manifest_free(version->manifest);
    json_decref(version->summary);
    if (version->base != version) wp_version_unref(version->base);
    g_free(version);
}

bool wp_version_needs_indexing(const WpVersion *version)
{
    version = version->base;
    bool needs = !version->index_complete || wp_cached_file_is_damaged(&version->lexicon) ||
                 wp_cached_file_is_damaged(&version->network.file);
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        needs |= wp_index_is_damaged(version->indexes[layer]);
    return needs;
}

void wp_version_mark_fresh(WpVersion *version, const WpVersionTerms *terms, uint64_t memory)
{
    version->fresh_terms = terms;
    version->lexicon.memory = memory;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        wp_index_mark_fresh(version->indexes[layer], terms->directories[layer]);
}

/* The pieces of the work. Each has steps on one thread, so an import runs them side by side. */
typedef enum { TASK_LAYERS, TASK_LEXICON, TASK_NETWORK, TASK_END } Task;

typedef struct {
    WpVersion *version;
    unsigned threads;
    const WpDeadline *deadline;
    uint64_t sizes[TASK_END];
} Completion;

static bool complete(void *context, size_t task, unsigned thread G_GNUC_UNUSED, GError **error)
{
    Completion *self = context;
    WpVersion *version = self->version;
    WpLexiconSource source = {.entries = version->fresh_terms ? version->fresh_terms->entries : NULL,
                              .indexes = version->indexes};
    if (task == TASK_NETWORK)
        return !version->manifest->has_roads ||
               wp_cached_file_complete(&version->network.file, wp_network_write, &version->network.source,
                                       self->threads, &self->sizes[task], self->deadline, error);
    if (task == TASK_LEXICON)
        return wp_cached_file_complete(&version->lexicon, wp_lexicon_write, &source, self->threads, &self->sizes[task],
                                       self->deadline, error);

    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (!wp_index_complete(version->indexes[layer], self->threads, &self->sizes[task], self->deadline, error))
            return false;
    if (version->index_complete) return true;
    /* This leaves them on disk, so that no request has to read every segment. */
    for (WpLayer layer = 0; version->fresh_terms && layer < version->manifest->layer_count; layer++)
        if (!wp_version_columns(version, layer, self->deadline, error)) return false;
    return wp_version_summary(version, self->deadline, error) != NULL;
}

bool wp_version_complete_index(WpVersion *version, unsigned threads, const WpDeadline *deadline, GError **error)
{
    version = version->base;
    WP_LOCKED(&version->completing);
    if (!wp_version_needs_indexing(version)) return true;
    wp_checked_remove_dead_drafts(wp_index_folder(version->indexes[WP_LAYER_PLACES]));
    Completion completion = {.version = version, .threads = threads, .deadline = deadline};
    const bool is_complete = wp_parallel_for(TASK_END, version->fresh_terms ? MIN(threads, TASK_END) : 1, complete,
                                             &completion, deadline, error);

    if (!is_complete || version->index_complete) return is_complete;
    version->index_size =
        completion.sizes[TASK_NETWORK] + completion.sizes[TASK_LAYERS] + completion.sizes[TASK_LEXICON];

    version->index_complete = true;
    return true;
}

const WpTagColumns *wp_version_columns(WpVersion *version, WpLayer layer, const WpDeadline *deadline, GError **error)
{
    if (!wp_deadline_may_block(deadline, error)) return NULL;
    WP_LOCKED(&version->mutex);
    if (!version->has_columns[layer])
        version->has_columns[layer] =
            wp_index_find_columns(version->indexes[layer], &version->columns[layer], deadline, error);
    return version->has_columns[layer] ? &version->columns[layer] : NULL;
}

const json_t *wp_version_summary(WpVersion *version, const WpDeadline *deadline, GError **error)
{
    if (version->index_complete) return version->summary;
    if (!wp_deadline_may_block(deadline, error)) return NULL;
    WP_LOCKED(&version->mutex);
    if (!version->summary) version->summary = wp_index_summary(version->indexes[WP_LAYER_PLACES], deadline, error);
    return version->summary;
}
