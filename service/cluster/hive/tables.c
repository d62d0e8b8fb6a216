/* Names are checked long before they get here. */
#include "cluster/hive/tables.h"
#include "base/threads.h"
#include "storage/versions.h"

enum { PARTITIONS_AT_ONCE = 500 };

#define COLUMNS "kind, id, lat, lon, name, search, tags, geometry, cell"
/* The table of a version that awaits migration may lack these. */
#define FORMAT_2_COLUMNS ", category, `key`, shape, bbox"

struct WpHiveTables {
    WpVersionHooks hooks;
    WpHive *hive;
    const char *database, *root;
    pthread_mutex_t mutex;
    GHashTable *complete_tables; /* the names of those that are known to have all their partitions */
};

static char *table_name(const WpLayerInfo *layer)
{
    const WpManifest *manifest = layer->manifest;
    return g_strdup_printf("%s__%s%s", manifest->dataset, manifest->version, layer->name + strlen(manifest->dataset));
}

void wp_hive_tables_add_name(const WpHiveTables *self, const WpLayerInfo *layer, WpBytes *sql)
{
    g_autofree char *name = table_name(layer);
    wp_bytes_printf(sql, "`%s`.`%s`", self->database, name);
}

void wp_hive_tables_forget(WpHiveTables *self)
{
    WP_LOCKED(&self->mutex);
    g_hash_table_remove_all(self->complete_tables);
}

/* Runs a statement and empties it. */
static bool run(const WpHiveTables *self, WpBytes *sql, const WpDeadline *deadline, GError **error)
{
    const bool done = wp_hive_run(self->hive, &(WpHiveStatement){.sql = wp_bytes_text(sql)}, deadline, error);
    sql->size = 0;
    return done;
}

/* The definition of the view with this name, empty if there is none. Fails if something else has its name. */
static char *read_view(const WpHiveTables *self, const char *dataset, const char *name, const WpDeadline *deadline,
                       GError **error)
{
    g_autofree char *quoted = g_strdup_printf("`%s`.`%s`", self->database, name);
    g_autofree char *definition = wp_hive_show_create_table(self->hive, quoted, deadline, error);
    if (!definition) return NULL;
    g_autofree char *table_prefix = g_strconcat(dataset, "__", NULL);
    if (!*definition || (g_str_has_prefix(definition, "CREATE VIEW") && strstr(definition, table_prefix)))
        return g_steal_pointer(&definition);
    wp_error_set(error, WP_ERROR_CONFLICT,
                 "Hive has a %s.%s that Waypost did not make: drop it, or choose another dataset or --hive-database",
                 self->database, name);
    return NULL;
}

static bool create_table(const WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    const WpManifest *manifest = layer->manifest;
    g_autofree char *location =
        g_build_filename(self->root, manifest->dataset, manifest->version, wp_layer_folder(layer->layer), NULL);
    /* A clash must show before the commit. */
    g_autofree char *view = read_view(self, manifest->dataset, layer->name, deadline, error);
    if (!view || !wp_hive_make_database(self->hive, self->database, deadline, error)) return false;
    g_auto(WpBytes) sql = {0};
    wp_bytes_add_text(&sql, "CREATE EXTERNAL TABLE IF NOT EXISTS ");
    wp_hive_tables_add_name(self, layer, &sql);
    wp_bytes_add_text(&sql, " (kind STRING, id BIGINT, lat DOUBLE, lon DOUBLE, name STRING, search STRING,"
                            " tags MAP<STRING, STRING>, geometry BINARY, category STRING, `key` STRING, shape BINARY,"
                            " bbox STRUCT<xmin: DOUBLE, ymin: DOUBLE, xmax: DOUBLE, ymax: DOUBLE>)"
                            " PARTITIONED BY (cell STRING) STORED AS PARQUET LOCATION ");
    wp_hive_add_literal(&sql, wp_span_of_text(location));
    if (!run(self, &sql, deadline, error)) return false;
    for (size_t part = 0; part < layer->part_count; part++) {
        if (!sql.size) {
            wp_bytes_add_text(&sql, "ALTER TABLE ");
            wp_hive_tables_add_name(self, layer, &sql);
            wp_bytes_add_text(&sql, " ADD IF NOT EXISTS");
        }
        wp_bytes_printf(&sql, " PARTITION (cell = '%s')", layer->parts[part].cell);
        if (((part + 1) % PARTITIONS_AT_ONCE == 0 || part + 1 == layer->part_count) &&
            !run(self, &sql, deadline, error))
            return false;
    }
    return true;
}

static bool complete_table(const WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline,
                           GError **error)
{
    /* A table that lacks partitions, as a crash can leave it, would give short answers. */
    g_autofree char *name = table_name(layer);
    g_autoptr(GPtrArray) partitions =
        wp_hive_show(self->hive, 0, deadline, error, "SHOW PARTITIONS `%s`.`%s`", self->database, name);
    return partitions &&
           ((partitions->len && partitions->len == layer->part_count) || create_table(self, layer, deadline, error));
}

static bool is_known_complete(WpHiveTables *self, const char *table)
{
    WP_LOCKED(&self->mutex);
    return g_hash_table_contains(self->complete_tables, table);
}

bool wp_hive_tables_ensure(WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = table_name(layer);
    if (is_known_complete(self, name)) return true;
    /* Two who make one table at once can trip over each other. The second look finds it made. */
    g_autoptr(GError) cause = NULL;
    if (!complete_table(self, layer, deadline, &cause)) {
        if (wp_error_is(cause, WP_ERROR_UNAVAILABLE) || !wp_deadline_check(deadline, NULL))
            return wp_fail_with(error, &cause);
        if (!complete_table(self, layer, deadline, error)) return false;
    }
    WP_LOCKED(&self->mutex);
    g_hash_table_add(self->complete_tables, g_steal_pointer(&name));
    return true;
}

static bool move_view(WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    g_autofree char *name = table_name(layer),
                    *view = read_view(self, layer->manifest->dataset, layer->name, deadline, error);
    if (!view || strstr(view, name)) return view != NULL;
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "CREATE OR REPLACE VIEW `%s`.`%s` AS SELECT " COLUMNS "%s FROM ", self->database, layer->name,
                    layer->manifest->format > 1 ? FORMAT_2_COLUMNS : "");
    wp_hive_tables_add_name(self, layer, &sql);
    if (wp_hive_tables_ensure(self, layer, deadline, error) && run(self, &sql, deadline, error)) return true;
    wp_hive_tables_forget(self); /* the table may be gone too */
    return false;
}

/* Drops a view, if Waypost made it. */
static bool drop_view(const WpHiveTables *self, const char *dataset, const char *name, const WpDeadline *deadline,
                      GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *view = read_view(self, dataset, name, deadline, &cause);
    if (!view) return wp_error_is(cause, WP_ERROR_CONFLICT) || wp_fail_with(error, &cause);
    return !*view ||
           wp_hive_execute(self->hive, deadline, error, "DROP VIEW IF EXISTS `%s`.`%s`", self->database, name);
}

/* The version in the name of one of the dataset's tables, an empty text for one of its views, and otherwise NULL. */
static char *version_in_name(const char *name, const char *dataset)
{
    g_auto(GStrv) words = g_strsplit(name, "__", 4);
    if (g_strcmp0(words[0], dataset) != 0) return NULL;
    const bool has_version = words[1] && wp_id_is_generated(words[1]);
    char *const *rest = words + 1 + has_version;
    const WpLayer layer = *rest ? wp_layer_named(*rest) : WP_LAYER_END;
    if (*rest && (rest[1] || layer == WP_LAYER_PLACES || layer == WP_LAYER_END)) return NULL;
    return g_strdup(has_version ? words[1] : "");
}

static bool drop_tables(WpHiveTables *self, const char *dataset, GPtrArray *kept, const WpDeadline *deadline,
                        GError **error)
{
    const WpHiveDialect *dialect = wp_hive_dialect(self->hive, deadline, error);
    g_autoptr(GPtrArray) tables = dialect ? wp_hive_show(self->hive, dialect->table_name_column, deadline, error,
                                                         "SHOW TABLES IN `%s`", self->database)
                                          : NULL;
    if (!tables) return false;
    for (unsigned i = 0; i < tables->len; i++) {
        const char *table = tables->pdata[i];
        g_autofree char *version = version_in_name(table, dataset);
        if (version && !*version && !kept->len && !drop_view(self, dataset, table, deadline, error)) return false;
        if (!version || !*version || wp_ids_contain(kept, version)) continue;
        if (!wp_hive_execute(self->hive, deadline, error, "DROP TABLE IF EXISTS `%s`.`%s`", self->database, table))
            return false;
        WP_LOCKED(&self->mutex);
        g_hash_table_remove(self->complete_tables, table);
    }
    return true;
}

char *wp_hive_read_first_kind(WpHive *hive, const char *table, const WpDeadline *deadline, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GPtrArray) kinds = wp_hive_show(hive, 0, deadline, &cause, "SELECT kind FROM %s LIMIT 1", table);
    if (kinds) return g_strdup(kinds->len ? kinds->pdata[0] : "");
    if (g_regex_match_simple("zstd|zstandard|codec|ParquetDecoding", cause->message, G_REGEX_CASELESS, 0))
        g_prefix_error(&cause, "Hive cannot decode the parts. Up to Hive 3.1 and Spark 3.1 it lacks zstd, so give "
                               "--parquet-codec snappy or gzip. ");
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
}

static bool check_readable(WpHiveTables *self, const WpLayerInfo *layer, const WpDeadline *deadline, GError **error)
{
    if (!layer->rows) return true;
    g_auto(WpBytes) table = {0};
    wp_hive_tables_add_name(self, layer, &table);
    g_autofree char *kind = wp_hive_read_first_kind(self->hive, wp_bytes_text(&table), deadline, error);
    if (kind && !*kind) {
        /* Somebody may have dropped a table that was known to be complete. */
        wp_hive_tables_forget(self);
        g_free(kind);
        kind = wp_hive_tables_ensure(self, layer, deadline, error)
                   ? wp_hive_read_first_kind(self->hive, wp_bytes_text(&table), deadline, error)
                   : NULL;
    }
    return kind && (*kind || wp_fail(error, WP_ERROR_BACKEND,
                                     "Hive finds no rows in %s: its fs.defaultFS must be the HDFS of --webhdfs",
                                     wp_bytes_text(&table)));
}

#define DDL_LIMIT(parent) (&(WpDeadline){parent, .at_us = wp_seconds_from_now(WP_HIVE_DDL_S)})

static bool prepare(WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    for (WpLayer layer = 0; layer < manifest->layer_count; layer++)
        if (!wp_hive_tables_ensure((WpHiveTables *)hooks, &manifest->layers[layer], DDL_LIMIT(deadline), error))
            return false;
    return check_readable((WpHiveTables *)hooks, manifest->layers, DDL_LIMIT(deadline), error);
}

static bool publish(WpVersionHooks *hooks, const WpManifest *manifest, const WpDeadline *deadline, GError **error)
{
    WpHiveTables *self = (WpHiveTables *)hooks;
    /* The view of a layer that this version lacks would go on showing an older one. */
    for (const WpLayerInfo *layer = manifest->layers; layer < manifest->layers + WP_LAYER_END; layer++) {
        const bool has_layer = layer->layer < manifest->layer_count;
        if (has_layer && !move_view(self, layer, DDL_LIMIT(deadline), error)) return false;
        if (!has_layer && !drop_view(self, manifest->dataset, layer->name, DDL_LIMIT(deadline), error)) return false;
    }
    return true;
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
                           .complete_tables = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return self;
}

void wp_hive_tables_free(WpHiveTables *self)
{
    g_hash_table_unref(self->complete_tables);
    g_free(self);
}

WpVersionHooks *wp_hive_tables_hooks(WpHiveTables *self)
{
    return &self->hooks;
}
