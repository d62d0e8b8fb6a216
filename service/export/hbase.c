/* To HBase: a row for each place, under the feature's id, so that a batch sent twice changes nothing. */
#include "base/number.h"
#include "codec/geojson.h"
#include "export/rows.h"

enum { BATCH_SIZE = 1 << 20 };

#define FAMILY "d"
#define JOB_ATTRIBUTE "waypost_job"

typedef struct {
    const WpExport *export;
    char *rows_path;
    WpBytes column, value;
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

static void add_cell(Writer *writer, const char *name, WpSpan value, WpBytes *batch)
{
    if (!value.data) return;
    writer->column.size = 0;
    wp_bytes_printf(&writer->column, FAMILY ":%s", name);
    add_base64(batch, "{\"column\":", wp_bytes_span(&writer->column));
    add_base64(batch, ",\"$\":", value);
    wp_bytes_add_text(batch, "},");
}

static void add_number_cell(Writer *writer, const char *name, int64_t value, unsigned decimals, WpBytes *batch)
{
    writer->value.size = 0;
    wp_number_add_fixed(&writer->value, value, decimals);
    add_cell(writer, name, wp_bytes_span(&writer->value), batch);
}

/* Replaces the comma after a list's last item. */
static void close_list(WpBytes *batch)
{
    batch->size--;
    wp_bytes_add_text(batch, "]}");
}

static void add_row(void *context, const WpExportRow *row, WpBytes *batch)
{
    Writer *writer = context;
    const WpTable *table = row->table;
    if (!batch->size) wp_bytes_add_text(batch, "{\"Row\":[");
    writer->value.size = 0;
    wp_feature_add_id(&writer->value, table, row->row);
    add_base64(batch, "{\"key\":", wp_bytes_span(&writer->value));
    wp_bytes_add_text(batch, ",\"Cell\":[");
    add_cell(writer, "kind", wp_span_of_text(wp_kind_name(table->kinds[row->row])), batch);
    add_number_cell(writer, "id", table->ids[row->row], 0, batch);
    add_number_cell(writer, "lat", table->points[row->row].lat_e7, 7, batch);
    add_number_cell(writer, "lon", table->points[row->row].lon_e7, 7, batch);
    add_cell(writer, "name", wp_table_tag(table, row->row, table->name_key), batch);
    writer->value.size = 0;
    wp_feature_add_tags(&writer->value, table, row->row);
    add_cell(writer, "tags", wp_bytes_span(&writer->value), batch);
    const WpSpan *value = row->values;
    WP_FOR_EACH (column, &writer->export->plan->columns)
        add_cell(writer, column->name, *value++, batch);
    close_list(batch);
    wp_bytes_add_byte(batch, ',');
}

static bool send_batch(void *context, WpBytes *batch, GError **error)
{
    const Writer *writer = context;
    close_list(batch);
    return wp_hbase_put(writer->export->targets->hbase, writer->rows_path, wp_bytes_span(batch), writer->export->watch,
                        error);
}

/* Removes the table if this job made it, or in any case with `any`. */
static bool remove_table(const WpExport *export, bool any, bool *kept, const WpWatch *watch, GError **error)
{
    g_autofree char *path = g_strconcat(export->plan->table, "/schema", NULL);
    g_autoptr(GError) cause = NULL;
    g_autoptr(json_t) schema = wp_hbase_get(export->targets->hbase, path, watch, &cause);
    *kept = schema && !any && g_strcmp0(wp_json_text(schema, JOB_ATTRIBUTE), export->job) != 0;
    if (!schema) return wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_fail_with(error, &cause);
    return *kept || wp_hbase_delete(export->targets->hbase, path, watch, error);
}

static bool write_table(const WpExport *export, GError **error)
{
    const char *table = export->plan->table;
    bool taken;
    if (!remove_table(export, export->plan->replace, &taken, export->watch, error)) return false;
    if (taken) return wp_export_refuse_existing(export, "HBase", error);
    g_autofree char *path = g_strconcat(table, "/schema", NULL);
    g_autofree char *schema =
        g_strdup_printf("{\"name\":\"%s\",\"" JOB_ATTRIBUTE "\":\"%s\",\"ColumnSchema\":[{\"name\":\"" FAMILY "\"}]}",
                        table, export->job);
    g_auto(Writer) writer = {export, g_strconcat(table, "/batch", NULL)};
    return wp_hbase_put(export->targets->hbase, path, wp_span_of_text(schema), &WP_UNCANCELLED(export), error) &&
           wp_export_rows(export, &(WpRowSink){add_row, send_batch, &writer, BATCH_SIZE}, error) &&
           export->keep_receipt(export->context, "whole", error);
}

/* HBase has no commit: the receipt says that the last batch arrived. */
static bool settle(const WpExport *export, const char *receipt, bool *committed, const WpWatch *watch, GError **error)
{
    bool kept;
    *committed = receipt != NULL;
    return *committed || remove_table(export, false, &kept, watch, error);
}

const WpExporter wp_hbase_exporter = {write_table, settle};
