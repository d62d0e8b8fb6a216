/* A batch of places as one GeoParquet 1.1 file, and back. docs/format.md has the schema. */
#pragma once
#include "codec/parquet/footer.h"
#include "model/batch.h"

enum { WP_ROW_GROUP_ROWS = 16384 }; /* the most */

/* The same rows always give the same bytes. The batch has at least one. */
WP_MUST_USE GBytes *wp_parquet_write(const WpBatch *batch, WpParquetCodec codec);

/* The same in steps, for a file of any size. Each appends the next bytes to `out`, and the last frees the contents. */
void wp_parquet_begin(WpParquetContents *contents, WpBytes *out);
void wp_parquet_add(WpParquetContents *contents, const WpBatch *batch, WpBytes *out);
void wp_parquet_end(WpParquetContents *contents, WpBytes *out);

/* Appends the rows of a file that wp_parquet_write made. Any other bytes fail with WP_ERROR_DAMAGED. */
WP_MUST_USE bool wp_parquet_read(WpSpan file, WpBatchBuilder *batch, GError **error);

/* The same, one row group at a time. */
typedef bool (*WpBatchVisitor)(void *context, const WpBatch *batch, GError **error);
WP_MUST_USE bool wp_parquet_read_groups(WpSpan file, WpBatchVisitor visit, void *context, GError **error);
