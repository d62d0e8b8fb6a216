/* To HBase: a row for each place, under the feature's id, so that a chunk sent twice changes nothing. */
#include "base/number.h"
#include "codec/geojson.h"
#include "export/hbase_stale.h"
#include "export/rows.h"

enum { CHUNK_SIZE = 1 << 20 };

#define FAMILY "d"
#define JOB_ATTRIBUTE "waypost_job"

typedef struct {
    const WpExport *export;
    char *rows_path;
    WpBytes column, value;
    int64_t timestamp; /* of the cells, or 0 for the server's time */
    uint64_t rows;
} Writer;

static void writer_clear(Writer *writer)
{
    g_free(writer->rows_path);
    wp_bytes_clear(&writer->column);
    wp_bytes_clear(&writer->value);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

static void add_base64(WpBytes *out, const char *before, WpSpan bytes)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.size);
    wp_bytes_printf(out, "%s\"%s\"", before, encoded);
}

static void add_cell(Writer *writer, const char *name, WpSpan value, WpBytes *chunk)
{
    if (!value.data) return;
    writer->column.size = 0;
    wp_bytes_printf(&writer->column, FAMILY ":%s", name);
    add_base64(chunk, "{\"column\":", wp_bytes_span(&writer->column));
    add_base64(chunk, ",\"$\":", value);
    if (writer->timestamp) wp_bytes_printf(chunk, ",\"timestamp\":%" G_GINT64_FORMAT, writer->timestamp);
    wp_bytes_add_text(chunk, "},");
}

static void add_number_cell(Writer *writer, const char *name, int64_t value, unsigned decimals, WpBytes *chunk)
{
    writer->value.size = 0;
    wp_number_add_fixed(&writer->value, value, decimals);
    add_cell(writer, name, wp_bytes_span(&writer->value), chunk);
}

/* Replaces the comma after a list's last item. */
static void close_list(WpBytes *chunk)
{
    chunk->size--;
    wp_bytes_add_text(chunk, "]}");
}

static void add_row(void *context, const WpExportRow *row, WpBytes *chunk)
{
    Writer *writer = context;
    const WpBatch *batch = row->batch;
    writer->rows++;
    if (!chunk->size) wp_bytes_add_text(chunk, "{\"Row\":[");
    writer->value.size = 0;
    wp_feature_add_id(&writer->value, batch, row->row);
    add_base64(chunk, "{\"key\":", wp_bytes_span(&writer->value));
    wp_bytes_add_text(chunk, ",\"Cell\":[");
    add_cell(writer, "kind", wp_span_of_text(wp_kind_name(wp_batch_kind(batch, row->row))), chunk);
    add_number_cell(writer, "id", wp_batch_id(batch, row->row), 0, chunk);
    add_number_cell(writer, "lat", batch->points[row->row].lat_e7, 7, chunk);
    add_number_cell(writer, "lon", batch->points[row->row].lon_e7, 7, chunk);
    add_cell(writer, "name", wp_batch_tag(batch, row->row, batch->name_key), chunk);
    writer->value.size = 0;
    wp_feature_add_tags(&writer->value, batch, row->row);
    add_cell(writer, "tags", wp_bytes_span(&writer->value), chunk);
    const WpSpan *value = row->values;
    WP_FOR_EACH (column, &writer->export->plan->columns)
        add_cell(writer, column->name, *value++, chunk);
    close_list(chunk);
    wp_bytes_add_byte(chunk, ',');
}

static bool send_chunk(void *context, WpBytes *chunk, GError **error)
{
    const Writer *writer = context;
    close_list(chunk);
    return wp_hbase_put(writer->export->targets->hbase, writer->rows_path, wp_bytes_span(chunk),
                        writer->export->deadline, error);
}

/* Removes the table if this job made it. Otherwise it sets *schema to that of a table that is there. */
static bool remove_own_table(const WpExport *export, json_t **schema, const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = g_strconcat(export->plan->table, "/schema", NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) found = wp_hbase_get(export->targets->hbase, path, deadline, &cause);
    if (!found) return wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
    if (g_strcmp0(wp_json_text(found, JOB_ATTRIBUTE), export->job) == 0)
        return wp_hbase_delete(export->targets->hbase, path, deadline, error);
    *schema = g_steal_pointer(&found);
    return true;
}

static bool write_rows(Writer *writer, GError **error)
{
    return wp_export_rows(writer->export,
                          &(WpRowSink){.add = add_row, .send = send_chunk, .context = writer, .chunk_size = CHUNK_SIZE},
                          error);
}

static bool create_table(Writer *writer, GError **error)
{
    const WpExport *export = writer->export;
    g_autofree char *path = g_strconcat(export->plan->table, "/schema", NULL);
    g_autofree char *schema =
        g_strdup_printf("{\"name\":\"%s\",\"" JOB_ATTRIBUTE "\":\"%s\",\"ColumnSchema\":[{\"name\":\"" FAMILY "\"}]}",
                        export->plan->table, export->job);
    return wp_hbase_put(export->targets->hbase, path, wp_span_of_text(schema), &WP_UNCANCELLED(export), error) &&
           write_rows(writer, error);
}

/* The gateway cannot rename a table, so the new rows go over the old, and only then is the rest deleted. */
static bool overwrite_table(Writer *writer, const json_t *schema, GError **error)
{
    const WpExport *export = writer->export;
    const json_t *families = json_object_get(schema, "ColumnSchema");
    bool has_family = false;
    for (size_t i = 0; i < json_array_size(families); i++)
        has_family |= g_strcmp0(wp_json_text(json_array_get(families, i), "name"), FAMILY) == 0;
    if (!wp_hbase_next_timestamp(export, &writer->timestamp, error) ||
        (!has_family &&
         !wp_hbase_add_family(export->targets->hbase, export->plan->table, FAMILY, &WP_UNCANCELLED(export), error)))
        return false;
    return (write_rows(writer, error) &&
            wp_hbase_delete_stale(export, writer->timestamp, FAMILY ":kind", writer->rows, error)) ||
           wp_fail_prefixed(
               error,
               "%s may now hold a mixture of old and new rows, with no key of both missing. Export again to finish. ",
               export->plan->table);
}

static bool write_table(const WpExport *export, GError **error)
{
    g_autoptr(json_t) schema = NULL;
    if (!remove_own_table(export, &schema, export->deadline, error)) return false;
    if (schema && !export->plan->replace) return wp_export_refuse_existing(export, "HBase", error);
    g_auto(Writer) writer = {export, g_strconcat(export->plan->table, "/batch", NULL)};
    return (schema ? overwrite_table(&writer, schema, error) : create_table(&writer, error)) &&
           export->keep_commit_token(export->context, "whole", error);
}

/* HBase has no commit: the commit token says that the last chunk arrived. */
static bool recover(const WpExport *export, const char *commit_token, bool *committed, const WpDeadline *deadline,
                    GError **error)
{
    g_autoptr(json_t) schema = NULL;
    *committed = commit_token != NULL;
    return *committed || remove_own_table(export, &schema, deadline, error);
}

const WpExporter wp_hbase_exporter = {.write = write_table, .recover = recover};
