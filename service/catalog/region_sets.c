#include "catalog/region_sets.h"
#include "base/files.h"
#include "base/threads.h"
#include "model/names.h"
#include <stdlib.h>

#define FOLDER "_regions"
#define ENDING ".geojson"
#define DRAFT_LIFE_US (3600 * (int64_t)G_USEC_PER_SEC)

typedef struct {
    WpFileInfo info;
    WpRegions *regions;
} Parsed;

struct WpRegionSets {
    WpRegionSource source;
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
    return wp_region_sets_open((WpRegionSets *)source, name, deadline, error);
}

WpRegionSource *wp_region_sets_source(WpRegionSets *sets)
{
    return &sets->source;
}

WpRegionSets *wp_region_sets_new(WpStore *store)
{
    const WpRegionSets sets = {.source = {.open = open_by_name},
                               .store = store,
                               .mutex = PTHREAD_MUTEX_INITIALIZER,
                               .parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, parsed_free)};
    return g_memdup2(&sets, sizeof sets);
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

static void forget(WpRegionSets *sets, const char *name)
{
    WP_LOCKED(&sets->mutex);
    g_hash_table_remove(sets->parsed, name);
}

static bool find(WpRegionSets *sets, const char *name, WpFileInfo *info, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name);
    g_autoptr(GError) cause = NULL;
    if (!wp_deadline_may_block(deadline, error)) return false;
    if (wp_name_is_valid(name) && sets->store->stat(sets->store, path, info, deadline, &cause)) return true;
    if (cause && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    forget(sets, name);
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

WpRegions *wp_region_sets_open(WpRegionSets *sets, const char *name, const WpDeadline *deadline, GError **error)
{
    WpFileInfo info;
    if (!find(sets, name, &info, deadline, error)) return NULL;
    WpRegions *regions = recall(sets, name, info);
    if (regions) return regions;
    g_autoptr(GBytes) text = wp_region_sets_read(sets, name, deadline, error);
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

GBytes *wp_region_sets_read(WpRegionSets *sets, const char *name, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name);
    return find(sets, name, &(WpFileInfo){0}, deadline, error) ? sets->store->get(sets->store, path, deadline, error)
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

WpRegions *wp_region_sets_write(WpRegionSets *sets, const char *name, const json_t *labelled,
                                const WpDeadline *deadline, GError **error)
{
    g_autoptr(WpRegions) regions = wp_regions_new(labelled, error);
    if (!regions) return NULL;
    /* With every digit, so that a place on a border stays on it. */
    g_autofree char *path = path_of(name), *text = json_dumps(labelled, JSON_COMPACT | JSON_REAL_PRECISION(17));
    const bool stored = sets->store->put(sets->store, path, wp_span_of_text(text), deadline, error);
    forget(sets, name);
    if (stored) remove_dead_drafts(sets->store, deadline);
    return stored ? g_steal_pointer(&regions) : NULL;
}

bool wp_region_sets_remove(WpRegionSets *sets, const char *name, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(name);
    if (!find(sets, name, &(WpFileInfo){0}, deadline, error)) return false;
    forget(sets, name);
    return sets->store->remove(sets->store, path, deadline, error);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GStrv wp_region_sets_list(WpRegionSets *sets, const WpDeadline *deadline, GError **error)
{
    g_auto(GStrv) files =
        wp_deadline_may_block(deadline, error) ? sets->store->list(sets->store, FOLDER, deadline, error) : NULL;
    if (!files) return NULL;
    qsort(files, g_strv_length(files), sizeof *files, compare_names);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **file = files; *file; file++) {
        if (!g_str_has_suffix(*file, ENDING)) continue;
        (*file)[strlen(*file) - strlen(ENDING)] = '\0';
        if (wp_name_is_valid(*file)) g_strv_builder_add(names, *file);
    }
    return g_strv_builder_end(names);
}
