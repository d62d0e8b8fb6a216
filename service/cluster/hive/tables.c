/* Names are checked long before they get here. */
#include "cluster/hive/tables.h"
#include "base/threads.h"
#include "storage/versions.h"

enum { PARTITIONS_AT_ONCE = 500 };

#define COLUMNS "kind, id, lat, lon, name, search, tags, geometry, cell"

struct WpHiveTables {
    WpVersionHooks hooks;
    WpHive *hive;
    const char *database, *root;
    pthread_mutex_t mutex;
    GHashTable *whole_tables; /* the names of those that are known to have all their partitions */
};

static char *table_name(const WpManifest *manifest)
{
    return g_strdup_printf("%s__%s", manifest->dataset, manifest->version);
}

void wp_hive_tables_add_name(const WpHiveTables *self, const WpManifest *manifest, WpBytes *sql)
{
    wp_bytes_printf(sql, "`%s`.`%s__%s`", self->database, manifest->dataset, manifest->version);
}

void wp_hive_tables_forget(WpHiveTables *self)
{
    WP_LOCKED(&self->mutex);
    g_hash_table_remove_all(self->whole_tables);
}

/* Runs a statement and empties it. */
static bool run(const WpHiveTables *self, WpBytes *sql, const WpDeadline *deadline, GError **error)
{
    const bool done = wp_hive_run(self->hive, &(WpHiveStatement){.sql = wp_bytes_text(sql)}, deadline, error);
    sql->size = 0;
    return done;
}

/* The definition of the dataset's view, empty if there is none. Fails if something else has its name. */
static char *read_view(const WpHiveTables *self, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GPtrArray) lines =
        wp_hive_show(self->hive, 0, deadline, error, "SHOW CREATE TABLE `%s`.`%s`", self->database, dataset);
    if (!lines) return NULL;
    g_ptr_array_add(lines, NULL);
    g_autofree char *definition = g_strjoinv(" ", (char **)lines->pdata), *tables = g_strconcat(dataset, "__", NULL);
    if (!*definition || (g_str_has_prefix(definition, "CREATE VIEW") && strstr(definition, tables)))
        return g_steal_pointer(&definition);
    wp_error_set(error, WP_ERROR_CONFLICT,
                 "Hive has a %s.%s that Waypost did not make: drop it, or choose another dataset or --hive-database",
                 self->database, dataset);
    return NULL;
}

static bool create_table(const WpHiveTables *self, const WpManifest *manifest, const WpDeadline *deadline,
                         GError **error)
{
    g_autofree char *location = g_build_filename(self->root, manifest->dataset, manifest->version, "data", NULL);
    /* A clash must show before the commit. */
    g_autofree char *view = read_view(self, manifest->dataset, deadline, error);
    if (!view || !wp_hive_make_database(self->hive, self->database, deadline, error)) return false;
    g_auto(WpBytes) sql = {0};
    wp_bytes_add_text(&sql, "CREATE EXTERNAL TABLE IF NOT EXISTS ");
    wp_hive_tables_add_name(self, manifest, &sql);
    wp_bytes_add_text(&sql, " (kind STRING, id BIGINT, lat DOUBLE, lon DOUBLE, name STRING, search STRING,"
                            " tags MAP<STRING, STRING>, geometry BINARY) PARTITIONED BY (cell STRING) STORED AS PARQUET"
                            " LOCATION ");
    wp_hive_add_literal(&sql, wp_span_of_text(location));
    if (!run(self, &sql, deadline, error)) return false;
    for (size_t part = 0; part < manifest->part_count; part++) {
        if (!sql.size) {
            wp_bytes_add_text(&sql, "ALTER TABLE ");
            wp_hive_tables_add_name(self, manifest, &sql);
            wp_bytes_add_text(&sql, " ADD IF NOT EXISTS");
        }
        wp_bytes_printf(&sql, " PARTITION (cell = '%s')", manifest->parts[part].cell);
        if (((part + 1) % PARTITIONS_AT_ONCE == 0 || part + 1 == manifest->part_count) &&
            !run(self, &sql, deadline, error))
            return false;
    }
    return true;
}

static bool make_whole(const WpHiveTables *self, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    /* A table that lacks partitions, as a crash can leave it, would give short answers. */
    g_autofree char *name = table_name(manifest);
    g_autoptr(GPtrArray) partitions =
        wp_hive_show(self->hive, 0, deadline, error, "SHOW PARTITIONS `%s`.`%s`", self->database, name);
    return partitions && ((partitions->len && partitions->len == manifest->part_count) ||
                          create_table(self, manifest, deadline, error));
}

static bool is_known_whole(WpHiveTables *self, const char *table)
{
    WP_LOCKED(&self->mutex);
    return g_hash_table_contains(self->whole_tables, table);
}

bool wp_hive_tables_ensure(WpHiveTables *self, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = table_name(manifest);
    if (is_known_whole(self, name)) return true;
    /* Two who make one table at once can trip over each other. The second look finds it made. */
    g_autoptr(GError) cause = NULL;
    if (!make_whole(self, manifest, deadline, &cause)) {
        if (wp_error_is(cause, WP_ERROR_UNAVAILABLE) || !wp_deadline_check(deadline, NULL))
            return wp_fail_with(error, &cause);
        if (!make_whole(self, manifest, deadline, error)) return false;
    }
    WP_LOCKED(&self->mutex);
    g_hash_table_add(self->whole_tables, g_steal_pointer(&name));
    return true;
}

static bool move_view(WpHiveTables *self, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = table_name(manifest), *view = read_view(self, manifest->dataset, deadline, error);
    if (!view || strstr(view, name)) return view != NULL;
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "CREATE OR REPLACE VIEW `%s`.`%s` AS SELECT " COLUMNS " FROM ", self->database,
                    manifest->dataset);
    wp_hive_tables_add_name(self, manifest, &sql);
    if (wp_hive_tables_ensure(self, manifest, deadline, error) && run(self, &sql, deadline, error)) return true;
    wp_hive_tables_forget(self); /* the table may be gone too */
    return false;
}

static bool drop_tables(WpHiveTables *self, const char *dataset, GPtrArray *kept, const WpDeadline *deadline,
                        GError **error)
{
    g_autofree char *prefix = g_strconcat(dataset, "__", NULL);
    g_auto(WpBytes) sql = {0};
    const WpHiveDialect *dialect = wp_hive_dialect(self->hive, deadline, error);
    g_autoptr(GPtrArray) tables = dialect ? wp_hive_show(self->hive, dialect->table_name_column, deadline, error,
                                                         "SHOW TABLES IN `%s`", self->database)
                                          : NULL;
    if (!tables) return false;
    g_autofree char *view = kept->len ? NULL : read_view(self, dataset, deadline, NULL);
    for (unsigned i = 0; i < tables->len; i++) {
        const char *table = tables->pdata[i], *version = g_str_has_prefix(table, prefix) ? table + strlen(prefix) : "";
        if (view && g_str_equal(table, dataset))
            wp_bytes_printf(&sql, "DROP VIEW IF EXISTS `%s`.`%s`", self->database, table);
        else if (wp_id_is_generated(version) && !wp_ids_contain(kept, version))
            wp_bytes_printf(&sql, "DROP TABLE IF EXISTS `%s`.`%s`", self->database, table);
        else
            continue;
        if (!run(self, &sql, deadline, error)) return false;
        WP_LOCKED(&self->mutex);
        g_hash_table_remove(self->whole_tables, table);
    }
    return true;
}

#define DDL_LIMIT(parent) (&(WpDeadline){parent, .at_us = wp_seconds_from_now(WP_HIVE_DDL_S)})

static bool prepare(WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    return wp_hive_tables_ensure((WpHiveTables *)hooks, manifest, DDL_LIMIT(deadline), error);
}

static bool publish(WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    return move_view((WpHiveTables *)hooks, manifest, DDL_LIMIT(deadline), error);
}

static bool prune(WpVersionHooks *hooks, const char *dataset, GPtrArray *kept, const WpDeadline *deadline,
                  GError **error)
{
    return drop_tables((WpHiveTables *)hooks, dataset, kept, DDL_LIMIT(deadline), error);
}

WpHiveTables *wp_hive_tables_new(WpHive *hive, const char *database, const char *root)
{
    WpHiveTables *self = g_new(WpHiveTables, 1);
    *self = (WpHiveTables){.hooks = {.prepare = prepare, .publish = publish, .prune = prune},
                           .hive = hive,
                           .database = database,
                           .root = root,
                           .mutex = PTHREAD_MUTEX_INITIALIZER,
                           .whole_tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void wp_hive_tables_free(WpHiveTables *self)
{
    g_hash_table_unref(self->whole_tables);
    g_free(self);
}

WpVersionHooks *wp_hive_tables_hooks(WpHiveTables *self)
{
    return &self->hooks;
}
