#include "catalog/region_sets.h"
#include "base/files.h"
#include "base/text.h"
#include "base/threads.h"
#include "model/names.h"
#include "storage/visibility.h"
#include <stdlib.h>

#define FOLDER "_regions"
#define ENDING ".geojson"
#define DRAFT_LIFE_US (3600 * (int64_t)G_USEC_PER_SEC)

typedef struct {
    WpFileInfo info;
    WpRegions *regions;
} Parsed;

struct WpRegionSets {
    WpReadableRegions all;
    WpStore *store;
    pthread_mutex_t mutex;
    GHashTable *parsed; /* by name */
};

static void parsed_free(void *parsed)
{
    wp_regions_unref(((Parsed *)parsed)->regions);
    g_free(parsed);
}

static WpRegions *open_by_name(WpRegionSource *source, const char *name, const WpDeadline *deadline, GError **error)
{
    const WpReadableRegions *readable = (WpReadableRegions *)source;
    return wp_region_sets_open(readable->sets, readable->rights, name, deadline, error);
}

WpReadableRegions wp_region_sets_readable(WpRegionSets *sets, const WpReadRights *rights)
{
    return (WpReadableRegions){.source = {.open = open_by_name}, .sets = sets, .rights = rights};
}

WpRegionSource *wp_region_sets_source(WpRegionSets *sets)
{
    return &sets->all.source;
}

WpRegionSets *wp_region_sets_new(WpStore *store)
{
    static const WpReadRights everything = {.reads_all = true};
    WpRegionSets *sets = g_new(WpRegionSets, 1);
    *sets = (WpRegionSets){.all = wp_region_sets_readable(sets, &everything),
                           .store = store,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parsed_free)};
    return sets;
}

void wp_region_sets_free(WpRegionSets *sets)
{
    g_hash_table_unref(sets->parsed);
    g_free(sets);
}

static char *path_of(const char *name)
{
    return g_strconcat(FOLDER "/", name, ENDING, NULL);
}

static char *visibility_path_of(const char *name)
{
    return g_strconcat(FOLDER "/", name, "." WP_VISIBILITY_FILE, NULL);
}

bool wp_region_sets_is_public(WpRegionSets *sets, const char *name, bool *is_public, const WpDeadline *deadline,
                              GError **error)
{
    g_autofree char *path = visibility_path_of(name);
    WpVisibility visibility;
    if (!wp_visibility_read(sets->store, path, &visibility, deadline, error)) return false;
    *is_public = visibility == WP_VISIBILITY_PUBLIC;
    return true;
}

static bool check_rights(WpRegionSets *sets, const WpReadRights *rights, const char *name, bool *allowed,
                         const WpDeadline *deadline, GError **error)
{
    g_autofree char *listed = g_strconcat(WP_REGIONS_PREFIX, name, NULL);
    *allowed = wp_rights_allow(rights, listed, false);
    return *allowed || !rights->reads_public || wp_region_sets_is_public(sets, name, allowed, deadline, error);
}

static void forget(WpRegionSets *sets, const char *name)
{
    WP_LOCKED(&sets->mutex);
    g_hash_table_remove(sets->parsed, name);
}

static bool find(WpRegionSets *sets, const WpReadRights *rights, const char *name, WpFileInfo *info,
                 const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name);
    g_autoptr(GError) cause = NULL;
    if (!wp_deadline_may_block(deadline, error)) return false;
    bool allowed = false;
    if (wp_name_is_valid(name) && !check_rights(sets, rights, name, &allowed, deadline, error)) return false;
    if (allowed && sets->store->stat(sets->store, path, info, deadline, &cause)) return true;
    if (cause && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    if (allowed) forget(sets, name);
    return wp_fail(error, WP_ERROR_NOT_FOUND,
                   "there are no regions named \"%.60s\": GET /regions lists them, and PUT /regions/NAME adds some",
                   name);
}

static WpRegions *recall(WpRegionSets *sets, const char *name, WpFileInfo info)
{
    WP_LOCKED(&sets->mutex);
    const Parsed *parsed = g_hash_table_lookup(sets->parsed, name);
    return parsed && parsed->info.size == info.size && parsed->info.modified_us == info.modified_us
               ? wp_regions_ref(parsed->regions)
               : NULL;
}

WpRegions *wp_region_sets_open(WpRegionSets *sets, const WpReadRights *rights, const char *name,
                               const WpDeadline *deadline, GError **error)
{
    WpFileInfo info;
    if (!find(sets, rights, name, &info, deadline, error)) return NULL;
    WpRegions *regions = recall(sets, name, info);
    if (regions) return regions;
    g_autoptr(GBytes) text = wp_region_sets_read(sets, rights, name, deadline, error);
    if (!text) return NULL;
    g_autoptr(json_t) json = wp_json_parse(wp_span_of_gbytes(text), NULL);
    regions = json ? wp_regions_new(json, NULL) : NULL;
    if (!regions) {
        wp_error_set(error, WP_ERROR_DAMAGED, "the stored regions %s are damaged: send them again", name);
        return NULL;
    }
    WP_LOCKED(&sets->mutex);
    g_hash_table_insert(sets->parsed, g_strdup(name),
                        g_memdup2(&(Parsed){.info = info, .regions = wp_regions_ref(regions)}, sizeof(Parsed)));
    return regions;
}

GBytes *wp_region_sets_read(WpRegionSets *sets, const WpReadRights *rights, const char *name,
                            const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name);
    return find(sets, rights, name, &(WpFileInfo){0}, deadline, error)
               ? sets->store->get(sets->store, path, deadline, error)
               : NULL;
}

/* Regions have no lease, so only its age tells that a draft's writer is dead. */
static void remove_dead_drafts(WpStore *store, const WpDeadline *deadline)
{
    g_auto(GStrv) files = store->list(store, FOLDER, deadline, NULL);
    for (char **file = files; file && *file; file++) {
        g_autofree char *path = g_build_filename(FOLDER, *file, NULL);
        g_autoptr(GError) error = NULL;
        WpFileInfo info;
        if (g_str_has_prefix(*file, WP_DRAFT_PREFIX) && store->stat(store, path, &info, deadline, &error) &&
            info.modified_us + DRAFT_LIFE_US < g_get_real_time() && !store->remove(store, path, deadline, &error))
            g_warning("%s", error->message);
    }
}

/* A set is hidden before it is written, and shown only afterwards. A new one drops any setting that was left behind. */
static bool store_set(WpRegionSets *sets, const char *name, WpSpan text, WpVisibility visibility,
                      const WpDeadline *deadline, GError **error)
{
    WpStore *store = sets->store;
    g_autofree char *path = path_of(name), *setting = visibility_path_of(name);
    bool exists;
    if (!wp_store_has(store, path, &exists, deadline, error)) return false;
    if ((!exists || visibility == WP_VISIBILITY_PRIVATE) && !store->remove(store, setting, deadline, error))
        return false;
    return store->put(store, path, text, deadline, error) &&
           (visibility != WP_VISIBILITY_PUBLIC || wp_visibility_write(store, setting, visibility, deadline, error));
}

WpRegions *wp_region_sets_write(WpRegionSets *sets, const char *name, const json_t *labelled, WpVisibility visibility,
                                const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpRegions) regions = wp_regions_new(labelled, error);
    if (!regions) return NULL;
    /* With every digit, so that a place on a border stays on it. */
    g_autofree char *text = json_dumps(labelled, JSON_COMPACT | JSON_REAL_PRECISION(17));
    const bool stored = store_set(sets, name, wp_span_of_text(text), visibility, deadline, error);
    forget(sets, name);
    if (stored) remove_dead_drafts(sets->store, deadline);
    return stored ? g_steal_pointer(&regions) : NULL;
}

bool wp_region_sets_remove(WpRegionSets *sets, const char *name, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name), *setting = visibility_path_of(name);
    if (!find(sets, WP_READS_ALL, name, &(WpFileInfo){0}, deadline, error)) return false;
    forget(sets, name);
    return sets->store->remove(sets->store, setting, deadline, error) &&
           sets->store->remove(sets->store, path, deadline, error);
}

GStrv wp_region_sets_list(WpRegionSets *sets, const WpReadRights *rights, const WpDeadline *deadline, GError **error)
{
    g_auto(GStrv) files =
        wp_deadline_may_block(deadline, error) ? sets->store->list(sets->store, FOLDER, deadline, error) : NULL;
    if (!files) return NULL;
    wp_strv_sort(files);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **file = files; *file; file++) {
        if (!g_str_has_suffix(*file, ENDING)) continue;
        (*file)[strlen(*file) - strlen(ENDING)] = '\0';
        bool allowed = false;
        if (wp_name_is_valid(*file) && !check_rights(sets, rights, *file, &allowed, deadline, error)) return NULL;
        if (allowed) g_strv_builder_add(names, *file);
    }
    return g_strv_builder_end(names);
}
