#include "cluster/hive/engine/engine.h"
#include "cluster/hive/engine/private.h"
#include "storage/versions.h"

static const char *const select_settings[] = {
    /* A SELECT with no ORDER BY or aggregate runs inside HiveServer2, with no Tez job, however large its files. */
    "hive.fetch.task.conversion", "more", "hive.fetch.task.conversion.threshold", "-1",
    /* Otherwise the server would hold the whole result in memory first. */
    "hive.fetch.task.caching", "false",
    /* The cost-based optimizer has nothing to choose here, and takes longer than the scan. */
    "hive.cbo.enable", "false", NULL};

static bool check_file(const WpHiveEngine *self, const char *path, uint64_t size, bool *is_intact,
                       const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    WpFileInfo info;
    *is_intact = self->store->stat(self->store, path, &info, deadline, &cause) && (!size || info.size == size);
    return !cause || wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
}

static bool check_not_deleted(const WpHiveEngine *self, const WpManifest *manifest, const WpDeadline *deadline,
                              GError **error)
{
    g_autofree char *path = wp_manifest_path(manifest->dataset, manifest->version);
    bool is_intact;
    return check_file(self, path, 0, &is_intact, deadline, error) &&
           (is_intact ||
            wp_fail(error, WP_ERROR_GONE, "version %s of %s was deleted", manifest->version, manifest->dataset));
}

/* Hive reads a partition whose file is gone as an empty one. */
static bool check_parts(const WpHiveEngine *self, const WpHiveRange *range, const WpDeadline *deadline, GError **error)
{
    const WpLayerInfo *layer = range->layer;
    const WpManifest *manifest = layer->manifest;
    for (const WpPartInfo *part = layer->parts; part < layer->parts + layer->part_count; part++) {
        if (!wp_hive_range_touches(range, part)) continue;
        g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, part->cell);
        bool is_intact;
        if (!check_file(self, path, part->size, &is_intact, deadline, error)) return false;
        if (!is_intact)
            return check_not_deleted(self, manifest, deadline, error) &&
                   wp_fail(error, WP_ERROR_DAMAGED, "%s is missing from HDFS, or changed: import the file again", path);
    }
    return true;
}

bool wp_hive_select(WpHiveEngine *self, const WpHiveRange *range, WpHiveStatement statement, const WpDeadline *deadline,
                    GError **error)
{
    const WpManifest *manifest = range->layer->manifest;
    statement.settings = select_settings;
    for (bool first = true;; first = false) {
        g_autoptr(GError) cause = NULL;
        if (wp_hive_tables_ensure(self->tables, range->layer, deadline, &cause) &&
            wp_hive_run(self->hive, &statement, deadline, &cause))
            return check_parts(self, range, deadline, error);
        if (first && wp_error_is(cause, WP_ERROR_NOT_FOUND)) {
            /* Somebody dropped the table, or the metastore is new. */
            wp_hive_tables_forget(self->tables);
            if (!check_not_deleted(self, manifest, deadline, error)) return false;
            continue;
        }
        /* The statement is ours, so its faults are not the client's. */
        if (wp_error_is(cause, WP_ERROR_INVALID) || wp_error_is(cause, WP_ERROR_NOT_FOUND))
            cause->code = WP_ERROR_BACKEND;
        return wp_fail_with(error, &cause);
    }
}

WpEngine *wp_hive_engine_new(WpHive *hive, WpHiveTables *tables, const char *database, WpStore *store)
{
    WpHiveEngine *self = g_new(WpHiveEngine, 1);
    *self = (WpHiveEngine){.engine = {.name = "hive", .near = wp_hive_near, .count = wp_hive_count, .sql = wp_hive_sql},
                           .hive = hive,
                           .store = store,
                           .tables = tables,
                           .database = database};
    return &self->engine;
}
