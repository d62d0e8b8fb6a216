/* A batch of places as one GeoParquet 1.1 file, and back. docs/format.md has the schema. */
#pragma once
#include "model/batch.h"

enum { WP_ROW_GROUP_ROWS = 16384 };

/* The same rows always give the same bytes. The batch has at least one. */
WP_MUST_USE GBytes *wp_parquet_write(const WpBatch *batch);

/* Appends the rows of a file that wp_parquet_write made. Any other bytes fail with WP_ERROR_DAMAGED. */
WP_MUST_USE bool wp_parquet_read(WpSpan file, WpBatchBuilder *batch, GError **error);
