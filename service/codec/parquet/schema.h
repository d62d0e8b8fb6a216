/* What the writer and the reader share. The numbers are those of parquet.thrift. */
#pragma once
#include <stdbool.h>

#define WP_PARQUET_MAGIC "PAR1"

enum {
    WP_PARQUET_BOOLEAN,
    WP_PARQUET_INT32,
    WP_PARQUET_INT64,
    WP_PARQUET_INT96,
    WP_PARQUET_FLOAT,
    WP_PARQUET_DOUBLE,
    WP_PARQUET_BYTE_ARRAY,
    WP_PARQUET_FIXED
};
enum { WP_PARQUET_REQUIRED, WP_PARQUET_OPTIONAL, WP_PARQUET_REPEATED };
enum {
    WP_PARQUET_PLAIN = 0,
    WP_PARQUET_PLAIN_DICTIONARY = 2,
    WP_PARQUET_RLE,
    WP_PARQUET_BIT_PACKED,
    WP_PARQUET_DELTA_BINARY_PACKED,
    WP_PARQUET_DELTA_LENGTH_BYTE_ARRAY,
    WP_PARQUET_DELTA_BYTE_ARRAY,
    WP_PARQUET_RLE_DICTIONARY,
    WP_PARQUET_BYTE_STREAM_SPLIT
};
enum { WP_PARQUET_DATA_PAGE = 0, WP_PARQUET_DICTIONARY_PAGE = 2, WP_PARQUET_DATA_PAGE_V2 };

/* The leaf columns of a part, in the file's order. */
typedef enum {
    WP_COLUMN_KIND,
    WP_COLUMN_ID,
    WP_COLUMN_LAT,
    WP_COLUMN_LON,
    WP_COLUMN_NAME,
    WP_COLUMN_SEARCH,
    WP_COLUMN_TAG_KEY,
    WP_COLUMN_TAG_VALUE,
    WP_COLUMN_GEOMETRY,
    WP_COLUMN_CATEGORY,
    WP_COLUMN_KEY,
    WP_COLUMN_SHAPE,
    WP_COLUMN_XMIN,
    WP_COLUMN_YMIN,
    WP_COLUMN_XMAX,
    WP_COLUMN_YMAX,
    WP_COLUMN_END,
} WpParquetColumn;

/* How one column is declared in the schema. */
typedef struct {
    const char *name;
    int type, repetition;
    unsigned defined; /* the definition level of a value that is there */
    bool is_text, in_map, in_bbox;
} WpParquetColumnType;

static inline WpParquetColumnType wp_parquet_column_type(WpParquetColumn column)
{
    return (const WpParquetColumnType[WP_COLUMN_END]){
        {"kind", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_REQUIRED, 0, .is_text = true},
        {"id", WP_PARQUET_INT64, WP_PARQUET_REQUIRED, 0},
        {"lat", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 0},
        {"lon", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 0},
        {"name", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 1, .is_text = true},
        {"search", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 1, .is_text = true},
        {"key", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_REQUIRED, 2, .is_text = true, .in_map = true},
        {"value", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 3, .is_text = true, .in_map = true},
        {"geometry", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_REQUIRED, 0},
        {"category", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 1, .is_text = true},
        {"key", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 1, .is_text = true},
        {"shape", WP_PARQUET_BYTE_ARRAY, WP_PARQUET_OPTIONAL, 1},
        {"xmin", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 1, .in_bbox = true},
        {"ymin", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 1, .in_bbox = true},
        {"xmax", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 1, .in_bbox = true},
        {"ymax", WP_PARQUET_DOUBLE, WP_PARQUET_REQUIRED, 1, .in_bbox = true},
    }[column];
}
