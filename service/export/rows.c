#include "export/rows.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "index/queries.h"

typedef struct {
    WpScanVisitor visitor;
    const WpExport *export;
    const WpRowSink *sink;
    const WpBatch *batch; /* the batch whose dictionary `keys` refer to */
    uint32_t keys[WP_EXPORT_COLUMNS_MAX];
    WpBytes converted[WP_EXPORT_COLUMNS_MAX], chunk;
    int64_t since_us;
    GError *error;
} Reader;

static void reader_clear(Reader *reader)
{
    for (size_t i = 0; i < WP_EXPORT_COLUMNS_MAX; i++)
        wp_bytes_clear(&reader->converted[i]);
    wp_bytes_clear(&reader->chunk);
    g_clear_error(&reader->error);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static WpSpan convert(Reader *reader, unsigned index, uint32_t row)
{
    const WpExportColumn *column = &reader->export->plan->columns.items[index];
    const WpSpan value = wp_batch_tag(reader->batch, row, reader->keys[index]);
    WpBytes *out = &reader->converted[index];
    out->size = 0;
    if (column->type->derive) return column->type->derive(reader->batch, row, out) ? wp_bytes_span(out) : (WpSpan){0};
    if (!value.data) return value;
    if (column->type->convert(value, out)) return wp_bytes_span(out);
    wp_feature_add_id(out, reader->batch, row);
    wp_bad_values_add(reader->export->bad_values, wp_bytes_text(out), column->name, value.data);
    return (WpSpan){0};
}

static bool send_chunk(Reader *reader)
{
    WpProgress *progress = reader->export->progress;
    wp_progress_worked(progress, WP_STAGE_READ, &reader->since_us);
    const bool sent = !reader->chunk.size || reader->sink->send(reader->sink->context, &reader->chunk, &reader->error);
    wp_progress_worked(progress, WP_STAGE_STORE, &reader->since_us);
    reader->chunk.size = 0;
    return sent;
}

static void take_rows(WpScanVisitor *visitor, WpBox box G_GNUC_UNUSED, const WpBatch *batch, const uint32_t *rows,
                      uint32_t count)
{
    Reader *reader = (Reader *)visitor;
    const WpExportColumns columns = reader->export->plan->columns;
    for (unsigned i = 0; i < columns.count && batch != reader->batch; i++)
        reader->keys[i] = wp_dictionary_find(&batch->keys, wp_span_of_text(columns.items[i].tag));
    reader->batch = batch;
    WpSpan values[WP_EXPORT_COLUMNS_MAX];
    for (const uint32_t *row = rows; row < rows + count && !visitor->done; row++) {
        for (unsigned i = 0; i < columns.count; i++)
            values[i] = convert(reader, i, *row);
        reader->sink->add(reader->sink->context, &(WpExportRow){.batch = batch, .row = *row, .values = values},
                          &reader->chunk);
        visitor->done = reader->chunk.size >= reader->sink->chunk_size && !send_chunk(reader);
    }
    reader->export->progress->counts[WP_COUNT_PLACES] += count;
    reader->export->progress->steps_done = visitor->from.segment >> WP_SEGMENT_BITS;
}

bool wp_export_rows(const WpExport *export, const WpRowSink *sink, GError **error)
{
    g_auto(Reader)
        reader = {.visitor = {.take_rows = take_rows}, .export = export, .sink = sink, .since_us = wp_now_us()};
    WpIndex *index = export->version->indexes[export->query->layer];
    wp_progress_begin(export->progress, WP_STAGE_READ, wp_index_layer(index)->part_count);
    if (!wp_index_scan(index, export->query, &reader.visitor, export->deadline, error)) return false;
    if (reader.error || !send_chunk(&reader)) return wp_fail_with(error, &reader.error);
    wp_progress_begin(export->progress, WP_STAGE_STORE, 0);
    return true;
}

void wp_delimited_add_text(const WpDelimitedFormat *format, WpSpan text, WpBytes *out)
{
    if (!text.data) {
        wp_bytes_add_text(out, "\\N");
        return;
    }
    char *at = wp_bytes_reserve(out, 2 * text.size);
    for (size_t i = 0; i < text.size; i++) {
        const char escape = format->escapes[(uint8_t)text.data[i]];
        if (G_UNLIKELY(escape)) *at++ = '\\';
        *at++ = (char)(escape ? escape : text.data[i]);
    }
    out->size = at - out->data;
}

void wp_delimited_add_start(const WpDelimitedFormat *format, const WpExportRow *row, WpBytes *out)
{
    const WpBatch *batch = row->batch;
    wp_bytes_add_text(out, wp_kind_name(wp_batch_kind(batch, row->row)));
    wp_bytes_add_byte(out, format->separator);
    wp_number_add_integer(out, wp_batch_id(batch, row->row));
    wp_bytes_add_byte(out, format->separator);
    wp_number_add_fixed(out, batch->points[row->row].lat_e7, 7);
    wp_bytes_add_byte(out, format->separator);
    wp_number_add_fixed(out, batch->points[row->row].lon_e7, 7);
    wp_bytes_add_byte(out, format->separator);
    wp_delimited_add_text(format, wp_batch_tag(batch, row->row, batch->name_key), out);
    wp_bytes_add_byte(out, format->separator);
}

void wp_delimited_add_values(const WpDelimitedFormat *format, const WpExportPlan *plan, const WpExportRow *row,
                             WpBytes *out)
{
    for (unsigned i = 0; i < plan->columns.count; i++) {
        wp_bytes_add_byte(out, format->separator);
        wp_delimited_add_text(format, row->values[i], out);
    }
}
