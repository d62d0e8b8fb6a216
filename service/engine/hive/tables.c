/* Each version's external table, and each dataset's view. Names are checked long before they get here. */
#include "engine/hive/private.h"
#include "store/versions.h"

enum { PARTITIONS_AT_ONCE = 500 };

#define COLUMNS "kind, id, lat, lon, name, search, tags, geometry, cell"

static char *table_name(const WpManifest *manifest)
{
    return g_strdup_printf("%s__%s", manifest->dataset, manifest->version);
}

void wp_hive_add_table(const WpHiveEngine *self, const WpManifest *manifest, WpBytes *sql)
{
    wp_bytes_printf(sql, "`%s`.`%s__%s`", self->database, manifest->dataset, manifest->version);
}

void wp_hive_forget_tables(WpHiveEngine *self)
{
    WP_LOCKED(&self->mutex);
    g_hash_table_remove_all(self->whole_tables);
}

static bool take_lines(void *lines, const WpHiveRows *rows, GError **error G_GNUC_UNUSED)
{
    for (size_t row = 0; row < rows->count; row++) {
        const WpSpan text = wp_hive_value(rows, row, 0).bytes;
        g_ptr_array_add(lines, g_strndup(text.data, text.size));
    }
    return true;
}

/* Runs a statement and empties it. */
static bool run(const WpHiveEngine *self, WpBytes *sql, const WpWatch *watch, GError **error)
{
    const bool done = wp_hive_run(self->hive, &(WpHiveStatement){wp_bytes_text(sql)}, watch, error);
    sql->size = 0;
    return done;
}

/* The first column of a SHOW, which for something that does not exist has no rows. Empties the statement. */
static GPtrArray *show(const WpHiveEngine *self, WpBytes *sql, const WpWatch *watch, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) cause = NULL;
    const WpHiveStatement statement = {wp_bytes_text(sql), .take_rows = take_lines, .context = lines};
    sql->size = 0;
    if (wp_hive_run(self->hive, &statement, watch, &cause) || wp_error_is(cause, WP_ERROR_NOT_FOUND))
        return g_steal_pointer(&lines);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

/* The definition of the dataset's view, empty if there is none. Fails if something else has its name. */
static char *read_view(const WpHiveEngine *self, const char *dataset, const WpWatch *watch, GError **error)
{
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "SHOW CREATE TABLE `%s`.`%s`", self->database, dataset);
    g_autoptr(GPtrArray) lines = show(self, &sql, watch, error);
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

static bool create_table(const WpHiveEngine *self, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    g_autofree char *location = g_build_filename(self->root, manifest->dataset, manifest->version, "data", NULL);
    /* A clash must show before the commit. */
    g_autofree char *view = read_view(self, manifest->dataset, watch, error);
    if (!view) return false;
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "SHOW DATABASES LIKE '%s'", self->database);
    g_autoptr(GPtrArray) databases = show(self, &sql, watch, error);
    if (!databases) return false;
    /* Only if it is missing: a user may have a database without the right to make one. */
    if (!wp_ids_contain(databases, self->database))
        wp_bytes_printf(&sql, "CREATE DATABASE IF NOT EXISTS `%s`", self->database);
    if (sql.size && !run(self, &sql, watch, error)) return false;

    wp_bytes_add_text(&sql, "CREATE EXTERNAL TABLE IF NOT EXISTS ");
    wp_hive_add_table(self, manifest, &sql);
    wp_bytes_add_text(&sql, " (kind STRING, id BIGINT, lat DOUBLE, lon DOUBLE, name STRING, search STRING,"
                            " tags MAP<STRING, STRING>, geometry BINARY) PARTITIONED BY (cell STRING) STORED AS PARQUET"
                            " LOCATION ");
    wp_hive_add_literal(&sql, wp_span_of_text(location));
    if (!run(self, &sql, watch, error)) return false;
    for (size_t part = 0; part < manifest->part_count; part++) {
        if (!sql.size) {
            wp_bytes_add_text(&sql, "ALTER TABLE ");
            wp_hive_add_table(self, manifest, &sql);
            wp_bytes_add_text(&sql, " ADD IF NOT EXISTS");
        }
        wp_bytes_printf(&sql, " PARTITION (cell = '%s')", manifest->parts[part].cell);
        if (((part + 1) % PARTITIONS_AT_ONCE == 0 || part + 1 == manifest->part_count) &&
            !run(self, &sql, watch, error))
            return false;
    }
    return true;
}

static bool make_whole(const WpHiveEngine *self, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    /* A table that lacks partitions, as a crash can leave it, would give short answers. */
    g_auto(WpBytes) sql = {0};
    wp_bytes_add_text(&sql, "SHOW PARTITIONS ");
    wp_hive_add_table(self, manifest, &sql);
    g_autoptr(GPtrArray) partitions = show(self, &sql, watch, error);
    return partitions &&
           ((partitions->len && partitions->len == manifest->part_count) || create_table(self, manifest, watch, error));
}

static bool is_known_whole(WpHiveEngine *self, const char *table)
{
    WP_LOCKED(&self->mutex);
    return g_hash_table_contains(self->whole_tables, table);
}

bool wp_hive_prepare(WpEngine *engine, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    WpHiveEngine *self = (WpHiveEngine *)engine;
    g_autofree char *name = table_name(manifest);
    if (is_known_whole(self, name)) return true;
    /* Two who make one table at once can trip over each other. The second look finds it made. */
    g_autoptr(GError) cause = NULL;
    if (!make_whole(self, manifest, watch, &cause)) {
        if (wp_error_is(cause, WP_ERROR_UNAVAILABLE) || !wp_watch_check(watch, NULL))
            return wp_fail_with(error, &cause);
        if (!make_whole(self, manifest, watch, error)) return false;
    }
    WP_LOCKED(&self->mutex);
    g_hash_table_add(self->whole_tables, g_steal_pointer(&name));
    return true;
}

bool wp_hive_expose(WpEngine *engine, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    WpHiveEngine *self = (WpHiveEngine *)engine;
    g_autofree char *name = table_name(manifest), *view = read_view(self, manifest->dataset, watch, error);
    if (!view || strstr(view, name)) return view != NULL;
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "CREATE OR REPLACE VIEW `%s`.`%s` AS SELECT " COLUMNS " FROM ", self->database,
                    manifest->dataset);
    wp_hive_add_table(self, manifest, &sql);
    if (wp_hive_prepare(engine, manifest, watch, error) && run(self, &sql, watch, error)) return true;
    wp_hive_forget_tables(self); /* the table may be gone too */
    return false;
}

bool wp_hive_prune(WpEngine *engine, const char *dataset, GPtrArray *kept, const WpWatch *watch, GError **error)
{
    WpHiveEngine *self = (WpHiveEngine *)engine;
    g_autofree char *prefix = g_strconcat(dataset, "__", NULL);
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "SHOW TABLES IN `%s`", self->database);
    g_autoptr(GPtrArray) tables = show(self, &sql, watch, error);
    if (!tables) return false;
    g_autofree char *view = kept->len ? NULL : read_view(self, dataset, watch, NULL);
    for (unsigned i = 0; i < tables->len; i++) {
        const char *table = tables->pdata[i], *version = g_str_has_prefix(table, prefix) ? table + strlen(prefix) : "";
        if (view && g_str_equal(table, dataset))
            wp_bytes_printf(&sql, "DROP VIEW IF EXISTS `%s`.`%s`", self->database, table);
        else if (wp_id_is_generated(version) && !wp_ids_contain(kept, version))
            wp_bytes_printf(&sql, "DROP TABLE IF EXISTS `%s`.`%s`", self->database, table);
        else
            continue;
        if (!run(self, &sql, watch, error)) return false;
        WP_LOCKED(&self->mutex);
        g_hash_table_remove(self->whole_tables, table);
    }
    return true;
}
