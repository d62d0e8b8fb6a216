/* One batch of a result, column by column as HiveServer2 sends it. */
#pragma once
#include "codec/thrift/value.h"

/* The types that a result's values are read as. */
typedef enum { WP_HIVE_NULL, WP_HIVE_BOOLEAN, WP_HIVE_INTEGER, WP_HIVE_REAL, WP_HIVE_TEXT, WP_HIVE_BINARY } WpHiveType;

/* One cell of a result. Its type says which member counts. */
typedef struct {
    WpHiveType type;
    int64_t integer;
    double real;
    WpSpan bytes; /* empty unless it is text or binary */
} WpHiveValue;

/* The rows that one fetch returned. */
typedef struct {
    const WpThrift *columns;
    size_t column_count, count;
} WpHiveRows;

/* It borrows a TRowSet. False unless it is in columns that are all of one length. */
bool wp_hive_rows_init(WpHiveRows *rows, const WpThrift *row_set);

/* NULL for a column that is not there. */
WpHiveValue wp_hive_value(const WpHiveRows *rows, size_t row, size_t column);
