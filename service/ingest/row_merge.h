/* The tags of a row that is sent to a keyed dataset, given the row that is stored. It is pure logic. */
#pragma once
#include "ingest/row.h"
#include "model/query.h"

/* The rules for one file, and scratch space. It starts with the first two members set. */
typedef struct {
    const char *name_column; /* the dataset's, or NULL */
    const char *key_column;  /* NULL unless the dataset's rows have their key as a tag */
    WP_VECTOR(const char *) sent;
    WpBytes tags;
} WpRowMerge;

void wp_row_merge_clear(WpRowMerge *merge);

/* `sent` has the row's packed tags. `stored` has no batch for a new row. The columns in `frozen`, unless that is NULL,
 * stay as they are stored. The tags keep their stored order, and last until the next call. */
WpSpan wp_row_merge(WpRowMerge *merge, const WpRow *row, WpSpan sent, const WpHit *stored, const WpRowColumns *frozen);
