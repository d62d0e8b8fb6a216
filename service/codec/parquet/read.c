/* Reads kind, id, lat, lon, tags, key and shape. The other columns follow from those. */
#include "base/text.h"
#include "codec/geometry.h"
#include "codec/parquet/hybrid.h"
#include "codec/parquet/parquet.h"
#include "codec/parquet/schema.h"
#include "codec/thrift/compact.h"

/* A batch's tags take at most 1 GiB, and each at least six bytes of it. */
enum { PAGE_MAX = (1 << 30) + (1 << 20), VALUES_MAX = PAGE_MAX / 6, NUMBER_SIZE = 8 };

typedef struct {
    WpBytes dictionary_page, data_page;
    WpSpans dictionary;
    WpU32Vector repetition, levels, indexes;
    size_t values, present;
    int64_t codec;
} Chunk;

typedef struct {
    Chunk chunks[WP_COLUMN_END];
    WpBytes tags;
    WpSpans shapes, row_keys; /* each row's bytes; `data` is NULL where it has none */
    WpPaths paths;
    WpU32Vector words;
} Reader;

static void reader_clear(Reader *reader)
{
    for (Chunk *chunk = reader->chunks; chunk < reader->chunks + WP_COLUMN_END; chunk++) {
        wp_bytes_clear(&chunk->dictionary_page);
        wp_bytes_clear(&chunk->data_page);
        wp_vector_clear(&chunk->dictionary);
        wp_vector_clear(&chunk->repetition);
        wp_vector_clear(&chunk->levels);
        wp_vector_clear(&chunk->indexes);
    }
    wp_bytes_clear(&reader->tags);
    wp_vector_clear(&reader->shapes);
    wp_vector_clear(&reader->row_keys);
    wp_paths_clear(&reader->paths);
    wp_vector_clear(&reader->words);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool read_page(WpSpan file, int64_t offset, int type, int64_t codec, WpBytes *page, size_t *values)
{
    if (offset < 0 || (uint64_t)offset > file.size) return false;
    WpSpan rest = wp_span_after(file, offset);
    g_auto(WpThrift) header = {0};
    if (!wp_compact_read(&rest, &header) || wp_thrift_integer(&header, 1) != type) return false;
    const uint64_t size = wp_thrift_integer(&header, 2), packed_size = wp_thrift_integer(&header, 3);
    *values = wp_thrift_integer(wp_thrift_field(&header, type == WP_PARQUET_DATA_PAGE ? 5 : 7), 1);
    page->size = 0;
    return size <= PAGE_MAX && packed_size <= rest.size && *values <= VALUES_MAX &&
           wp_page_decompress(codec, (WpSpan){rest.data, packed_size}, size, page);
}

static bool take_sized(WpSpan *bytes, WpSpan *item)
{
    if (bytes->size < 4 || wp_load_u32(bytes->data) > bytes->size - 4) return false;
    *item = (WpSpan){bytes->data + 4, wp_load_u32(bytes->data)};
    *bytes = wp_span_after(*bytes, 4 + item->size);
    return true;
}

static bool read_dictionary(WpSpan file, int64_t offset, Chunk *chunk)
{
    size_t count = 0;
    chunk->dictionary.count = 0;
    if (offset >= 0 &&
        !read_page(file, offset, WP_PARQUET_DICTIONARY_PAGE, chunk->codec, &chunk->dictionary_page, &count))
        return false;
    WpSpan rest = wp_bytes_span(&chunk->dictionary_page);
    for (WpSpan text; count; count--) {
        if (!take_sized(&rest, &text) || !wp_text_is_clean(text)) return false;
        wp_vector_push(&chunk->dictionary, text);
    }
    return true;
}

static bool decode(WpSpan bytes, unsigned bits, size_t count, WpU32Vector *out)
{
    out->count = 0;
    uint32_t *values = wp_vector_reserve(out, count);
    out->count = count;
    return wp_hybrid_decode(bytes, bits, values, count);
}

/* A few bytes can claim a run of any length. But a row has each key at most once, and no keys take one level. */
static size_t tag_levels_max(const Reader *reader, size_t rows)
{
    return rows * MAX(1, reader->chunks[WP_COLUMN_TAG_KEY].dictionary.count);
}

/* The keys are read before the values. */
static bool read_chunk(WpSpan file, const WpThrift *meta, WpParquetColumn column, size_t rows, Reader *reader)
{
    const WpParquetColumnType type = wp_parquet_column_type(column);
    Chunk *chunk = &reader->chunks[column];
    chunk->codec = wp_thrift_integer(meta, 4);
    if (!read_page(file, wp_thrift_integer(meta, 9), WP_PARQUET_DATA_PAGE, chunk->codec, &chunk->data_page,
                   &chunk->values) ||
        (!type.in_map && chunk->values != rows))
        return false;
    if (!type.is_text) return chunk->data_page.size == rows * NUMBER_SIZE;
    if (!read_dictionary(file, wp_thrift_integer(meta, 11), chunk)) return false;

    WpSpan rest = wp_bytes_span(&chunk->data_page), repetition, levels;
    chunk->present = chunk->values;
    if (type.in_map) {
        if (chunk->values > tag_levels_max(reader, rows) || !take_sized(&rest, &repetition) ||
            !decode(repetition, 1, chunk->values, &chunk->repetition) || !take_sized(&rest, &levels) ||
            !decode(levels, 2, chunk->values, &chunk->levels))
            return false;
        for (size_t i = 0; i < chunk->values; i++)
            chunk->present -= chunk->levels.items[i] != type.defined;
    }
    if (!chunk->present) return true;
    if (!rest.size || !decode(wp_span_after(rest, 1), (uint8_t)rest.data[0], chunk->present, &chunk->indexes))
        return false;
    for (size_t i = 0; i < chunk->present; i++)
        if (chunk->indexes.items[i] >= chunk->dictionary.count) return false;
    return true;
}

/* As in any Parquet reader, an optional column that the file lacks is all NULL. */
static bool read_optional(WpSpan file, const WpThrift *columns, WpParquetColumn column, size_t rows, Reader *reader,
                          WpSpans *values)
{
    Chunk *chunk = &reader->chunks[column];
    WpSpan rest = {0}, levels;
    const bool is_there = wp_thrift_count(columns) > column;
    if (is_there) {
        const WpThrift *meta = wp_thrift_field(wp_thrift_item(columns, column), 3);
        chunk->codec = wp_thrift_integer(meta, 4);
        if (!read_page(file, wp_thrift_integer(meta, 9), WP_PARQUET_DATA_PAGE, chunk->codec, &chunk->data_page,
                       &chunk->values))
            return false;
        rest = wp_bytes_span(&chunk->data_page);
        if (chunk->values != rows || !take_sized(&rest, &levels) || !decode(levels, 1, rows, &chunk->levels))
            return false;
    }
    values->count = 0;
    for (size_t row = 0; row < rows; row++) {
        WpSpan value = {0};
        if (is_there && chunk->levels.items[row] && !take_sized(&rest, &value)) return false;
        wp_vector_push(values, value);
    }
    return true;
}

static WpSpan text_at(const Chunk *chunk, size_t index)
{
    return chunk->dictionary.items[chunk->indexes.items[index]];
}

static bool add_rows(Reader *reader, size_t rows, WpBatchBuilder *batch)
{
    const Chunk *keys = &reader->chunks[WP_COLUMN_TAG_KEY], *values = &reader->chunks[WP_COLUMN_TAG_VALUE];
    const int64_t *ids = (const int64_t *)reader->chunks[WP_COLUMN_ID].data_page.data;
    const double *lats = (const double *)reader->chunks[WP_COLUMN_LAT].data_page.data;
    const double *lons = (const double *)reader->chunks[WP_COLUMN_LON].data_page.data;
    if (keys->present != values->present) return false;
    size_t level = 0, tag = 0;
    for (size_t row = 0; row < rows; row++) {
        reader->tags.size = 0;
        do {
            if (level == keys->values || reader->tags.size > WP_PLACE_TAGS_MAX) return false;
            if (keys->levels.items[level++] != wp_parquet_column_type(WP_COLUMN_TAG_KEY).defined) continue;
            wp_tags_add(&reader->tags, text_at(keys, tag), text_at(values, tag));
            tag++;
        } while (level < keys->values && keys->repetition.items[level]);
        WpPlaceView place = {.kind = wp_kind_named(text_at(&reader->chunks[WP_COLUMN_KIND], row)),
                             .id = ids[row],
                             .tags = wp_bytes_span(&reader->tags),
                             .key = reader->row_keys.items[row]};
        if (place.key.size > WP_KEY_MAX || !wp_text_is_clean(place.key)) return false;
        if (reader->shapes.items[row].data) {
            if (!wp_wkb_read(reader->shapes.items[row], &reader->paths)) return false;
            place.shape = wp_shape_pack(&reader->paths, &reader->words);
        }
        if (place.kind == WP_KIND_COUNT || !wp_point_from_degrees(lons[row], lats[row], &place.point) ||
            !wp_batch_builder_add(batch, &place, NULL))
            return false;
    }
    return level == keys->values;
}

static bool read_row_group(WpSpan file, const WpThrift *group, Reader *reader, WpBatchBuilder *batch)
{
    static const WpParquetColumn needed[] = {WP_COLUMN_KIND, WP_COLUMN_ID,      WP_COLUMN_LAT,
                                             WP_COLUMN_LON,  WP_COLUMN_TAG_KEY, WP_COLUMN_TAG_VALUE};
    const size_t rows = wp_thrift_integer(group, 3);
    if (rows > WP_ROW_GROUP_ROWS) return false;
    for (size_t i = 0; i < G_N_ELEMENTS(needed); i++) {
        const WpThrift *meta = wp_thrift_field(wp_thrift_item(wp_thrift_field(group, 1), needed[i]), 3);
        if (!read_chunk(file, meta, needed[i], rows, reader)) return false;
    }
    return read_optional(file, wp_thrift_field(group, 1), WP_COLUMN_SHAPE, rows, reader, &reader->shapes) &&
           read_optional(file, wp_thrift_field(group, 1), WP_COLUMN_KEY, rows, reader, &reader->row_keys) &&
           add_rows(reader, rows, batch);
}

static bool read_footer(WpSpan file, WpThrift *footer)
{
    if (file.size < 12 || !wp_span_starts_with(file, WP_PARQUET_MAGIC) ||
        !wp_span_starts_with(wp_span_after(file, file.size - 4), WP_PARQUET_MAGIC))
        return false;
    const size_t size = wp_load_u32(file.data + file.size - 8);
    return size <= file.size - 12 && wp_compact_read(&(WpSpan){file.data + file.size - 8 - size, size}, footer);
}

/* With a visitor, the batch is emptied after each row group. */
static bool read_groups(WpSpan file, WpBatchBuilder *batch, WpBatchVisitor visit, void *context, GError **error)
{
    g_auto(WpThrift) footer = {0};
    if (!read_footer(file, &footer)) return wp_fail(error, WP_ERROR_DAMAGED, "the Parquet footer is damaged");
    g_auto(Reader) reader = {0};
    const WpThrift *groups = wp_thrift_field(&footer, 4);
    for (uint32_t i = 0; i < wp_thrift_count(groups); i++) {
        if (!read_row_group(file, wp_thrift_item(groups, i), &reader, batch))
            return wp_fail(error, WP_ERROR_DAMAGED, "Parquet row group %u is damaged", i);
        if (!visit || !wp_batch_builder_view(batch)->rows) continue;
        if (!visit(context, wp_batch_builder_view(batch), error)) return false;
        wp_batch_builder_reset(batch);
    }
    return true;
}

bool wp_parquet_read(WpSpan file, WpBatchBuilder *batch, GError **error)
{
    return read_groups(file, batch, NULL, NULL, error);
}

bool wp_parquet_read_groups(WpSpan file, WpBatchVisitor visit, void *context, GError **error)
{
    g_autoptr(WpBatchBuilder) batch = wp_batch_builder_new();
    return read_groups(file, batch, visit, context, error);
}
