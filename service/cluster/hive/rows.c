#include "cluster/hive/rows.h"

/* Field numbers, as in Hive's TCLIService.thrift. */
enum { ROW_SET_ROWS = 2, ROW_SET_COLUMNS = 3, ROW_SET_BINARY_COLUMNS = 4 };
enum { COLUMN_VALUES = 1, COLUMN_NULLS = 2 };

/* A TColumn is a union, whose one member has the values and a bit for each NULL. */
static const WpThrift *member_of(const WpHiveRows *rows, size_t column)
{
    return wp_thrift_item(wp_thrift_item(rows->columns, column), 0);
}

bool wp_hive_rows_init(WpHiveRows *rows, const WpThrift *row_set)
{
    *rows = (WpHiveRows){.columns = wp_thrift_field(row_set, ROW_SET_COLUMNS)};
    rows->column_count = wp_thrift_count(rows->columns);
    rows->count = wp_thrift_count(wp_thrift_field(member_of(rows, 0), COLUMN_VALUES));
    for (size_t column = 0; column < rows->column_count; column++)
        if (wp_thrift_count(wp_thrift_field(member_of(rows, column), COLUMN_VALUES)) != rows->count) return false;
    /* Rows in either older form must not pass for an empty result. */
    return row_set && !wp_thrift_count(wp_thrift_field(row_set, ROW_SET_ROWS)) &&
           !wp_thrift_bytes(row_set, ROW_SET_BINARY_COLUMNS).size;
}

WpHiveValue wp_hive_value(const WpHiveRows *rows, size_t row, size_t column)
{
    static const WpHiveType types[] = {WP_HIVE_NULL,    WP_HIVE_BOOLEAN, WP_HIVE_INTEGER,
                                       WP_HIVE_INTEGER, WP_HIVE_INTEGER, WP_HIVE_INTEGER,
                                       WP_HIVE_REAL,    WP_HIVE_TEXT,    WP_HIVE_BINARY};
    const WpThrift *member = member_of(rows, column),
                   *value = wp_thrift_item(wp_thrift_field(member, COLUMN_VALUES), row);
    const WpSpan nulls = wp_thrift_bytes(member, COLUMN_NULLS); /* it stops after the last NULL */
    if (!value || (size_t)member->field >= G_N_ELEMENTS(types) ||
        (row / 8 < nulls.size && nulls.data[row / 8] >> row % 8 & 1))
        return (WpHiveValue){.type = WP_HIVE_NULL, .bytes = {"", 0}};
    return (WpHiveValue){.type = types[member->field],
                         .integer = value->integer,
                         .real = value->real,
                         .bytes = value->bytes.data ? value->bytes : (WpSpan){"", 0}};
}
