#include "cluster/hive/source.h"
#include "base/files.h"
#include "base/number.h"
#include "base/text.h"
#include <fcntl.h>
#include <math.h>

enum { PIECE_SIZE = 1 << 20 };

/* The state of copying one table. */
typedef struct {
    WpHive *hive;
    const WpDeadline *deadline;
    const char *path;
    char *table; /* quoted */
    GPtrArray *names, *types;
    bool is_past_columns, has_tags;
    WpBytes sql, csv;
    int file;
} Spool;

static void spool_clear(Spool *self)
{
    g_free(self->table);
    g_ptr_array_unref(self->names);
    g_ptr_array_unref(self->types);
    wp_bytes_clear(&self->sql);
    wp_bytes_clear(&self->csv);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spool, spool_clear)

/* After the columns, DESCRIBE lists those of the partitions a second time. */
static bool take_columns(void *context, const WpHiveRows *rows, GError **error G_GNUC_UNUSED)
{
    Spool *self = context;
    for (size_t row = 0; row < rows->count && !self->is_past_columns; row++) {
        const WpSpan name = wp_text_trim(wp_hive_value(rows, row, 0).bytes),
                     type = wp_text_trim(wp_hive_value(rows, row, 1).bytes);
        self->is_past_columns = !name.size || !type.size || wp_span_starts_with(name, "# ");
        if (self->is_past_columns) break;
        g_ptr_array_add(self->names, g_strndup(name.data, name.size));
        g_ptr_array_add(self->types, g_ascii_strdown(type.data, (gssize)type.size));
    }
    return true;
}

/* Empty if there is no such column. */
static const char *type_of(const Spool *self, const char *name)
{
    for (unsigned i = 0; i < self->names->len; i++)
        if (g_ascii_strcasecmp(self->names->pdata[i], name) == 0) return self->types->pdata[i];
    return "";
}

static char *quote_name(const char *name)
{
    GString *quoted = g_string_new(name);
    g_string_replace(quoted, "`", "``", 0);
    return g_string_free(g_string_append_c(g_string_prepend_c(quoted, '`'), '`'), FALSE);
}

static void add_cell(WpBytes *csv, WpSpan text, char ending)
{
    wp_bytes_add_byte(csv, '"');
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"') wp_bytes_add_byte(csv, '"');
        wp_bytes_add_byte(csv, text.data[i]);
    }
    wp_bytes_add_byte(csv, '"');
    wp_bytes_add_byte(csv, ending);
}

static bool has_own_columns(const Spool *self, const WpTableSource *source)
{
    return !source->lat && !source->lon && g_str_equal(type_of(self, "kind"), "string") &&
           g_str_equal(type_of(self, "id"), "bigint") && g_str_equal(type_of(self, "lat"), "double") &&
           g_str_equal(type_of(self, "lon"), "double") && g_str_equal(type_of(self, "tags"), "map<string,string>");
}

/* HiveServer2 gives a map, an array or a struct as JSON. */
static void select_column(Spool *self, unsigned column, bool is_last)
{
    const char *type = self->types->pdata[column];
    g_autofree char *name = quote_name(self->names->pdata[column]);
    add_cell(&self->csv, wp_span_of_text(self->names->pdata[column]), is_last ? '\n' : ',');
    wp_bytes_printf(&self->sql,
                    strchr(type, '<')              ? "%s"
                    : g_str_equal(type, "binary")  ? "hex(%s)"
                    : g_str_equal(type, "boolean") ? "lower(CAST(%s AS STRING))"
                                                   : "CAST(%s AS STRING)",
                    name);
    if (!is_last) wp_bytes_add_text(&self->sql, ", ");
}

/* An export's other columns only repeat its tags. In a table that somebody made from one, they are data. */
static bool select_own_columns(Spool *self, const WpHiveDialect *dialect, GError **error)
{
    g_autoptr(GPtrArray) properties =
        wp_hive_show(self->hive, 0, self->deadline, error, "SHOW TBLPROPERTIES %s", self->table);
    if (!properties) return false;
    const bool is_export = g_ptr_array_find_with_equal_func(properties, "waypost.version", g_str_equal, NULL),
               is_dataset = *type_of(self, "search") && *type_of(self, "cell");
    wp_bytes_add_text(&self->csv, "id,lat,lon,name,");
    wp_bytes_printf(&self->sql,
                    "concat(IF(kind = 'row', '', substr(kind, 1, 1)), CAST(id AS STRING)), CAST(lat AS STRING), "
                    "CAST(lon AS STRING), %s, ",
                    !is_export && *type_of(self, "name") ? "CAST(name AS STRING)" : "''");
    for (unsigned i = 0; i < self->names->len && !is_export; i++) {
        const char *name = self->names->pdata[i];
        if (!wp_words_contain("kind id lat lon name tags", name) &&
            !(is_dataset && wp_words_contain("search geometry cell category key shape bbox", name)))
            select_column(self, i, false);
    }
    wp_bytes_add_text(&self->csv, "tags\n");
    wp_bytes_add_text(&self->sql, dialect->tags_as_json);
    return true;
}

/* Finds the new mark, and appends the condition for the rows since the old one. */
static bool select_since(Spool *self, const WpTableSource *source, WpTableCopy *copy, GError **error)
{
    const char *type = type_of(self, source->since);
    const bool is_time = g_str_equal(type, "timestamp") || g_str_equal(type, "date");
    if (!is_time && !g_regex_match_simple("^(\\w*int|double|decimal.*)$", type, 0, 0))
        return wp_fail(error, WP_ERROR_INVALID, "since: %s has no column \"%.80s\" with a time or a number",
                       source->table, source->since);
    double overlap;
    if (!wp_table_overlap(source, is_time, &overlap, error)) return false;
    g_autofree char *column = quote_name(source->since);
    /* A row that is dated in the future must not hide those that come before that day. */
    g_autofree char *past = is_time ? g_strdup_printf("WHERE %s <= current_timestamp", column) : g_strdup("");
    g_autoptr(GPtrArray) mark = wp_hive_show(self->hive, 0, self->deadline, error,
                                             "SELECT CAST(max(%s) AS STRING) FROM %s %s", column, self->table, past);
    if (!mark) return false;
    if (mark->len && mark->pdata[0] && *(char *)mark->pdata[0]) copy->mark = g_strdup(mark->pdata[0]);
    if (!copy->old_mark) return true;
    wp_bytes_printf(&self->sql, " WHERE %s IS NULL OR %s >= CAST(", column, column);
    wp_hive_add_literal(&self->sql, wp_span_of_text(copy->old_mark));
    wp_bytes_printf(&self->sql,
                    is_time                         ? " AS TIMESTAMP) - INTERVAL '%.0f' SECOND"
                    : g_str_equal(type, "double")   ? " AS DOUBLE) - %.0f"
                    : g_str_has_suffix(type, "int") ? " AS BIGINT) - %.0f"
                                                    : " AS DECIMAL(38, 12)) - %.0f",
                    ceil(overlap));
    return true;
}

static bool flush(Spool *self, GError **error)
{
    const bool written = wp_file_write(self->file, wp_bytes_span(&self->csv), self->path, error);
    self->csv.size = 0;
    return written;
}

static bool take_rows(void *context, const WpHiveRows *rows, GError **error)
{
    Spool *self = context;
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t column = 0; column < rows->column_count; column++) {
            const WpSpan text = wp_hive_value(rows, row, column).bytes;
            const bool is_last = column + 1 == rows->column_count;
            add_cell(&self->csv, is_last && self->has_tags && !text.size ? wp_span_of_text("{}") : text,
                     is_last ? '\n' : ',');
        }
        if (self->csv.size >= PIECE_SIZE && !flush(self, error)) return false;
    }
    return true;
}

bool wp_hive_spool(WpHive *hive, const char *database, const WpTableSource *source, WpTableCopy *copy,
                   const WpDeadline *deadline, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(source->table, ".", 2);
    g_auto(WpFd) file = wp_file_open(copy->path, O_WRONLY | O_CREAT | O_TRUNC, error);
    g_auto(Spool)
        spool = {.hive = hive,
                 .deadline = deadline,
                 .path = copy->path,
                 .file = file,
                 .table = g_strdup_printf("`%s`.`%s`", parts[1] ? parts[0] : database, parts[parts[1] != NULL]),
                 .names = g_ptr_array_new_with_free_func(g_free),
                 .types = g_ptr_array_new_with_free_func(g_free)};
    const WpHiveDialect *dialect = file >= 0 ? wp_hive_dialect(hive, deadline, error) : NULL;
    g_autofree char *describe = g_strconcat("DESCRIBE ", spool.table, NULL);
    if (!dialect ||
        !wp_hive_run(hive, &(WpHiveStatement){.sql = describe, .take_rows = take_columns, .context = &spool}, deadline,
                     error))
        return false;
    wp_bytes_add_text(&spool.sql, "SELECT ");
    spool.has_tags = has_own_columns(&spool, source);
    if (spool.has_tags && !select_own_columns(&spool, dialect, error)) return false;
    if (spool.has_tags) copy->key = g_strdup("id");
    for (unsigned i = 0; i < spool.names->len && !spool.has_tags; i++)
        select_column(&spool, i, i + 1 == spool.names->len);
    wp_bytes_printf(&spool.sql, " FROM %s", spool.table);
    return (!source->since || select_since(&spool, source, copy, error)) &&
           wp_hive_run(hive,
                       &(WpHiveStatement){.sql = wp_bytes_text(&spool.sql), .take_rows = take_rows, .context = &spool},
                       deadline, error) &&
           flush(&spool, error);
}
