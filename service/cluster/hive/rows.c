#include "cluster/hive/rows.h"

/* A TColumn is a union, whose one member has the values (1) and a bit for each NULL (2). */
static const WpThrift *member_of(const WpHiveRows *rows, size_t column)
{
    return wp_thrift_item(wp_thrift_item(rows->columns, column), 0);
}

bool wp_hive_rows_init(WpHiveRows *rows, const WpThrift *row_set)
{
    *rows = (WpHiveRows){.columns = wp_thrift_field(row_set, 3)};
    rows->column_count = wp_thrift_count(rows->columns);
    rows->count = wp_thrift_count(wp_thrift_field(member_of(rows, 0), 1));
    for (size_t column = 0; column < rows->column_count; column++)
        if (wp_thrift_count(wp_thrift_field(member_of(rows, column), 1)) != rows->count) return false;
    /* Rows in either older form must not pass for an empty result. */
    return row_set && !wp_thrift_count(wp_thrift_field(row_set, 2)) && !wp_thrift_bytes(row_set, 4).size;
}

WpHiveValue wp_hive_value(const WpHiveRows *rows, size_t row, size_t column)
{
    static const WpHiveType types[] = {WP_HIVE_NULL,    WP_HIVE_BOOLEAN, WP_HIVE_INTEGER,
                                       WP_HIVE_INTEGER, WP_HIVE_INTEGER, WP_HIVE_INTEGER,
                                       WP_HIVE_REAL,    WP_HIVE_TEXT,    WP_HIVE_BINARY};
    const WpThrift *member = member_of(rows, column), *value = wp_thrift_item(wp_thrift_field(member, 1), row);
    const WpSpan nulls = wp_thrift_bytes(member, 2); /* it stops after the last NULL */
    if (!value || (size_t)member->field >= G_N_ELEMENTS(types) ||
        (row / 8 < nulls.size && nulls.data[row / 8] >> row % 8 & 1))
        return (WpHiveValue){.type = WP_HIVE_NULL, .bytes = {"", 0}};
    return (WpHiveValue){.type = types[member->field],
                         .integer = value->integer,
                         .real = value->real,
                         .bytes = value->bytes.data ? value->bytes : (WpSpan){"", 0}};
}
