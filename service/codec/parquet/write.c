/* Each column chunk is one data page, after a dictionary page where values repeat. */
#include "codec/geometry.h"
#include "codec/parquet/hybrid.h"
#include "codec/parquet/page.h"
#include "codec/parquet/parquet.h"

typedef struct {
    const WpBatch *batch;
    uint32_t first, end; /* the row group */
    WpBytes file, page;
    WpU32Vector levels, repetition, indexes;

    /* The column of shapes leaves these two for the four of their boxes. */
    WpBytes shape_levels;
    WP_VECTOR(WpBox) boxes;
    WpPageCompressor compressor;
    WpPageContent content;
} Writer;

/* Compresses the page into the file, and empties it. */
static void flush_page(Writer *writer, WpParquetChunk *chunk, int type, size_t values, int encoding)
{
    wp_parquet_add_page(&writer->file, chunk, &writer->compressor,
                        (WpPage){wp_bytes_span(&writer->page), writer->content, type, encoding, values});
    writer->page.size = 0;
}

static void flush_plain(Writer *writer, WpParquetChunk *chunk)
{
    flush_page(writer, chunk, WP_PARQUET_DATA_PAGE, writer->end - writer->first, WP_PARQUET_PLAIN);
}

static void add_string(Writer *writer, WpSpan text)
{
    const uint32_t size = text.size;
    memcpy(mempcpy(wp_bytes_extend(&writer->page, sizeof size + size), &size, sizeof size), text.data, size);
}

/* These two go around bytes whose size comes before them. */
static size_t begin_sized(Writer *writer)
{
    wp_bytes_add_u32(&writer->page, 0);
    return writer->page.size;
}

static void end_sized(Writer *writer, size_t start)
{
    const uint32_t size = (uint32_t)(writer->page.size - start);
    memcpy(writer->page.data + start - sizeof size, &size, sizeof size);
}

/* Moves `levels` to the page. */
static void add_levels(Writer *writer, WpU32Vector *levels, unsigned highest)
{
    const size_t start = begin_sized(writer);
    wp_hybrid_encode(&writer->page, levels->items, levels->count, g_bit_storage(highest));
    end_sized(writer, start);
    levels->count = 0;
}

static void flush_indexes(Writer *writer, WpParquetChunk *chunk, size_t values, uint32_t dictionary_size)
{
    const unsigned bits = g_bit_storage(dictionary_size - 1);
    wp_bytes_add_byte(&writer->page, (int)bits);
    wp_hybrid_encode(&writer->page, writer->indexes.items, writer->indexes.count, bits);
    writer->indexes.count = 0;
    flush_page(writer, chunk, WP_PARQUET_DATA_PAGE, values, WP_PARQUET_RLE_DICTIONARY);
}

static void write_kinds(Writer *writer, WpParquetChunk *chunk)
{
    uint32_t index_of[WP_KIND_COUNT], count = 0;
    memset(index_of, 0xff, sizeof index_of);
    for (uint32_t row = writer->first; row < writer->end; row++) {
        const WpKind kind = wp_batch_kind(writer->batch, row);
        if (index_of[kind] == WP_ABSENT) {
            index_of[kind] = count++;
            add_string(writer, wp_span_of_text(wp_kind_name(kind)));
        }
        wp_vector_push(&writer->indexes, index_of[kind]);
    }
    flush_page(writer, chunk, WP_PARQUET_DICTIONARY_PAGE, count, WP_PARQUET_PLAIN);
    flush_indexes(writer, chunk, writer->end - writer->first, count);
}

static void set_range(WpParquetChunk *chunk, const void *min, const void *max)
{
    chunk->has_range = true;
    memcpy(chunk->min, min, sizeof chunk->min);
    memcpy(chunk->max, max, sizeof chunk->max);
}

static void set_degrees_range(WpParquetChunk *chunk, int32_t min_e7, int32_t max_e7)
{
    /* The format wants a zero minimum written as -0.0. */
    set_range(chunk, &(double){min_e7 ? wp_degrees(min_e7) : -0.0}, &(double){wp_degrees(max_e7)});
}

static void write_ids(Writer *writer, WpParquetChunk *chunk)
{
    int64_t min = INT64_MAX, max = INT64_MIN;
    char *at = wp_bytes_extend(&writer->page, (writer->end - writer->first) * sizeof(int64_t));
    for (uint32_t row = writer->first; row < writer->end; row++) {
        const int64_t id = wp_batch_id(writer->batch, row);
        min = MIN(min, id);
        max = MAX(max, id);
        at = mempcpy(at, &id, sizeof id);
    }
    set_range(chunk, &min, &max);
    flush_plain(writer, chunk);
}

static void write_degrees(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    int32_t min = INT32_MAX, max = INT32_MIN;
    const WpPoint *points = writer->batch->points;
    char *at = wp_bytes_extend(&writer->page, (writer->end - writer->first) * sizeof(double));
    for (size_t row = writer->first, end = writer->end; row < end; row++) {
        const int32_t e7 = column == WP_COLUMN_LAT ? points[row].lat_e7 : points[row].lon_e7;
        min = MIN(min, e7);
        max = MAX(max, e7);
        at = mempcpy(at, &(double){wp_degrees(e7)}, sizeof(double));
    }
    set_degrees_range(chunk, min, max);
    flush_plain(writer, chunk);
}

static void write_optional_text(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    const WpBatch *batch = writer->batch;
    const uint32_t rows = writer->end - writer->first;
    g_autofree WpSpan *texts = g_new(WpSpan, rows);
    for (uint32_t i = 0; i < rows; i++) {
        texts[i] = wp_batch_search(batch, writer->first + i);
        if (column == WP_COLUMN_NAME && texts[i].data)
            texts[i] = wp_batch_tag(batch, writer->first + i, batch->name_key);
        wp_vector_push(&writer->levels, texts[i].data != NULL);
        chunk->nulls += !texts[i].data;
    }
    add_levels(writer, &writer->levels, 1);
    for (uint32_t i = 0; i < rows; i++)
        if (texts[i].data) add_string(writer, texts[i]);
    flush_plain(writer, chunk);
}

/* Writes the dictionary page of the tags' keys or values, fills `indexes`, and returns the dictionary's size. */
static uint32_t write_tag_dictionary(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    const WpBatch batch = *writer->batch; /* a copy, which the compiler knows that no store below changes */
    const bool keys = column == WP_COLUMN_TAG_KEY;
    const WpDictionary *texts = keys ? &batch.keys : &batch.values;
    const uint32_t first = wp_packed_at(batch.tag_starts, writer->first),
                   end = wp_packed_at(batch.tag_starts, writer->end);
    g_autofree uint32_t *numbers = g_new0(uint32_t, texts->count + 1); /* in the dictionary, from 1 */
    g_autofree uint32_t *ids = g_new0(uint32_t, texts->count + 1);
    uint32_t *indexes = wp_vector_reserve(&writer->indexes, end - first), count = 0;
    WP_AUTO_VECTOR WpU32Vector room = {0};
    const uint32_t *tags = wp_packed_u32s(batch.tags, end, &room);
    /* Whether a text is new cannot be predicted, so this has no branch for it. */
    for (uint32_t i = first; i < end; i++) {
        const WpPairInfo pair = wp_batch_pair_info(&batch, tags[i]);
        const uint32_t id = ids[count] = keys ? pair.key : pair.value, is_new = !numbers[id];
        count += is_new;
        indexes[i - first] = (numbers[id] |= count & -is_new) - 1;
    }
    for (uint32_t i = 0; i < count; i++)
        add_string(writer, wp_dictionary_get(texts, ids[i]));
    writer->indexes.count = end - first;
    if (count) flush_page(writer, chunk, WP_PARQUET_DICTIONARY_PAGE, count, WP_PARQUET_PLAIN);
    return count;
}

/* A row with no tags gets a NULL map, since Hive's vectorised reader mistakes an empty one. */
static void write_tags(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    const uint32_t dictionary_size = write_tag_dictionary(writer, chunk, column);
    const uint32_t defined = wp_parquet_column_type(column).defined;
    const size_t most = writer->indexes.count + writer->end - writer->first;
    uint32_t *repetition = wp_vector_reserve(&writer->repetition, most);
    uint32_t *levels = wp_vector_reserve(&writer->levels, most);
    for (size_t i = 0; i < most; i++) {
        repetition[i] = 1;
        levels[i] = defined;
    }
    size_t values = 0;
    for (uint32_t row = writer->first; row < writer->end; row++) {
        repetition[values] = 0;
        const uint32_t count = wp_batch_tag_count(writer->batch, row);
        values += count;
        if (count) continue;
        levels[values++] = 0;
        chunk->nulls++;
    }
    writer->repetition.count = writer->levels.count = values;
    add_levels(writer, &writer->repetition, 1);
    add_levels(writer, &writer->levels, defined);
    if (dictionary_size)
        flush_indexes(writer, chunk, values, dictionary_size);
    else
        flush_plain(writer, chunk);
}

static void write_geometry(Writer *writer, WpParquetChunk *chunk)
{
    for (uint32_t row = writer->first; row < writer->end; row++) {
        const size_t start = begin_sized(writer);
        wp_wkb_add_point(&writer->page, writer->batch->points[row], 0);
        end_sized(writer, start);
    }
    flush_plain(writer, chunk);
}

/* Moves `levels` to the page, for a column that has a value wherever its level is 1. */
static void add_presence(Writer *writer, WpParquetChunk *chunk)
{
    WP_FOR_EACH (level, &writer->levels)
        chunk->nulls += !*level;
    add_levels(writer, &writer->levels, 1);
}

/* The same for a column that has a value wherever a row's range in `starts` is not empty. */
static void add_presence_by_range(Writer *writer, WpParquetChunk *chunk, WpPacked starts)
{
    const uint32_t rows = writer->end - writer->first, first = writer->first;
    uint32_t *levels = wp_vector_reserve(&writer->levels, rows);
    for (uint32_t i = 0, start = wp_packed_at(starts, first); i < rows; i++) {
        const uint32_t end = wp_packed_at(starts, first + i + 1);
        levels[i] = start != end;
        start = end;
    }
    writer->levels.count = rows;
    add_presence(writer, chunk);
}

static void write_categories(Writer *writer, WpParquetChunk *chunk)
{
    const WpBatch *batch = writer->batch;
    g_autofree uint32_t *numbers = g_new0(uint32_t, wp_categories()->categories.count); /* in the dictionary, from 1 */
    uint32_t count = 0;
    for (uint32_t row = writer->first; row < writer->end; row++) {
        const WpCategoryList categories = wp_batch_categories(batch, row);
        wp_vector_push(&writer->levels, categories.count > 0);
        if (!categories.count) continue;
        uint32_t *number = &numbers[categories.items[0]];
        if (!*number) {
            *number = ++count;
            add_string(writer, wp_batch_category(batch, row));
        }
        wp_vector_push(&writer->indexes, *number - 1);
    }
    if (count) flush_page(writer, chunk, WP_PARQUET_DICTIONARY_PAGE, count, WP_PARQUET_PLAIN);
    add_presence(writer, chunk);
    if (count)
        flush_indexes(writer, chunk, writer->end - writer->first, count);
    else
        flush_plain(writer, chunk);
}

static void write_keys(Writer *writer, WpParquetChunk *chunk)
{
    add_presence_by_range(writer, chunk, writer->batch->row_key_starts);
    for (uint32_t row = writer->first; row < writer->end; row++)
        if (wp_batch_row_key(writer->batch, row).size) add_string(writer, wp_batch_row_key(writer->batch, row));
    flush_plain(writer, chunk);
}

static void write_shapes(Writer *writer, WpParquetChunk *chunk)
{
    add_presence_by_range(writer, chunk, writer->batch->shape_starts);
    writer->shape_levels.size = writer->boxes.count = 0;
    wp_bytes_add(&writer->shape_levels, writer->page.data, writer->page.size);
    for (uint32_t row = writer->first; row < writer->end; row++) {
        const WpShape *shape = wp_batch_shape(writer->batch, row);
        if (!shape) continue;
        wp_vector_push(&writer->boxes, shape->box);
        const size_t start = begin_sized(writer);
        wp_wkb_add(&writer->page, shape, 0);
        end_sized(writer, start);
    }
    flush_plain(writer, chunk);
}

static void write_box_edges(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    wp_bytes_add(&writer->page, writer->shape_levels.data, writer->shape_levels.size);
    chunk->nulls = writer->end - writer->first - (int64_t)writer->boxes.count;
    int32_t min = INT32_MAX, max = INT32_MIN;
    WP_FOR_EACH (box, &writer->boxes) {
        const int32_t e7 = (const int32_t[]){box->west, box->south, box->east, box->north}[column - WP_COLUMN_XMIN];
        min = MIN(min, e7);
        max = MAX(max, e7);
        wp_bytes_add(&writer->page, &(double){wp_degrees(e7)}, sizeof(double));
    }
    if (min <= max) set_degrees_range(chunk, min, max);
    flush_plain(writer, chunk);
}

static void write_chunk(Writer *writer, WpParquetChunk *chunk, WpParquetColumn column)
{
    chunk->offset = (int64_t)writer->file.size;
    writer->content = wp_parquet_column_type(column).type == WP_PARQUET_DOUBLE ? WP_PAGE_DEGREES
                      : column == WP_COLUMN_SHAPE                              ? WP_PAGE_SHAPES
                      : column == WP_COLUMN_GEOMETRY || column == WP_COLUMN_ID ? WP_PAGE_RECORDS
                                                                               : WP_PAGE_TEXT;
    if (column == WP_COLUMN_KIND)
        write_kinds(writer, chunk);
    else if (column == WP_COLUMN_ID)
        write_ids(writer, chunk);
    else if (column == WP_COLUMN_LAT || column == WP_COLUMN_LON)
        write_degrees(writer, chunk, column);
    else if (column == WP_COLUMN_NAME || column == WP_COLUMN_SEARCH)
        write_optional_text(writer, chunk, column);
    else if (column == WP_COLUMN_GEOMETRY)
        write_geometry(writer, chunk);
    else if (column == WP_COLUMN_CATEGORY)
        write_categories(writer, chunk);
    else if (column == WP_COLUMN_KEY)
        write_keys(writer, chunk);
    else if (column == WP_COLUMN_SHAPE)
        write_shapes(writer, chunk);
    else if (column >= WP_COLUMN_XMIN)
        write_box_edges(writer, chunk, column);
    else
        write_tags(writer, chunk, column);
    chunk->size = (int64_t)writer->file.size - chunk->offset;
}

void wp_parquet_begin(WpParquetContents *contents, WpBytes *out)
{
    *contents =
        (WpParquetContents){.size = (int64_t)strlen(WP_PARQUET_MAGIC), .box = WP_BOX_EMPTY, .shapes_box = WP_BOX_EMPTY};
    wp_bytes_add_text(out, WP_PARQUET_MAGIC);
}

void wp_parquet_add(WpParquetContents *contents, const WpBatch *batch, WpBytes *out)
{

    Writer writer = {.batch = batch, .file = *out, .compressor = {contents->codec}};
    while (writer.end < batch->rows) {
        writer.first = writer.end;
        writer.end = MIN(writer.first + WP_ROW_GROUP_ROWS, batch->rows);
        const size_t start = writer.file.size;
        WpRowGroup group = {.rows = writer.end - writer.first};
        for (WpParquetColumn column = 0; column < WP_COLUMN_END; column++)
            write_chunk(&writer, &group.chunks[column], column);
        wp_parquet_record_group(contents, group, &writer.file, start);
    }
    *out = writer.file;
    contents->box = wp_box_union(contents->box, wp_batch_box(batch));
    contents->shapes_box = wp_box_union(contents->shapes_box, wp_batch_shapes_box(batch));
    wp_bytes_clear(&writer.page);
    wp_bytes_clear(&writer.shape_levels);
    wp_vector_clear(&writer.boxes);
    wp_vector_clear(&writer.levels);
    wp_vector_clear(&writer.repetition);
    wp_vector_clear(&writer.indexes);
    wp_page_compressor_clear(&writer.compressor);
}

void wp_parquet_end(WpParquetContents *contents, WpBytes *out)
{
    wp_parquet_add_footer(out, contents);
    wp_vector_clear(&contents->groups);
}

GBytes *wp_parquet_write(const WpBatch *batch, WpParquetCodec codec)
{
    WpParquetContents contents;
    WpBytes file = {0};
    wp_parquet_begin(&contents, &file);
    contents.codec = codec;
    wp_parquet_add(&contents, batch, &file);
    wp_parquet_end(&contents, &file);
    return wp_bytes_steal(&file);
}
