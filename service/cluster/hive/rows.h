/* One batch of a result, column by column as HiveServer2 sends it. */
#pragma once
#include "codec/thrift/value.h"

typedef enum { WP_HIVE_NULL, WP_HIVE_BOOLEAN, WP_HIVE_INTEGER, WP_HIVE_REAL, WP_HIVE_TEXT, WP_HIVE_BINARY } WpHiveType;

typedef struct {
    WpHiveType type;
    int64_t integer;
    double real;
    WpSpan bytes; /* empty unless it is text or binary */
} WpHiveValue;

typedef struct {
    const WpThrift *columns;
    size_t column_count, count;
} WpHiveRows;

/* Borrows a TRowSet. False unless it is in columns that are all of one length. */
bool wp_hive_rows_init(WpHiveRows *rows, const WpThrift *row_set);

/* NULL for a column that is not there. */
WpHiveValue wp_hive_value(const WpHiveRows *rows, size_t row, size_t column);
