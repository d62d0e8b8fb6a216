/* Reads the position of each row of a table. */
#pragma once
#include "codec/csv/layout.h"
#include "geo/geometry.h"

/* The caller sets `layout`, `columns`, `is_projected` and `may_be_unplaced`, and clears the geometry at the end. */
typedef struct {
    const WpCsvLayout *layout;
    size_t columns;
    bool is_projected;
    bool may_be_unplaced; /* a row whose position is empty is no fault */
    size_t first_row_cells;
    WpGeometry geometry; /* of the latest row, unless that is unplaced */
    bool is_unplaced;
    bool has_point; /* a download has coordinates beside its geometry */
    WpXy point;
} WpCsvLocator;

/* A row may end early. */
static inline WpSpan wp_csv_cell(const WpSpan *cells, size_t count, size_t column)
{
    return column < count ? cells[column] : (WpSpan){"", 0};
}

/* Fills the geometry and returns NULL, or returns the reason why the row is no place. */
char *wp_csv_locate(WpCsvLocator *self, const WpSpan *cells, size_t count);
