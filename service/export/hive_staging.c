#include "export/hive_staging.h"
#include "base/number.h"
#include "export/rows.h"

enum { FILE_SIZE = 32 << 20, PARTITION_VALUE_MAX = 80 };

static const WpDelimitedFormat hive_text = {
    .separator = '\1',
    .escapes = {['\\'] = '\\', ['\1'] = '\1', ['\2'] = '\2', ['\3'] = '\3', ['\n'] = 'n', ['\r'] = 'r'}};

typedef struct {
    const WpExport *export;
    WpHiveSums *sums;
    unsigned files;
    const WpExportColumn *partition_column;
    GHashTable *partitions;
    bool partition_too_long;
    WpBytes summed;
} Stager;

static void stager_clear(Stager *stager)
{
    g_hash_table_unref(stager->partitions);
    wp_bytes_clear(&stager->summed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stager, stager_clear)

char *wp_hive_staging_folder(const WpExport *export)
{
    return g_strconcat("_exports/", export->job, NULL);
}

static void add_to_sums(Stager *stager, const WpBatch *batch, uint32_t row)
{
    const WpSpan name = wp_batch_tag(batch, row, batch->name_key);
    stager->summed.size = 0;
    wp_bytes_add_text(&stager->summed, wp_kind_name(wp_batch_kind(batch, row)));
    wp_number_add_integer(&stager->summed, wp_batch_id(batch, row));
    wp_bytes_add(&stager->summed, name.data, name.size);
    stager->sums->rows++;
    stager->sums->checksum += wp_crc32(0, wp_bytes_span(&stager->summed));
    stager->sums->tags += wp_batch_tag_count(batch, row);
}

static void note_partition(Stager *stager, const WpExportRow *row)
{
    const WpSpan value = row->values[stager->partition_column - stager->export->plan->columns.items];
    /* It becomes a folder's name, of 255 bytes at most, in which an escaped byte takes three. */
    stager->partition_too_long |= value.size > PARTITION_VALUE_MAX;
    if (g_hash_table_size(stager->partitions) <= WP_PARTITIONS_MAX)
        g_hash_table_add(stager->partitions, g_strndup(value.size ? value.data : "", value.size));
}

static void add_row(void *context, const WpExportRow *row, WpBytes *chunk)
{
    Stager *stager = context;
    const WpBatch *batch = row->batch;
    wp_delimited_add_start(&hive_text, row, chunk);
    bool is_first = true;
    WP_FOR_EACH_PAIR (pair, batch, row->row) {
        if (!is_first) wp_bytes_add_byte(chunk, '\2');
        is_first = false;
        wp_delimited_add_text(&hive_text, wp_batch_key(batch, pair), chunk);
        wp_bytes_add_byte(chunk, '\3');
        wp_delimited_add_text(&hive_text, wp_batch_value(batch, pair), chunk);
    }
    wp_delimited_add_values(&hive_text, stager->export->plan, row, chunk);
    wp_bytes_add_byte(chunk, '\n');
    add_to_sums(stager, batch, row->row);
    if (stager->partition_column) note_partition(stager, row);
}

static bool send_file(void *context, WpBytes *chunk, GError **error)
{
    Stager *stager = context;
    const WpExport *export = stager->export;
    if (g_hash_table_size(stager->partitions) > WP_PARTITIONS_MAX || stager->partition_too_long)
        return wp_fail(error, WP_ERROR_TOO_LARGE,
                       "partition_by: %s may have up to %d different values, each of up to %d bytes: choose another "
                       "column, or buckets",
                       export->plan->partition_by, WP_PARTITIONS_MAX, PARTITION_VALUE_MAX);
    g_autofree char *folder = wp_hive_staging_folder(export),
                    *path = g_strdup_printf("%s/rows-%05u", folder, stager->files++);
    return export->targets->store->put(export->targets->store, path, wp_bytes_span(chunk), export->deadline, error);
}

bool wp_hive_stage_rows(const WpExport *export, WpHiveSums *sums, GError **error)
{
    g_auto(Stager) stager = {
        .export = export, .sums = sums, .partitions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    WP_FOR_EACH (column, &export->plan->columns)
        if (column->name == export->plan->partition_by) stager.partition_column = column;
    /* With no rows there must still be a folder, or Hive would make it as its own user. */
    return wp_export_rows(export,
                          &(WpRowSink){.add = add_row, .send = send_file, .context = &stager, .chunk_size = FILE_SIZE},
                          error) &&
           (stager.files || send_file(&stager, &(WpBytes){0}, error));
}
