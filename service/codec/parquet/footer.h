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
} WpChunk;

typedef struct {
    int64_t rows;
    WpChunk chunks[WP_COLUMN_END];
} WpRowGroup;

void wp_parquet_add_footer(WpBytes *file, const WpTable *table, const WpRowGroup *groups, size_t count);
