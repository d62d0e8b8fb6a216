/* To Hive, which writes its own formats. The table is made under another name, read back, and then renamed. */
#include "export/hive_staging.h"

#define DRAFT "__draft"

/* The quoted names of an export's tables. The temporary ones have two underscores in a row, which no user's table can
 * have. */
typedef struct {
    char *table, *rows, *draft, *old;
} Names;

static char *name_of(const WpExport *export, const char *role)
{
    return g_strdup_printf("`%s`.`%s%s%s`", export->targets->hive_database, export->plan->table, role,
                           *role ? export->job : "");
}

/* Hive goes on with the INSERT of a killed service, so each attempt has a draft of its own. */
static Names names_of(const WpExport *export)
{
    g_autofree char *attempt = g_strdup_printf(DRAFT "%08x_", g_random_int());
    return (Names){.table = name_of(export, ""),
                   .rows = name_of(export, "__rows"),
                   .draft = name_of(export, attempt),
                   .old = name_of(export, "__old")};
}

static void names_clear(Names *names)
{
    g_free(names->table);
    g_free(names->rows);
    g_free(names->draft);
    g_free(names->old);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Names, names_clear)

static bool drop_table(WpHive *hive, const char *table, const WpDeadline *deadline, GError **error)
{
    return wp_hive_execute(hive, deadline, error, "DROP TABLE IF EXISTS %s", table);
}

static bool rename_table(WpHive *hive, const char *from, const char *to, const WpDeadline *deadline, GError **error)
{
    return wp_hive_execute(hive, deadline, error, "ALTER TABLE %s RENAME TO %s", from, to);
}

static bool check_name(const WpExport *export, const Names *names, bool *exists, GError **error)
{
    g_autofree char *definition =
        wp_hive_show_create_table(export->targets->hive, names->table, export->deadline, error);
    if (!definition) return false;
    *exists = *definition;
    if (g_str_has_prefix(definition, "CREATE VIEW"))
        return wp_fail(error, WP_ERROR_CONFLICT,
                       "%s is a view in Hive, as a dataset's own table is, and is never replaced: choose another name",
                       export->plan->table);
    return !*exists || export->plan->replace || wp_export_refuse_existing(export, "Hive", error);
}

typedef enum { ALL_COLUMNS, PLAIN_COLUMNS, PARTITION_COLUMN } ColumnSet;

static void add_column(GString *list, const WpExportPlan *plan, ColumnSet set, const char *name, const char *type)
{
    if (set == ALL_COLUMNS || (set == PARTITION_COLUMN) == (g_strcmp0(name, plan->partition_by) == 0))
        g_string_append_printf(list, "%s`%s` %s", list->len ? ", " : "", name, type);
}

static char *list_columns(const WpExportPlan *plan, ColumnSet set, bool typed)
{
    static const char *const fixed[][2] = {{"kind", "STRING"}, {"id", "BIGINT"},   {"lat", "DOUBLE"},
                                           {"lon", "DOUBLE"},  {"name", "STRING"}, {"tags", "MAP<STRING, STRING>"}};
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        add_column(list, plan, set, fixed[i][0], typed ? fixed[i][1] : "");
    WP_FOR_EACH (column, &plan->columns)
        add_column(list, plan, set, column->name, typed ? column->type->in_hive : "");
    return g_string_free(list, FALSE);
}

static bool create_staging_table(const WpExport *export, const Names *names, GError **error)
{
    g_autofree char *columns = list_columns(export->plan, ALL_COLUMNS, true), *folder = wp_hive_staging_folder(export);
    g_autofree char *path = g_build_filename(export->targets->hdfs_root, folder, NULL);
    g_auto(WpBytes) location = {0};
    wp_hive_add_literal(&location, wp_span_of_text(path));
    return wp_hive_execute(export->targets->hive, &WP_UNCANCELLED(export), error,
                           "CREATE EXTERNAL TABLE IF NOT EXISTS %s (%s) %s STORED AS TEXTFILE LOCATION %s", names->rows,
                           columns, WP_HIVE_ESCAPED_TEXT, wp_bytes_text(&location));
}

/* External, since a managed table may have to be transactional; purged, so that dropping it frees its files. */
static bool create_draft(const WpExport *export, const Names *names, GError **error)
{
    const WpExportPlan *plan = export->plan;
    g_autofree char *columns = list_columns(plan, PLAIN_COLUMNS, true),
                    *partition = list_columns(plan, PARTITION_COLUMN, true);
    g_auto(WpBytes) sql = {0};
    wp_bytes_printf(&sql, "CREATE EXTERNAL TABLE IF NOT EXISTS %s (%s)", names->draft, columns);
    if (plan->partition_by) wp_bytes_printf(&sql, " PARTITIONED BY (%s)", partition);
    if (plan->buckets) wp_bytes_printf(&sql, " CLUSTERED BY (id) INTO %u BUCKETS", plan->buckets);
    wp_bytes_printf(&sql,
                    " %s TBLPROPERTIES ('external.table.purge' = 'true', 'waypost.job' = '%s', 'waypost.dataset' = "
                    "'%s', 'waypost.version' = '%s'",
                    plan->format->stored_as, export->job, export->version->manifest->dataset,
                    export->version->manifest->label);
    if (g_str_equal(plan->format->name, "orc")) wp_bytes_add_text(&sql, ", 'orc.proleptic.gregorian' = 'true'");
    if (plan->format->codec_property)
        wp_bytes_printf(&sql, ", '%s' = '%s'", plan->format->codec_property, plan->codec->in_hive);
    return wp_hive_execute(export->targets->hive, &WP_UNCANCELLED(export), error, "%s)", wp_bytes_text(&sql));
}

#define AVRO_CALENDAR "hive.avro.proleptic.gregorian"

/* Whether the table would be wrong without the setting. */
static bool needs_setting(const WpExport *export, const Names *names, const char *key, bool *needed, GError **error)
{
    const WpExportPlan *plan = export->plan;
    *needed = !g_str_equal(key, AVRO_CALENDAR);
    WP_FOR_EACH (column, &plan->columns) {
        if (*needed || !g_str_equal(column->type->in_hive, "DATE")) continue;
        g_autoptr(GPtrArray) early =
            wp_hive_show(export->targets->hive, 0, export->deadline, error,
                         "SELECT kind FROM %s WHERE `%s` < DATE '1582-10-15' LIMIT 1", names->rows, column->name);
        if (!early) return false;
        *needed = early->len;
    }
    return true;
}

#define SETTING_REFUSED "statement specific settings"

/* Authorization lets a user change only the settings on a list, and those for Avro are not on it by default. Hive does
 * not say which one it refused, so each is tried alone. */
static bool drop_refused_settings(const WpExport *export, const Names *names, GPtrArray *settings, GError **error)
{
    for (unsigned at = settings->len; at;) {
        at -= 2;
        const char *const alone[] = {settings->pdata[at], settings->pdata[at + 1], NULL};
        g_autoptr(GError) cause = NULL;
        if (wp_hive_run(export->targets->hive, &(WpHiveStatement){.sql = "SELECT 1", .settings = alone},
                        export->deadline, &cause))
            continue;
        if (!strstr(cause->message, SETTING_REFUSED)) return wp_fail_with(error, &cause);
        bool needed;
        if (!needs_setting(export, names, alone[0], &needed, error)) return false;
        if (needed)
            return wp_fail(error, WP_ERROR_BACKEND,
                           "this export needs the setting %s, which Hive does not let this user change: ask for it in "
                           "hive.security.authorization.sqlstd.confwhitelist.append, or choose another format or codec",
                           alone[0]);
        g_ptr_array_remove_range(settings, at, 2);
    }
    return true;
}

static bool run_with_settings(const WpExport *export, const Names *names, const char *sql, GPtrArray *settings,
                              GError **error)
{
    const WpHiveStatement statement = {.sql = sql, .settings = (const char *const *)settings->pdata};
    g_autoptr(GError) cause = NULL;
    if (wp_hive_run(export->targets->hive, &statement, export->deadline, &cause)) return true;
    if (!strstr(cause->message, SETTING_REFUSED)) return wp_fail_with(error, &cause);
    return drop_refused_settings(export, names, settings, error) &&
           wp_hive_run(export->targets->hive, &statement, export->deadline, error);
}

static void add_setting(GPtrArray *settings, const char *key, const char *value)
{
    g_ptr_array_add(settings, (char *)key);
    g_ptr_array_add(settings, (char *)value);
}

static bool fill_draft(const WpExport *export, const Names *names, GError **error)
{
    const WpExportPlan *plan = export->plan;
    const bool compress = plan->format->codec_setting && plan->codec != plan->format->codecs,
               is_avro = g_str_equal(plan->format->name, "avro");
    g_autoptr(GPtrArray) settings = g_ptr_array_new_null_terminated(0, NULL, true);
    add_setting(settings, "hive.exec.dynamic.partition.mode", "nonstrict");
    add_setting(settings, "hive.exec.max.dynamic.partitions", "1000");
    add_setting(settings, "hive.exec.max.dynamic.partitions.pernode", "1000");
    /* Other readers take a date before 1582 as Gregorian too. ORC has this as a property of the table. */
    if (is_avro) add_setting(settings, AVRO_CALENDAR, "true");
    if (g_str_equal(plan->format->name, "parquet"))
        add_setting(settings, "hive.parquet.date.proleptic.gregorian", "true");
    /* The vectorized reader of text has its own code for escapes in maps. */
    add_setting(settings, "hive.vectorized.execution.enabled", "false");
    add_setting(settings, "hive.exec.compress.output", compress ? "true" : "false");
    add_setting(settings, "mapreduce.output.fileoutputformat.compress.type", "BLOCK");
    /* Avro's own default is deflate. */
    if (compress && !(is_avro && g_str_equal(plan->codec->name, "deflate")))
        add_setting(settings, plan->format->codec_setting, plan->codec->in_hive);
    g_autofree char *columns = list_columns(plan, PLAIN_COLUMNS, false);
    g_autofree char *sql =
        plan->partition_by
            ? g_strdup_printf("INSERT OVERWRITE TABLE %s PARTITION (`%s`) SELECT %s, `%s` FROM %s", names->draft,
                              plan->partition_by, columns, plan->partition_by, names->rows)
            : g_strdup_printf("INSERT OVERWRITE TABLE %s SELECT %s FROM %s", names->draft, columns, names->rows);
    return run_with_settings(export, names, sql, settings, error);
}

static bool take_sums(void *sums, const WpHiveRows *rows, GError **error G_GNUC_UNUSED)
{
    if (rows->count)
        *(WpHiveSums *)sums = (WpHiveSums){.rows = wp_hive_value(rows, 0, 0).integer,
                                           .checksum = wp_hive_value(rows, 0, 1).integer,
                                           .tags = wp_hive_value(rows, 0, 2).integer};
    return true;
}

/* A codec that a server lacks can give NULLs with no error. */
static bool read_back(const WpExport *export, const Names *names, const WpHiveSums *sent, GError **error)
{
    g_autofree char *sql = g_strconcat("SELECT " WP_HIVE_SUMS " FROM ", names->draft, NULL);
    WpHiveSums read = {0};
    if (!wp_hive_run(export->targets->hive, &(WpHiveStatement){.sql = sql, .take_rows = take_sums, .context = &read},
                     export->deadline, error))
        return false;
    return memcmp(&read, sent, sizeof read) == 0 ||
           wp_fail(error, WP_ERROR_BACKEND,
                   "this Hive does not read %s with the codec %s back as it was written (%" G_GINT64_FORMAT
                   " rows for %" G_GINT64_FORMAT "): choose another pair",
                   export->plan->format->name, export->plan->codec->name, read.rows, sent->rows);
}

static bool drop_drafts(const WpExport *export, const WpDeadline *deadline, GError **error)
{
    const WpExportTargets *targets = export->targets;
    g_autofree char *prefix = g_strconcat(export->plan->table, DRAFT, NULL);
    g_autoptr(GPtrArray) tables =
        wp_hive_show(targets->hive, 0, deadline, error, "SHOW TABLES IN `%s`", targets->hive_database);
    for (unsigned i = 0; tables && i < tables->len; i++) {
        const char *name = tables->pdata[i];
        if (g_str_has_prefix(name, prefix) && g_str_has_suffix(name, export->job) && !strchr(name, '`') &&
            !wp_hive_execute(targets->hive, deadline, error, "DROP TABLE IF EXISTS `%s`.`%s`", targets->hive_database,
                             name))
            return false;
    }
    return tables != NULL;
}

/* Also runs after a success, and after a crash between the two renames. */
static bool recover(const WpExport *export, const char *commit_token, bool *committed, const WpDeadline *deadline,
                    GError **error)
{
    WpHive *hive = export->targets->hive;
    g_auto(Names) names = names_of(export);
    if (commit_token) {
        g_autofree char *table = wp_hive_show_create_table(hive, names.table, deadline, error);
        g_autofree char *old = table ? wp_hive_show_create_table(hive, names.old, deadline, error) : NULL;
        if (!old) return false;
        *committed = strstr(table, export->job) != NULL;
        if (*old && *table && !drop_table(hive, names.old, deadline, error)) return false;
        if (*old && !*table && !rename_table(hive, names.old, names.table, deadline, error)) return false;
    }
    g_autofree char *folder = wp_hive_staging_folder(export);
    return export->targets->store->remove(export->targets->store, folder, deadline, error) &&
           drop_table(hive, names.rows, deadline, error) && (*committed || drop_drafts(export, deadline, error));
}

static bool publish(const WpExport *export, const Names *names, GError **error)
{
    WpHive *hive = export->targets->hive;
    const WpDeadline limit = WP_UNCANCELLED(export);
    bool exists, committed = false;
    return check_name(export, names, &exists, error) && export->keep_commit_token(export->context, "renaming", error) &&
           (!exists || rename_table(hive, names->table, names->old, &limit, error)) &&
           rename_table(hive, names->draft, names->table, &limit, error) &&
           recover(export, "renaming", &committed, &limit, error);
}

static bool write_table(const WpExport *export, GError **error)
{
    const WpExportTargets *targets = export->targets;
    const WpHiveDialect *dialect = wp_hive_dialect(targets->hive, export->deadline, error);
    if (!dialect) return false;
    if (!dialect->exports)
        return wp_fail(
            error, WP_ERROR_BACKEND,
            "an export needs HiveServer2, and --hive names %s: there, use CREATE TABLE AS on the dataset's view",
            dialect->name);
    g_auto(Names) names = names_of(export);
    WpHiveSums sums = {0};
    bool exists;
    return wp_hive_make_database(targets->hive, targets->hive_database, export->deadline, error) &&
           check_name(export, &names, &exists, error) && wp_hive_stage_rows(export, &sums, error) &&
           create_staging_table(export, &names, error) && create_draft(export, &names, error) &&
           (!sums.rows || (fill_draft(export, &names, error) && read_back(export, &names, &sums, error))) &&
           publish(export, &names, error);
}

const WpExporter wp_hive_exporter = {.write = write_table, .recover = recover};
