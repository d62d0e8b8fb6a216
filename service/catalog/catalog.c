#include "catalog/catalog.h"
#include "base/files.h"
#include "base/threads.h"
#include "catalog/migrate.h"
#include "catalog/replaced.h"
#include "catalog/rollback.h"
#include "catalog/state.h"
#include "catalog/tidy.h"
#include "model/names.h"
#include "storage/visibility.h"

enum { POLL_MS = 1000, TIDY_PERIODS_PER_GRACE = 8 };

/* While the store's fingerprint stays the same, only so many datasets are read at each poll, in turn. */
enum { DATASETS_PER_POLL = 8 };

#define STARTUP_READ_S 5.0
#define MIGRATION_RETRY_S 600.0

/* Never freed before the catalog, so that a pointer to one outlives the lock. */
typedef struct {
    char *name;
    pthread_mutex_t following; /* taken before the catalog's lock */
    pthread_mutex_t setting;   /* for the visibility; taken after `following` and before the catalog's lock */
    _Atomic WpVisibility visibility;
    WpVersion *current;
    WpReplaced replaced;
    GError *problem;
    _Atomic int64_t changed_us; /* when the version of `current` last changed, on the monotonic clock */
    int64_t migrate_at_us;      /* after a failed migration, when the next is tried */
    int64_t tidy_at_us, settled_at_us;
    json_t *damage; /* from wp_dataset_damage; NULL until the sizes were compared */
} Dataset;

struct WpCatalog {
    const WpStorage *storage;
    unsigned threads;
    WpDeadline deadline;
    pthread_t follower;
    pthread_rwlock_t lock; /* queries only read, so they do not wait for each other */
    GTree *datasets;
    GError *problem; /* with listing the store */
};

static void dataset_free(void *data)
{
    Dataset *dataset = data;
    g_clear_pointer(&dataset->current, wp_version_unref);
    wp_replaced_forget(&dataset->replaced, INT64_MAX);
    wp_vector_clear(&dataset->replaced);
    g_clear_error(&dataset->problem);
    json_decref(dataset->damage);
    g_free(dataset->name);
    g_free(dataset);
}

static Dataset *find_or_add_dataset(WpCatalog *catalog, const char *name)
{
    WP_WRITE_LOCKED(&catalog->lock);
    Dataset *dataset = g_tree_lookup(catalog->datasets, name);
    if (dataset) return dataset;
    dataset = g_new(Dataset, 1);
    *dataset = (Dataset){.name = g_strdup(name),
                         .following = PTHREAD_MUTEX_INITIALIZER,
                         .setting = PTHREAD_MUTEX_INITIALIZER,
                         .visibility = WP_VISIBILITY_PRIVATE,
                         .changed_us = wp_now_us()};
    g_tree_insert(catalog->datasets, dataset->name, dataset);
    return dataset;
}

#define FOR_EACH_DATASET(catalog, node)                                                                                \
    for (GTreeNode * (node) = g_tree_node_first((catalog)->datasets); (node); (node) = g_tree_node_next(node))

/* Logs a problem when it is new. */
static void set_problem(WpCatalog *catalog, GError **problem, const GError *error)
{
    if (wp_error_is(error, WP_ERROR_CANCELLED)) return;
    WP_WRITE_LOCKED(&catalog->lock);
    if (error && (!*problem || !g_str_equal((*problem)->message, error->message))) g_warning("%s", error->message);
    g_clear_error(problem);
    *problem = error ? g_error_copy(error) : NULL;
}

static bool is_public(const Dataset *dataset)
{
    return wp_is_public(dataset->visibility, dataset->current ? dataset->current->manifest : NULL);
}

/* Without `may_show`, the dataset can only become more private. A setting that came with a new version must not make
 * the old version public. */
static bool read_visibility(WpCatalog *catalog, Dataset *dataset, bool may_show, const WpDeadline *deadline,
                            GError **error)
{
    g_autofree char *path = wp_dataset_visibility_path(dataset->name);
    WpVisibility visibility;
    WP_LOCKED(&dataset->setting);
    if (!wp_visibility_read(catalog->storage->store, path, &visibility, deadline, error)) return false;
    if (may_show || visibility == WP_VISIBILITY_PRIVATE ||
        (visibility == WP_VISIBILITY_UNSET && dataset->visibility == WP_VISIBILITY_PUBLIC))
        dataset->visibility = visibility;
    return true;
}

static bool is_switch(const WpVersion *from, const WpVersion *to)
{
    return from && to && !g_str_equal(from->manifest->version, to->manifest->version);
}

static void set_current(WpCatalog *catalog, Dataset *dataset, WpVersion *version)
{
    const int64_t now_us = wp_now_us(), grace_us = catalog->storage->grace_us;
    g_autoptr(WpVersion) old = NULL; /* it is freed after the lock is released */
    WP_WRITE_LOCKED(&catalog->lock);
    if (dataset->current != version) {
        old = dataset->current;
        if (old) {
            wp_replaced_add(&dataset->replaced, old, version, is_public(dataset), now_us + grace_us);
            dataset->settled_at_us = now_us + grace_us + grace_us / 2 + 2 * POLL_MS * 1000L;
        }
        if (!old || !version || is_switch(old, version)) dataset->changed_us = now_us;
        dataset->current = version ? wp_version_ref(version) : NULL;
    }
    wp_replaced_forget(&dataset->replaced, version ? now_us : INT64_MAX);
}

/* Returns whether CURRENT may have moved, so that the caller must read it again. A version that cannot be migrated is
 * served all the same, since its local index is in today's format. */
static bool migrate_if_due(WpCatalog *catalog, Dataset *dataset, const WpManifest *manifest, const WpDeadline *deadline)
{
    if (!wp_migration_is_due(manifest) || wp_now_us() < dataset->migrate_at_us) return false;
    g_autoptr(GError) error = NULL;
    if (wp_migrate(catalog->storage, manifest, catalog->threads, deadline, &error)) return true;
    if (wp_error_is(error, WP_ERROR_BUSY) || wp_error_is(error, WP_ERROR_CANCELLED)) return false;
    g_warning("cannot migrate version %s of %s for now, so it is served from a local copy: %s", manifest->version,
              manifest->dataset, error->message);
    dataset->migrate_at_us = wp_seconds_from_now(MIGRATION_RETRY_S);
    return true;
}

static bool follow_current(WpCatalog *catalog, Dataset *dataset, bool complete_index, const WpDeadline *deadline,
                           GError **error)
{
    const WpStateSource source = {
        .storage = catalog->storage, .dataset = dataset->name, .known = dataset->current, .threads = catalog->threads};
    g_autoptr(WpVersion) version = NULL;
    g_autoptr(GError) cause = NULL;
    const bool is_read = wp_state_read(&source, &version, deadline, &cause);
    if (is_read && !version) {
        set_current(catalog, dataset, NULL);
        return true;
    }
    /* A dataset that cannot be read can still be hidden. */
    const bool may_show = !dataset->current || (version && !is_switch(dataset->current, version));
    if (!read_visibility(catalog, dataset, may_show, deadline, cause ? NULL : &cause) || !is_read)
        return wp_fail_with(error, &cause);
    /* With no older version to serve meanwhile, a slow answer is better than none. */
    if (!dataset->current) set_current(catalog, dataset, version);
    if (complete_index && migrate_if_due(catalog, dataset, version->manifest, deadline))
        return follow_current(catalog, dataset, true, deadline, error);
    if (complete_index && (!wp_version_complete_index(version, catalog->threads, deadline, error) ||
                           !wp_state_prepare_search(version, deadline, error)))
        return false;
    set_current(catalog, dataset, version);
    return may_show || read_visibility(catalog, dataset, true, deadline, error);
}

static bool follow(WpCatalog *catalog, Dataset *dataset, bool complete_index, const WpDeadline *deadline,
                   GError **error)
{
    WP_LOCKED(&dataset->following);
    g_autoptr(GError) cause = NULL;
    const bool followed = follow_current(catalog, dataset, complete_index, deadline, &cause);
    set_problem(catalog, &dataset->problem, cause);
    return followed || wp_fail_with(error, &cause);
}

bool wp_catalog_refresh(WpCatalog *catalog, const char *dataset, const WpDeadline *deadline, GError **error)
{
    return follow(catalog, find_or_add_dataset(catalog, dataset), true, deadline, error);
}

/* The datasets in the store, and those that may have left something behind here. */
static GPtrArray *list_datasets(WpCatalog *catalog, const WpDeadline *deadline)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) stored = catalog->storage->store->list(catalog->storage->store, "", deadline, &error);
    g_auto(GStrv) indexed = wp_folder_list(catalog->storage->index_root, NULL);
    set_problem(catalog, &catalog->problem, error);
    GPtrArray *datasets = g_ptr_array_new();
    if (!stored) return datasets;
    for (int list = 0; list < 2; list++)
        for (char **name = list ? indexed : stored; name && *name; name++)
            if (wp_name_is_valid(*name)) find_or_add_dataset(catalog, *name);
    WP_WRITE_LOCKED(&catalog->lock);
    FOR_EACH_DATASET (catalog, node) {
        Dataset *dataset = g_tree_node_value(node);
        if (dataset->current || dataset->problem || json_array_size(dataset->damage) ||
            g_strv_contains((const char *const *)stored, dataset->name) ||
            (indexed && g_strv_contains((const char *const *)indexed, dataset->name)))
            g_ptr_array_add(datasets, dataset);
    }
    return datasets;
}

/* Only the thread that follows the store calls this, so it may read `damage` without the lock. */
static void check_part_sizes(WpCatalog *catalog, Dataset *dataset, const WpDeadline *deadline)
{
    json_t *damage = wp_dataset_damage(catalog->storage->store, dataset->name, deadline, NULL);
    if (!damage) return;
    for (size_t i = 0; i < json_array_size(damage) && !json_equal(damage, dataset->damage); i++)
        g_warning("%s", json_string_value(json_array_get(damage, i)));
    WP_WRITE_LOCKED(&catalog->lock);
    json_decref(dataset->damage);
    dataset->damage = damage;
}

/* Whether there is work to do for the dataset even though the store has not changed. */
static bool is_unsettled(WpCatalog *catalog, const Dataset *dataset, int64_t now_us)
{
    WP_WRITE_LOCKED(&catalog->lock);
    const WpVersion *current = dataset->current;
    /* A replaced version is removed after the grace period. */
    return now_us < dataset->settled_at_us || dataset->problem || !dataset->damage ||
           json_array_size(dataset->damage) ||
           (current && (wp_version_needs_indexing(current) || wp_migration_is_due(current->manifest)));
}

static void maintain(WpCatalog *catalog, Dataset *dataset, bool may_tidy)
{
    const bool tidy = may_tidy && wp_now_us() >= dataset->tidy_at_us;
    if (tidy) dataset->tidy_at_us = wp_now_us() + catalog->storage->grace_us / TIDY_PERIODS_PER_GRACE;
    g_autoptr(GError) error = NULL;
    if (follow(catalog, dataset, true, &catalog->deadline, NULL) && tidy &&
        !wp_tidy(catalog->storage, dataset->name, wp_now_us() - dataset->changed_us, &catalog->deadline, &error) &&
        !catalog->deadline.cancelled)
        g_warning("cannot remove old versions of %s: %s", dataset->name, error->message);
    if (!dataset->damage || json_array_size(dataset->damage)) check_part_sizes(catalog, dataset, &catalog->deadline);
}

static void *follow_store(void *data)
{
    WpCatalog *catalog = data;
    WpStore *store = catalog->storage->store;
    g_autoptr(GPtrArray) datasets = NULL;
    uint64_t last_fingerprint = 0;
    /* Nothing is tidied at the first poll, since a resumed job first claims the parts that it had stored. */
    for (unsigned poll = 0, turn = 0; !poll || wp_pause(&catalog->deadline, POLL_MS); poll++) {
        uint64_t fingerprint = 0;
        const bool has_changed = !store->fingerprint(store, &fingerprint, &catalog->deadline, NULL) || !poll ||
                                 fingerprint != last_fingerprint || catalog->problem;
        last_fingerprint = fingerprint;
        if (has_changed || turn >= datasets->len) {
            g_clear_pointer(&datasets, g_ptr_array_unref);
            datasets = list_datasets(catalog, &catalog->deadline);
        }
        if (turn >= datasets->len) turn = 0;
        const int64_t now_us = wp_now_us();
        for (unsigned i = 0; i < datasets->len; i++)
            if (has_changed || (i >= turn && i < turn + DATASETS_PER_POLL) ||
                is_unsettled(catalog, datasets->pdata[i], now_us))
                maintain(catalog, datasets->pdata[i], poll > 0);
        turn += DATASETS_PER_POLL;
    }
    return NULL;
}

static int compare_names(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return strcmp(a, b);
}

WpCatalog *wp_catalog_new(const WpStorage *storage, unsigned threads)
{
    WpCatalog *catalog = g_new(WpCatalog, 1);
    *catalog = (WpCatalog){.storage = storage,
                           .threads = threads,
                           .lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP,
                           .datasets = g_tree_new_full(compare_names, NULL, NULL, dataset_free)};
    const WpDeadline startup = {.at_us = wp_seconds_from_now(STARTUP_READ_S)};
    g_autoptr(GPtrArray) datasets = list_datasets(catalog, &startup);
    for (unsigned i = 0; i < datasets->len; i++)
        follow(catalog, datasets->pdata[i], false, &startup, NULL);
    for (unsigned i = 0; i < datasets->len && wp_deadline_check(&startup, NULL); i++)
        check_part_sizes(catalog, datasets->pdata[i], &startup);
    catalog->follower = wp_thread_start(follow_store, catalog);
    return catalog;
}

void wp_catalog_free(WpCatalog *catalog)
{
    wp_stop_pausing(&catalog->deadline);
    pthread_join(catalog->follower, NULL);
    g_tree_unref(catalog->datasets);
    g_clear_error(&catalog->problem);
    g_free(catalog);
}

static bool exists(const Dataset *dataset, const WpReadRights *rights)
{
    return dataset && (dataset->current || dataset->problem) &&
           (rights->reads_all || wp_rights_allow(rights, dataset->name, is_public(dataset)));
}

/* The cause may name servers and folders. */
static const char *store_problem(const WpCatalog *catalog, const WpReadRights *rights)
{
    return rights->reads_all ? catalog->problem->message : "the store cannot be read: ask with the token to see why";
}

static void fail_to_choose(WpCatalog *catalog, const WpReadRights *rights, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    FOR_EACH_DATASET (catalog, node)
        if (exists(g_tree_node_value(node), rights) && names->len < 500)
            g_string_append_printf(names, names->len ? ", %s" : "%s", (const char *)g_tree_node_key(node));
    if (!names->len && catalog->problem)
        wp_error_set(error, catalog->problem->code, "%s", store_problem(catalog, rights));
    else if (name)
        wp_error_set(error, WP_ERROR_NOT_FOUND, "there is no dataset named \"%.60s\"; %s%s", name,
                     names->len ? "choose from " : "send a file to POST /jobs first", names->str);
    else if (names->len)
        wp_error_set(error, WP_ERROR_INVALID, "dataset: there are several, so name one of %s", names->str);
    else
        wp_error_set(error, WP_ERROR_NOT_FOUND, "there is no dataset yet: send a file to POST /jobs first");
}

static const Dataset *find_only(WpCatalog *catalog, const WpReadRights *rights)
{
    const Dataset *only = NULL;
    FOR_EACH_DATASET (catalog, node) {
        if (!exists(g_tree_node_value(node), rights)) continue;
        if (only) return NULL;
        only = g_tree_node_value(node);
    }
    return only;
}

static WpVersion *find_version(const Dataset *dataset, const WpReadRights *rights, const char *text, WpLabel *label)
{
    if (!exists(dataset, rights) || (text && !wp_label_parse(text, label))) return NULL;
    if (!text || (dataset->current && g_str_equal(dataset->current->manifest->label, text))) return dataset->current;
    return wp_replaced_find(&dataset->replaced, label, !wp_rights_allow(rights, dataset->name, false));
}

/* Gives the state with the label `id`, or an earlier one from which wp_state_at can make it. */
static WpVersion *pin_near(WpCatalog *catalog, const WpReadRights *rights, const char *name, const char *id,
                           WpLabel *label, GError **error)
{
    WP_READ_LOCKED(&catalog->lock);
    const Dataset *dataset = name ? g_tree_lookup(catalog->datasets, name) : find_only(catalog, rights);
    WpVersion *version = find_version(dataset, rights, id, label);
    if (version) return wp_version_ref(version);
    if (id && (name || dataset))
        wp_error_set(error, WP_ERROR_GONE, "next: version %.40s was replaced or deleted; begin again at the first page",
                     id);
    else if (exists(dataset, rights))
        wp_error_set(error, dataset->problem->code == WP_ERROR_CONFLICT ? WP_ERROR_DAMAGED : dataset->problem->code,
                     "%s", dataset->problem->message);
    else
        fail_to_choose(catalog, rights, name, error);
    return NULL;
}

WpVersion *wp_catalog_pin(WpCatalog *catalog, const WpReadRights *rights, const char *name, GError **error)
{
    return pin_near(catalog, rights, name, NULL, NULL, error);
}

WpVersion *wp_catalog_pin_label(WpCatalog *catalog, const WpReadRights *rights, const char *name, const char *text,
                                const WpDeadline *deadline, GError **error)
{
    if (!text) return wp_catalog_pin(catalog, rights, name, error);
    WpLabel label = {0};
    g_autoptr(WpVersion) near = pin_near(catalog, rights, name, text, &label, error);
    return near ? wp_state_at(near, label.change, deadline, error) : NULL;
}

WpVersion *wp_catalog_pin_fresh(WpCatalog *catalog, const char *name, const WpDeadline *deadline, GError **error)
{
    return wp_catalog_refresh(catalog, name, deadline, error) ? wp_catalog_pin(catalog, WP_READS_ALL, name, error)
                                                              : NULL;
}

GPtrArray *wp_catalog_pin_all(WpCatalog *catalog, const WpReadRights *rights)
{
    GPtrArray *versions = g_ptr_array_new_with_free_func((GDestroyNotify)wp_version_unref);
    WP_READ_LOCKED(&catalog->lock);
    FOR_EACH_DATASET (catalog, node) {
        const Dataset *dataset = g_tree_node_value(node);
        if (dataset->current && exists(dataset, rights)) g_ptr_array_add(versions, wp_version_ref(dataset->current));
    }
    return versions;
}

WpVisibility wp_catalog_visibility(WpCatalog *catalog, const char *name)
{
    WP_READ_LOCKED(&catalog->lock);
    const Dataset *dataset = g_tree_lookup(catalog->datasets, name);
    return dataset ? dataset->visibility : WP_VISIBILITY_PRIVATE;
}

bool wp_catalog_set_visibility(WpCatalog *catalog, const char *name, WpVisibility visibility,
                               const WpDeadline *deadline, GError **error)
{
    Dataset *dataset = find_or_add_dataset(catalog, name);
    g_autofree char *path = wp_dataset_visibility_path(name);
    WP_LOCKED(&dataset->setting);
    if (!wp_visibility_write(catalog->storage->store, path, visibility, deadline, error)) return false;
    dataset->visibility = visibility;
    return true;
}

json_t *wp_catalog_problems(WpCatalog *catalog, const WpReadRights *rights)
{
    json_t *problems = json_array();
    WP_READ_LOCKED(&catalog->lock);
    if (catalog->problem) json_array_append_new(problems, json_string(store_problem(catalog, rights)));
    FOR_EACH_DATASET (catalog, node) {
        const Dataset *dataset = g_tree_node_value(node);
        if (!wp_rights_allow(rights, dataset->name, is_public(dataset))) continue;
        if (dataset->problem) json_array_append_new(problems, json_string(dataset->problem->message));
        for (size_t i = 0; i < json_array_size(dataset->damage); i++)
            json_array_append_new(problems, json_copy(json_array_get(dataset->damage, i)));
    }
    return problems;
}

bool wp_catalog_ready(WpCatalog *catalog, GError **error)
{
    WP_READ_LOCKED(&catalog->lock);
    if (catalog->problem) return wp_fail(error, WP_ERROR_BUSY, "%s", catalog->problem->message);
    FOR_EACH_DATASET (catalog, node) {
        const Dataset *dataset = g_tree_node_value(node);
        if (dataset->problem) return wp_fail(error, WP_ERROR_BUSY, "%s", dataset->problem->message);
        if (dataset->current && !dataset->current->base->index_complete)
            return wp_fail(error, WP_ERROR_BUSY, "the index of %s is being built", dataset->name);
    }
    return true;
}
