#include "codec/parquet/roads.h"
#include "codec/parquet/hybrid.h"
#include "codec/parquet/page.h"
#include "codec/parquet/records.h"

enum { KIND, ID, FIRST_OF_VIEW, TAGS = FIRST_OF_VIEW + WP_ROAD_COLUMN_TAGS, COLUMNS = FIRST_OF_VIEW + WP_ROAD_COLUMNS };
enum { PAGES_MAX = 256 << 20 };

static const WpParquetColumnType columns[COLUMNS] = {{"kind", WP_PARQUET_BYTE_ARRAY, .is_text = true},
                                                     {"id", WP_PARQUET_INT64},
                                                     {"name", WP_PARQUET_BYTE_ARRAY, .is_text = true},
                                                     {"tags", WP_PARQUET_BYTE_ARRAY, .is_text = true},
                                                     {"line", WP_PARQUET_BYTE_ARRAY},
                                                     {"junctions", WP_PARQUET_BYTE_ARRAY}};

/* The varints of `line` and `junctions` hardly compress, so they get as little effort as degrees do. */
static const WpPageContent page_contents[COLUMNS] = {WP_PAGE_RECORDS, WP_PAGE_RECORDS, WP_PAGE_TEXT,
                                                     WP_PAGE_TEXT,    WP_PAGE_DEGREES, WP_PAGE_DEGREES};

void wp_road_group_clear(WpRoadGroup *self)
{
    for (unsigned column = 0; column < COLUMNS; column++)
        wp_bytes_clear(&self->pages[column]);
    wp_dictionary_builder_clear(&self->tags);
    wp_vector_clear(&self->tag_numbers);
    wp_page_compressor_clear(&self->compressor);
}

static inline void add_value(WpBytes *page, WpSpan value)
{
    wp_bytes_add_u32(page, value.size);
    wp_bytes_add(page, value.data, value.size);
}

void wp_road_group_add(WpRoadGroup *self, const WpRoadView *road)
{
    add_value(&self->pages[KIND], wp_span_of_text(wp_kind_name(road->kind)));
    wp_bytes_add(&self->pages[ID], &road->id, sizeof road->id);
    const uint32_t known = self->tags.count, number = wp_dictionary_intern(&self->tags, road->of[WP_ROAD_COLUMN_TAGS]);
    wp_vector_push(&self->tag_numbers, number);
    for (unsigned column = FIRST_OF_VIEW; column < COLUMNS; column++)
        if (column != TAGS || number == known) add_value(&self->pages[column], road->of[column - FIRST_OF_VIEW]);
    self->rows++;
    self->bytes += wp_road_record_size(road);
}

static void write_chunk(WpRoadGroup *self, unsigned column, WpParquetChunk *chunk, WpBytes *out)
{
    WpBytes *bytes = &self->pages[column];
    WpPage page = {wp_bytes_span(bytes), page_contents[column], WP_PARQUET_DATA_PAGE, WP_PARQUET_PLAIN, self->rows};
    chunk->offset = (int64_t)out->size;
    if (column == TAGS) {
        wp_parquet_add_page(
            out, chunk, &self->compressor,
            (WpPage){page.bytes, page.content, WP_PARQUET_DICTIONARY_PAGE, WP_PARQUET_PLAIN, self->tags.count});
        const unsigned bits = g_bit_storage(self->tags.count - 1);
        bytes->size = 0;
        wp_bytes_add_byte(bytes, (int)bits);
        wp_hybrid_encode(bytes, self->tag_numbers.items, self->rows, bits);
        page.bytes = wp_bytes_span(bytes);
        page.encoding = WP_PARQUET_RLE_DICTIONARY;
    }
    wp_parquet_add_page(out, chunk, &self->compressor, page);
    chunk->size = (int64_t)out->size - chunk->offset;
    bytes->size = 0;
}

void wp_parquet_add_roads(WpParquetContents *contents, WpRoadGroup *self, WpBytes *out)
{
    contents->columns = columns;
    contents->column_count = COLUMNS;
    self->compressor.codec = contents->codec;
    const size_t start = out->size;
    WpRowGroup group = {.rows = (int64_t)self->rows};
    for (unsigned column = 0; column < COLUMNS; column++)
        write_chunk(self, column, &group.chunks[column], out);
    wp_parquet_record_group(contents, group, out, start);
    wp_dictionary_builder_reset(&self->tags);
    self->rows = self->bytes = self->tag_numbers.count = 0;
}

static bool find_fields(const WpParquetField *root, const WpParquetField *fields[COLUMNS])
{
    for (unsigned column = 0; column < COLUMNS; column++) {
        const WpParquetField *field = fields[column] = wp_field_child(root, columns[column].name);
        if (!field || !wp_field_is_leaf(field) || field->type != columns[column].type ||
            field->repetition != WP_PARQUET_REQUIRED)
            return false;
    }
    return true;
}

static bool read_row(WpRecords *records, const WpParquetField *const fields[COLUMNS], WpRoadView *road)
{
    WpSpan values[COLUMNS];
    for (unsigned column = 0; column < COLUMNS; column++) {
        const WpColumnReader *reader = wp_records_column(records, fields[column]);
        if (!wp_column_has_value(reader)) return false;
        values[column] = reader->value;
    }
    *road = (WpRoadView){.kind = wp_kind_named(values[KIND]), .id = (int64_t)wp_load_u64(values[ID].data)};
    memcpy(road->of, values + FIRST_OF_VIEW, sizeof road->of);
    return road->kind < WP_KIND_ROW;
}

static bool fail_damaged(GError **error)
{
    return wp_fail(error, WP_ERROR_DAMAGED, "the Parquet of the roads is damaged");
}

bool wp_parquet_read_roads(WpSpan file, WpRoadVisitor visit, void *context, GError **error)
{
    const WpParquetInput input = {.size = file.size, .data = file.data};
    g_auto(WpParquetMetadata) metadata = {0};
    g_auto(WpRecords) records = {0};
    const WpParquetField *fields[COLUMNS];
    if (!wp_parquet_metadata_read(&metadata, &input, NULL) || !find_fields(metadata.fields.items, fields))
        return fail_damaged(error);
    WP_FOR_EACH (group, &metadata.groups) {
        wp_records_open(&records, &input, metadata.fields.items, group, PAGES_MAX);
        for (uint64_t row = 0; row < group->rows; row++) {
            WpRoadView road;
            if (!read_row(&records, fields, &road)) return fail_damaged(error);
            if (!visit(context, &road, error)) return false;
            for (unsigned column = 0; column < COLUMNS; column++)
                wp_column_move(wp_records_column(&records, fields[column]));
        }
        if (!wp_records_check(&records, true, NULL)) return fail_damaged(error);
    }
    return true;
}
