/* To PostgreSQL: one transaction around a COPY. */
#include "base/retry.h"
#include "codec/geojson.h"
#include "codec/geometry.h"
#include "export/rows.h"

enum { CHUNK_SIZE = 256 << 10, WGS84 = 4326, STATUS_POLL_MS = 100, LOCK_WAIT_MS = 500 };

#define STAGING "pg_temp.waypost__rows"

static const WpDelimitedFormat copy_text = {.separator = '\t',
                                            .escapes = {['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'}};

typedef struct {
    const WpExport *export;
    PGconn *connection;
    char *table;   /* quoted */
    char *postgis; /* its schema, if the rows go into one of its columns */
    bool has_geom; /* without PostGIS, that column has well-known text */
    WpBytes text;
} Writer;

static void writer_clear(Writer *writer)
{
    PQfinish(writer->connection);
    g_free(writer->table);
    g_free(writer->postgis);
    wp_bytes_clear(&writer->text);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

#define RUN(writer, error, ...) wp_postgres_do((writer)->connection, (writer)->export->deadline, error, __VA_ARGS__)

static void add_geometry(Writer *writer, const WpBatch *batch, uint32_t row, WpBytes *out)
{
    wp_bytes_add_byte(out, '\t');
    if (!writer->postgis) {
        wp_feature_add_wkt(out, batch, row);
        return;
    }
    const WpShape *shape = writer->export->query->with_shapes ? wp_batch_shape(batch, row) : NULL;
    writer->text.size = 0;
    if (shape)
        wp_wkb_add(&writer->text, shape, WGS84);
    else
        wp_wkb_add_point(&writer->text, batch->points[row], WGS84);
    char *at = wp_bytes_extend(out, 2 * writer->text.size);
    for (size_t i = 0; i < writer->text.size; i++) {
        const uint8_t byte = (uint8_t)writer->text.data[i];
        *at++ = "0123456789ABCDEF"[byte >> 4];
        *at++ = "0123456789ABCDEF"[byte & 15];
    }
}

static void add_row(void *context, const WpExportRow *row, WpBytes *chunk)
{
    Writer *writer = context;
    wp_delimited_add_start(&copy_text, row, chunk);
    writer->text.size = 0;
    wp_feature_add_tags(&writer->text, row->batch, row->row);
    wp_delimited_add_text(&copy_text, wp_bytes_span(&writer->text), chunk);
    wp_delimited_add_values(&copy_text, writer->export->plan, row, chunk);
    if (writer->has_geom) add_geometry(writer, row->batch, row->row, chunk);
    wp_bytes_add_byte(chunk, '\n');
}

static bool send_chunk(void *context, WpBytes *chunk, GError **error)
{
    const Writer *writer = context;
    return wp_postgres_copy_in(writer->connection, wp_bytes_span(chunk), writer->export->deadline, error);
}

/* The columns that are not of the key, each with a prefix. */
static char *list_columns(const Writer *writer, const char *prefix)
{
    GString *list = g_string_new(NULL);
    g_string_printf(list, "%slat, %slon, %sname, %stags", prefix, prefix, prefix, prefix);
    WP_FOR_EACH (column, &writer->export->plan->columns)
        g_string_append_printf(list, ", %s\"%s\"", prefix, column->name);
    if (writer->has_geom) g_string_append_printf(list, ", %sgeom", prefix);
    return g_string_free(list, FALSE);
}

static bool create(const Writer *writer, const char *table, GError **error)
{
    g_autoptr(GString) more = g_string_new(NULL);
    WP_FOR_EACH (column, &writer->export->plan->columns)
        g_string_append_printf(more, ", \"%s\" %s", column->name, column->type->in_postgresql);
    if (writer->postgis)
        g_string_append_printf(more, ", geom %s.geometry(%s, %d)", writer->postgis,
                               writer->export->query->with_shapes ? "Geometry" : "Point", WGS84);
    else if (writer->has_geom)
        g_string_append(more, ", geom text");
    return RUN(writer, error,
               "CREATE TABLE %s (kind text NOT NULL, id bigint NOT NULL, lat double precision, lon double precision, "
               "name text, tags jsonb%s)",
               table, more->str);
}

/* Rows of a new table are frozen, or its first reader would write every page again. */
static bool copy(Writer *writer, const char *table, bool is_new, GError **error)
{
    g_autofree char *columns = list_columns(writer, "");
    return RUN(writer, error, "COPY %s (kind, id, %s) FROM STDIN%s", table, columns, is_new ? " (FREEZE)" : "") &&
           wp_export_rows(writer->export,
                          &(WpRowSink){.add = add_row, .send = send_chunk, .context = writer, .chunk_size = CHUNK_SIZE},
                          error) &&
           wp_postgres_copy_in(writer->connection, (WpSpan){0}, writer->export->deadline, error);
}

/* An index is built faster after the rows are in, and with the number first. */
static bool write_new(Writer *writer, const char *table, GError **error)
{
    return create(writer, table, error) && copy(writer, table, true, error) &&
           RUN(writer, error, "ALTER TABLE %s ADD PRIMARY KEY (id, kind)", table);
}

/* New readers queue behind a lock that is waited for, so it is never waited for long. */
static bool lock_table(const Writer *writer, GError **error)
{
    const WpExport *export = writer->export;
    WpRetry retry = {.retry_s = export->targets->lock_wait_s};
    g_autoptr(GError) cause = NULL;
    if (!RUN(writer, error, "SET LOCAL lock_timeout = %d; SAVEPOINT unlocked", LOCK_WAIT_MS)) return false;
    while (!RUN(writer, &cause, "LOCK TABLE %s", writer->table)) {
        if (!wp_error_is(cause, WP_ERROR_BUSY)) return wp_fail_with(error, &cause);
        g_prefix_error(&cause, "the table %s stayed in use for longer than --deadline: ", export->plan->table);
        if (!RUN(writer, error, "ROLLBACK TO unlocked") || !wp_retry_after(&retry, &cause, export->deadline, error))
            return false;
    }
    return true;
}

/* The old table is locked last, so that it can be read until then. */
static bool replace(Writer *writer, const char *schema, GError **error)
{
    const char *table = writer->export->plan->table, *dot = strchr(table, '.');
    g_autofree char *draft = g_strdup_printf("%s.waypost__%s", schema, writer->export->job);
    return write_new(writer, draft, error) && lock_table(writer, error) &&
           RUN(writer, error, "DROP TABLE %s; ALTER TABLE %s RENAME TO \"%s\"", writer->table, draft,
               dot ? dot + 1 : table);
}

static bool merge(Writer *writer, GError **error)
{
    const bool upsert = writer->export->plan->mode == WP_MODE_UPSERT;
    g_autofree char *columns = list_columns(writer, ""), *values = list_columns(writer, "excluded.");
    if (!create(writer, STAGING, error) || !copy(writer, STAGING, false, error)) return false;
    const bool merged = upsert ? RUN(writer, error,
                                     "INSERT INTO %s (kind, id, %s) SELECT * FROM " STAGING
                                     " ON CONFLICT (kind, id) DO UPDATE SET (%s) = (%s)",
                                     writer->table, columns, columns, values)
                               : RUN(writer, error,
                                     "UPDATE %s AS target SET (%s) = (%s) FROM " STAGING
                                     " AS excluded WHERE target.kind = excluded.kind AND target.id = excluded.id",
                                     writer->table, columns, values);
    /* Behind a pooler, the session outlives us. */
    return merged && RUN(writer, error, "DROP TABLE " STAGING);
}

/* Decides what goes into the `geom` column of a table that is already there. Its type is empty if it has none. */
static bool fit_geometry(Writer *writer, const char *type, GError **error)
{
    const bool with_shapes = writer->export->query->with_shapes;
    const bool takes_points = g_str_has_suffix(type, "geometry(Point,4326)"),
               takes_any = g_str_has_suffix(type, "geometry(Geometry,4326)");
    if (!takes_points && !takes_any) g_clear_pointer(&writer->postgis, g_free);
    writer->has_geom = writer->postgis || (with_shapes && g_str_equal(type, "text"));
    return !with_shapes || (writer->has_geom && !takes_points) ||
           wp_fail(error, WP_ERROR_CONFLICT,
                   "the table %s cannot hold shapes: give it a column geom of the type geometry(Geometry, 4326) or "
                   "text, or export with \"geometry\": \"point\"",
                   writer->export->plan->table);
}

static bool write_rows(Writer *writer, GError **error)
{
    const WpExport *export = writer->export;
    const WpExportPlan *plan = export->plan;
    enum { SCHEMA, IS_PLAIN, GEOM_TYPE };
    g_autoptr(PGresult) found =
        wp_postgres_ask(writer->connection, export->deadline, error,
                        "SELECT relnamespace::regnamespace, relkind = 'r' AND NOT relispartition, (SELECT "
                        "format_type(atttypid, atttypmod)"
                        " FROM pg_attribute WHERE attrelid = pg_class.oid AND attname = 'geom' AND attgenerated = '')"
                        " FROM pg_class WHERE oid = to_regclass('%s')",
                        writer->table);
    writer->has_geom = writer->postgis || export->query->with_shapes;
    if (!found) return false;
    if (!PQntuples(found))
        return plan->mode != WP_MODE_UPDATE
                   ? write_new(writer, writer->table, error)
                   : wp_fail(error, WP_ERROR_NOT_FOUND, "PostgreSQL has no table %s to update: use the mode upsert",
                             plan->table);
    if (plan->mode == WP_MODE_CREATE && *PQgetvalue(found, 0, IS_PLAIN) != 't')
        return wp_fail(error, WP_ERROR_CONFLICT,
                       "in PostgreSQL, %s is no plain table, and is never replaced: give a \"mode\" or another name",
                       plan->table);
    if (plan->mode == WP_MODE_CREATE)
        return plan->replace ? replace(writer, PQgetvalue(found, 0, SCHEMA), error)
                             : wp_export_refuse_existing(export, "PostgreSQL", error);
    if (!fit_geometry(writer, PQgetvalue(found, 0, GEOM_TYPE), error)) return false;
    return plan->mode == WP_MODE_INSERT ? copy(writer, writer->table, false, error) : merge(writer, error);
}

static bool write_table(const WpExport *export, GError **error)
{
    g_auto(Writer) writer = {.export = export,
                             .connection = wp_postgres_connect(export->targets->postgresql, export->deadline, error),
                             .table = wp_postgres_quote_table(export->plan->table)};
    if (!writer.connection || !wp_postgres_find_postgis(writer.connection, &writer.postgis, export->deadline, error))
        return false;
    g_autoptr(PGresult) transaction =
        wp_postgres_ask(writer.connection, export->deadline, error, "BEGIN; SELECT txid_current()");
    return transaction && write_rows(&writer, error) &&
           export->keep_commit_token(export->context, PQgetvalue(transaction, 0, 0), error) &&
           RUN(&writer, error, "COMMIT");
}

/* The commit token is the transaction's number, whose fate the server remembers. */
static bool recover(const WpExport *export, const char *commit_token, bool *committed, const WpDeadline *deadline,
                    GError **error)
{
    if (!commit_token) return true;
    g_autoptr(PGconn) connection = wp_postgres_connect(export->targets->postgresql, deadline, error);
    while (connection) {
        g_autoptr(PGresult) status =
            wp_postgres_ask(connection, deadline, error, "SELECT txid_status(%" G_GUINT64_FORMAT ")",
                            g_ascii_strtoull(commit_token, NULL, 10));
        if (!status) break;
        *committed = g_str_equal(PQgetvalue(status, 0, 0), "committed");
        if (!g_str_equal(PQgetvalue(status, 0, 0), "in progress")) return true;
        if (!wp_deadline_sleep(deadline, STATUS_POLL_MS, error)) break;
    }
    return false;
}

const WpExporter wp_postgresql_exporter = {.write = write_table, .recover = recover};
