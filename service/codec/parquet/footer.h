/* The metadata that ends a part. */
#pragma once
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

void wp_parquet_add_footer(WpBytes *file, const WpBatch *batch, const WpRowGroup *groups, size_t count);
