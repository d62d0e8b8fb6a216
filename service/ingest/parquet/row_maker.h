/* Makes rows of the records of a Parquet row group. */
#pragma once
#include "codec/csv/locator.h"
#include "ingest/parquet/table.h"

/* One thread's state. It starts as {0}. */
typedef struct {
    WpRecords records;
    const WpParquetTable *table;
    const WpReadContext *input;
    WpSpan folder_tags;
    WpCategoryMapper categories;
    WpCsvLocator locator;
    WpBytes tags, others; /* the latter has the cells that are no tags */
    WpBytes entries;      /* of the map in hand */
    WP_VECTOR(WpRange) ranges;
    WpSpans cells;
    WpXy point;
    char *fault;
} WpRowMaker;

/* Call it once `records` is open. `folder_tags` are packed, and every row gets them. */
WP_MUST_USE bool wp_row_maker_begin(WpRowMaker *maker, const WpParquetTable *table, const WpReadContext *input,
                                    WpSpan folder_tags, GError **error);
void wp_row_maker_clear(WpRowMaker *maker);

/* Gives the next row but for its number. It lasts until the next call. */
WP_MUST_USE bool wp_row_maker_next(WpRowMaker *maker, WpRow *row, GError **error);
