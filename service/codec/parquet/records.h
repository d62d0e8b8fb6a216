/* Puts the rows of a row group together from its columns. The caller takes each field that it wants once for each row.
 * The other columns are not read. */
#pragma once
#include "codec/parquet/column.h"

enum { WP_RECORD_TEXT_MAX = 1 << 20 };

/* One column, as the rows need it. */
typedef struct {
    WpColumnReader reader;
    bool is_open;
    bool is_copied; /* the caller wants `copies` */
    WpBytes copies; /* the text of each entry that was taken, or none for a null, with a NUL after each */
} WpRecordColumn;

/* It starts as {0}, and can be opened again. After a failure, which is in `pages`, every field is null. */
typedef struct {
    WpPageSource pages;
    const WpParquetField *root;
    const WpParquetGroup *group;
    WP_VECTOR(WpRecordColumn) columns;
    WpBytes scratch;
} WpRecords;

/* It borrows all three. */
void wp_records_open(WpRecords *records, const WpParquetInput *input, const WpParquetField *root,
                     const WpParquetGroup *group, uint64_t memory_max);
void wp_records_clear(WpRecords *records);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpRecords, wp_records_clear)

void wp_records_open_column(WpRecords *records, const WpParquetField *field);

/* The reader of a field's first leaf, for a caller that moves it on by itself. */
static inline WpColumnReader *wp_records_column(WpRecords *records, const WpParquetField *field)
{
    WpRecordColumn *column = &records->columns.items[field->column];
    if (G_UNLIKELY(!column->is_open)) wp_records_open_column(records, field);
    return &column->reader;
}

/* Takes a field that lies in no list, and appends its text, or JSON if it is not a single value. False for a null.
 * Stops with a failure once `out` is over WP_RECORD_TEXT_MAX. */
bool wp_records_add_text(WpRecords *records, const WpParquetField *field, WpBytes *out);

/* Whether the field is a map whose keys and values are single values. */
bool wp_field_is_flat_map(const WpParquetField *field);

/* Takes such a map, and appends a packed tag for each value that is not null, with the prefix before its key. */
void wp_records_add_tags(WpRecords *records, const WpParquetField *map, WpSpan prefix, WpBytes *tags);

/* Fails if anything has, or with `is_at_end` if a column has entries left. */
WP_MUST_USE bool wp_records_check(WpRecords *records, bool is_at_end, GError **error);
