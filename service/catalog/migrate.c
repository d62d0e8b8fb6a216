/* Format 1 had one layer, and none of the columns from `category` on. Categories follow from the tags. Shapes were not
 * stored, so the manifest keeps its `rule`, which makes `serve FILE` import again. */
#include "catalog/migrate.h"
#include "base/threads.h"
#include "catalog/tidy.h"
#include "codec/parquet/parquet.h"
#include "storage/publish.h"
#include "storage/versions.h"

/* The state of rewriting one version. */
typedef struct {
    WpNewVersion target;
    const WpManifest *old;
    WpPartInfo *parts;
    const WpDeadline *deadline;
} Migration;

char *wp_migration_target(const char *version)
{
    /* Every release derives the same id, so that one can finish what another began. */
    return wp_id_derive(version, 2);
}

static bool rewrite_part(void *context, size_t part, unsigned thread G_GNUC_UNUSED, GError **error)
{
    const Migration *migration = context;
    const WpPartInfo *info = &migration->old->parts[part];
    g_autoptr(GBytes) stored =
        wp_part_read(migration->target.storage->store, migration->old, part, migration->deadline, error);
    g_autoptr(WpBatchBuilder) builder = wp_batch_builder_new();
    if (!stored || !wp_parquet_read(wp_span_of_gbytes(stored), builder, error)) return false;
    const WpBatch *batch = wp_batch_builder_view(builder);
    if (batch->rows != info->rows)
        return wp_fail(error, WP_ERROR_DAMAGED, "part %s has %u rows, and the manifest says %u", info->cell,
                       batch->rows, info->rows);
    g_autoptr(GBytes) parquet = wp_parquet_write(batch, migration->target.storage->codec);
    migration->parts[part] = wp_part_describe(WP_LAYER_PLACES, part, batch, parquet);
    return wp_new_version_put(&migration->target, migration->parts[part].cell, parquet, migration->deadline, error);
}

static GBytes *make_manifest(const Migration *migration)
{
    g_autoptr(json_t) members = json_deep_copy(migration->old->json);
    json_object_update_new(members, json_pack("{s:s, s:s}", "version", migration->target.version, "migrated_from",
                                              migration->old->version));
    /* It listed options for tables even beside an extract, which they have no bearing on. */
    if (!wp_manifest_is_table(migration->old)) json_object_set_new(members, "options", json_object());
    return wp_manifest_write(members, migration->parts, migration->old->part_count, 1);
}

/* The record is written before CURRENT. If that does not follow, the next reader of the record keeps both versions. */
static bool commit(const Migration *migration, GError **error)
{
    const WpNewVersion *target = &migration->target;
    WpStore *store = target->storage->store;
    const WpDeadline *deadline = migration->deadline;
    g_autoptr(GBytes) text = make_manifest(migration);
    g_autoptr(WpManifest) manifest = wp_manifest_parse(wp_span_of_gbytes(text), error);
    g_autofree char *path = wp_manifest_path(target->dataset, target->version);
    WP_AUTO_VECTOR WpU32Vector missing = {0};
    g_auto(WpHistory) history = {0};
    if (!manifest || !wp_new_version_find_missing(target, manifest, &missing, deadline, error)) return false;
    if (missing.count) return wp_fail(error, WP_ERROR_BACKEND, "a new part was removed before it was published");
    if (!wp_new_version_prepare(target, manifest, deadline, error) ||
        !store->put(store, path, wp_span_of_gbytes(text), deadline, error) ||
        !wp_history_read(store, target->dataset, &history, deadline, error))
        return false;
    if (!g_str_equal(history.current, migration->old->version)) return true;
    wp_history_substitute(&history, target->version, wp_uptime_now());
    if (!wp_history_write(store, target->lease, target->dataset, &history, deadline, error) ||
        !wp_current_write(store, target->lease, target->dataset, target->version, deadline, error))
        return false;
    g_message("migrated version %s of %s to format %d, as version %s", migration->old->version, target->dataset,
              WP_FORMAT_VERSION, target->version);
    return wp_storage_announce(target->storage, manifest, deadline, error);
}

bool wp_migrate(const WpStorage *storage, const WpManifest *old, unsigned threads, const WpDeadline *deadline,
                GError **error)
{
    /* Nobody waits for it, so it does not wait for a server that is away. */
    WpStorage impatient = *storage;
    impatient.retry_s = 0;
    WpStore *store = storage->store;
    g_autofree char *holder = wp_id_new(), *version = wp_migration_target(old->version);
    g_autoptr(WpLease) lease = store->lease(store, old->dataset, holder, deadline, error);
    g_autofree char *current = lease ? wp_current_read(store, old->dataset, deadline, error) : NULL;
    if (g_strcmp0(current, old->version) != 0) return current != NULL;
    g_autofree WpPartInfo *parts = g_new0(WpPartInfo, old->part_count + 1);
    Migration migration = {
        .target = {.storage = &impatient, .lease = lease, .dataset = old->dataset, .version = version},
        .old = old,
        .parts = parts,
        .deadline = deadline};
    return wp_tidy_before_job(storage, lease, old->dataset, version, deadline, error) &&
           wp_parallel_for(old->part_count, threads, rewrite_part, &migration, deadline, error) &&
           commit(&migration, error);
}
