#include "codec/parquet/footer.h"
#include "codec/thrift/compact.h"
#include "model/manifest.h"

typedef enum { UNANNOTATED = -1, ANNOTATED_TEXT, ANNOTATED_MAP } Annotation;
enum { ABSENT = -1 };

static void add_element(WpCompactWriter *out, const char *name, int type, int repetition, int children,
                        Annotation annotation)
{
    wp_compact_begin(out, WP_COMPACT_ELEMENT);
    if (type != ABSENT) wp_compact_i32(out, 1, type);
    if (repetition != ABSENT) wp_compact_i32(out, 3, repetition);
    wp_compact_binary(out, 4, wp_span_of_text(name));
    if (children) wp_compact_i32(out, 5, children);
    if (annotation != UNANNOTATED) {
        wp_compact_i32(out, 6, annotation); /* converted_type */
        wp_compact_begin(out, 10);          /* the same as a LogicalType, whose members count from 1 */
        wp_compact_begin(out, annotation + 1);
        wp_compact_end(out);
        wp_compact_end(out);
    }
    wp_compact_end(out);
}

static unsigned count_columns(const WpParquetContents *contents)
{
    return contents->columns ? contents->column_count : WP_COLUMN_END;
}

static WpParquetColumnType type_of(const WpParquetContents *contents, unsigned column)
{
    return contents->columns ? contents->columns[column] : wp_parquet_column_type(column);
}

void wp_parquet_record_group(WpParquetContents *contents, WpRowGroup group, const WpBytes *out, size_t start)
{
    const int64_t offset_of_out = contents->size - (int64_t)start;
    for (unsigned column = 0; column < count_columns(contents); column++) {
        group.chunks[column].offset += offset_of_out;
        group.chunks[column].data_offset += offset_of_out;
    }
    wp_vector_push(&contents->groups, group);
    contents->size = offset_of_out + (int64_t)out->size;
    contents->rows += group.rows;
}

static void add_schema(WpCompactWriter *out, const WpParquetContents *contents)
{
    enum { INNER_GROUPS = 3, TAG_LEAVES = 2, BBOX_LEAVES = 4 };
    const int count = (int)count_columns(contents);
    const bool is_flat = contents->columns;
    wp_compact_list(out, 2, WP_COMPACT_STRUCT, 1 + count + (is_flat ? 0 : INNER_GROUPS));
    add_element(out, "schema", ABSENT, ABSENT, is_flat ? count : count - (TAG_LEAVES - 1) - (BBOX_LEAVES - 1),
                UNANNOTATED);
    for (int column = 0; column < count; column++) {
        const WpParquetColumnType type = type_of(contents, column);
        if (type.in_map && column == WP_COLUMN_TAG_KEY) {
            add_element(out, "tags", ABSENT, WP_PARQUET_OPTIONAL, 1, ANNOTATED_MAP);
            add_element(out, "key_value", ABSENT, WP_PARQUET_REPEATED, TAG_LEAVES, UNANNOTATED);
        }
        if (type.in_bbox && column == WP_COLUMN_XMIN)
            add_element(out, "bbox", ABSENT, WP_PARQUET_OPTIONAL, BBOX_LEAVES, UNANNOTATED);
        add_element(out, type.name, type.type, type.repetition, 0, type.is_text ? ANNOTATED_TEXT : UNANNOTATED);
    }
}

static void add_chunk(WpCompactWriter *out, WpParquetCodec codec, WpParquetColumnType type, const WpParquetChunk *chunk)
{
    const bool has_dictionary = chunk->offset != chunk->data_offset;
    wp_compact_begin(out, WP_COMPACT_ELEMENT);
    wp_compact_i64(out, 2, 0); /* file_offset: obsolete, yet required */
    wp_compact_begin(out, 3);
    wp_compact_i32(out, 1, type.type);
    wp_compact_list(out, 2, WP_COMPACT_I32, has_dictionary ? 3 : 2);
    wp_compact_i32(out, WP_COMPACT_ELEMENT, WP_PARQUET_PLAIN);
    wp_compact_i32(out, WP_COMPACT_ELEMENT, WP_PARQUET_RLE);
    if (has_dictionary) wp_compact_i32(out, WP_COMPACT_ELEMENT, WP_PARQUET_RLE_DICTIONARY);
    const char *path[] = {"tags", type.in_map ? "key_value" : "bbox", type.name};
    const int depth = type.in_map ? 3 : type.in_bbox ? 2 : 1;
    wp_compact_list(out, 3, WP_COMPACT_BINARY, depth);
    for (int i = 3 - depth; i < 3; i++)
        wp_compact_binary(out, WP_COMPACT_ELEMENT, wp_span_of_text(path[i]));
    wp_compact_i32(out, 4, wp_parquet_codec_number(codec));
    wp_compact_i64(out, 5, chunk->values);
    wp_compact_i64(out, 6, chunk->unpacked_size);
    wp_compact_i64(out, 7, chunk->size);
    wp_compact_i64(out, 9, chunk->data_offset);
    if (has_dictionary) wp_compact_i64(out, 11, chunk->offset);
    wp_compact_begin(out, 12);
    wp_compact_i64(out, 3, chunk->nulls);
    if (chunk->has_range) {
        wp_compact_binary(out, 5, (WpSpan){chunk->max, sizeof chunk->max});
        wp_compact_binary(out, 6, (WpSpan){chunk->min, sizeof chunk->min});
    }
    wp_compact_end(out);
    wp_compact_end(out);
    wp_compact_end(out);
}

static void add_row_group(WpCompactWriter *out, const WpParquetContents *contents, const WpRowGroup *group)
{
    int64_t size = 0, unpacked_size = 0;
    wp_compact_begin(out, WP_COMPACT_ELEMENT);
    wp_compact_list(out, 1, WP_COMPACT_STRUCT, count_columns(contents));
    for (unsigned column = 0; column < count_columns(contents); column++) {
        add_chunk(out, contents->codec, type_of(contents, column), &group->chunks[column]);
        size += group->chunks[column].size;
        unpacked_size += group->chunks[column].unpacked_size;
    }
    wp_compact_i64(out, 2, unpacked_size);
    wp_compact_i64(out, 3, group->rows);
    wp_compact_i64(out, 5, group->chunks[0].offset);
    wp_compact_i64(out, 6, size);
    wp_compact_end(out);
}

/* An empty list of types allows any. */
static json_t *describe_shapes(WpBox box)
{
    return json_pack("{s:s, s:[], s:s, s:o*, s:{s:{s:[s, s], s:[s, s], s:[s, s], s:[s, s]}}}", "encoding", "WKB",
                     "geometry_types", "orientation", "counterclockwise", "bbox",
                     wp_box_is_empty(box) ? NULL : wp_box_json(box), "covering", "bbox", "xmin", "bbox", "xmin", "ymin",
                     "bbox", "ymin", "xmax", "bbox", "xmax", "ymax", "bbox", "ymax");
}

static void add_key_value(WpCompactWriter *out, const char *key, WpSpan value)
{
    wp_compact_begin(out, WP_COMPACT_ELEMENT);
    wp_compact_binary(out, 1, wp_span_of_text(key));
    wp_compact_binary(out, 2, value);
    wp_compact_end(out);
}

static void add_key_values(WpCompactWriter *out, const WpParquetContents *contents)
{
    /* With no "crs", coordinates are WGS84 longitude and latitude. */
    g_autoptr(json_t) geo =
        json_pack("{s:s, s:s, s:{s:{s:s, s:[s], s:o*}, s:o}}", "version", "1.1.0", "primary_column", "geometry",
                  "columns", "geometry", "encoding", "WKB", "geometry_types", "Point", "bbox",
                  contents->rows ? wp_box_json(contents->box) : NULL, "shape", describe_shapes(contents->shapes_box));
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, geo);
    wp_compact_list(out, 5, WP_COMPACT_STRUCT, 1 + (contents->attribution != NULL));
    add_key_value(out, "geo", wp_bytes_span(&text));
    if (contents->attribution) add_key_value(out, "attribution", wp_span_of_text(contents->attribution));
}

void wp_parquet_add_footer(WpBytes *file, const WpParquetContents *contents)
{
    const size_t start = file->size;
    WpCompactWriter out = {.out = file};
    wp_compact_i32(&out, 1, 1);
    add_schema(&out, contents);
    wp_compact_i64(&out, 3, contents->rows);
    wp_compact_list(&out, 4, WP_COMPACT_STRUCT, contents->groups.count);
    WP_FOR_EACH (group, &contents->groups)
        add_row_group(&out, contents, group);
    if (!contents->columns) add_key_values(&out, contents);
    wp_compact_binary(&out, 6, wp_span_of_text("waypost version " WAYPOST_VERSION " (build 0)"));
    /* Readers ignore minimum and maximum unless each column declares its type's own order. */
    wp_compact_list(&out, 7, WP_COMPACT_STRUCT, count_columns(contents));
    for (unsigned column = 0; column < count_columns(contents); column++) {
        wp_compact_begin(&out, WP_COMPACT_ELEMENT);
        wp_compact_begin(&out, 1);
        wp_compact_end(&out);
        wp_compact_end(&out);
    }
    wp_compact_end(&out);
    wp_bytes_add_u32(file, (uint32_t)(file->size - start));
    wp_bytes_add_text(file, WP_PARQUET_MAGIC);
}
