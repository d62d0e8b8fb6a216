/* The metadata that ends a part. */
#pragma once
#include "codec/parquet/compression.h"
#include "codec/parquet/schema.h"
#include "model/batch.h"

/* Where one column of one row group lies. */
typedef struct {
    int64_t offset, data_offset; /* they differ when a dictionary page comes first */
    int64_t size, unpacked_size, values, nulls;
    bool has_range;
    char min[8], max[8];
} WpParquetChunk;

/* Where each column of one row group lies. */
typedef struct {
    int64_t rows;
    WpParquetChunk chunks[WP_COLUMN_END];
} WpRowGroup;

/* What the footer says of a file that is being written. */
typedef struct {
    WP_VECTOR(WpRowGroup) groups;
    WpParquetCodec codec;
    const char *attribution;            /* for a download, which has no manifest beside it; or NULL */
    const WpParquetColumnType *columns; /* NULL for places; otherwise so many plain ones, with no geometry */
    unsigned column_count;
    int64_t rows, size;
    WpBox box, shapes_box;
} WpParquetContents;

/* Records a row group that was just appended to `out` from `start` on. Its offsets count from the start of `out`, which
 * may hold only the latest part of the file. */
void wp_parquet_record_group(WpParquetContents *contents, WpRowGroup group, const WpBytes *out, size_t start);

void wp_parquet_add_footer(WpBytes *file, const WpParquetContents *contents);
