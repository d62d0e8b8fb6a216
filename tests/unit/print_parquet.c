/* Prints each row of any Parquet file as a JSON array, with the text of each of its outermost fields, or null. The
 * end-to-end tests compare that with another reader's values, also for files that have no places. */
#include "base/files.h"
#include "codec/parquet/records.h"
#include <stdio.h>

static void print_row(WpRecords *records)
{
    g_auto(WpBytes) line = {0}, text = {0};
    WP_FOR_EACH_CHILD(field, records->root)
    {
        wp_bytes_add_byte(&line, line.size ? ',' : '[');
        text.size = 0;
        if (wp_records_add_text(records, field, &text))
            wp_json_add_string(&line, wp_bytes_span(&text));
        else
            wp_bytes_add_text(&line, "null");
    }
    printf("%s]\n", wp_bytes_text(&line));
}

static bool print_file(const char *path, GError **error)
{
    g_autoptr(GBytes) file = wp_file_map(path, error);
    if (!file) return false;
    const WpParquetInput input = {.size = g_bytes_get_size(file), .data = wp_span_of_gbytes(file).data};
    g_auto(WpParquetMetadata) metadata = {0};
    g_auto(WpRecords) records = {0};
    if (!wp_parquet_metadata_read(&metadata, &input, error)) return false;
    WP_FOR_EACH (group, &metadata.groups) {
        wp_records_open(&records, &input, metadata.fields.items, group, 1 << 30);
        for (uint64_t row = 0; row < group->rows && !records.pages.failure; row++)
            print_row(&records);
        if (!wp_records_check(&records, true, error)) return false;
    }
    return true;
}

int main(int count, char **arguments)
{
    g_autoptr(GError) error = NULL;
    if (count == 2 && print_file(arguments[1], &error)) return 0;
    g_printerr("%s\n", error ? error->message : "name one file");
    return 1;
}
