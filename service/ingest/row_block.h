/* Rows copied into one block of bytes, so that another thread can take them, or the same one under a lock. */
#pragma once
#include "base/error.h"
#include "ingest/row.h"

enum { WP_ROW_BLOCK_BYTES = 256 << 10 }; /* a block of this size is worth handing over */

typedef bool (*WpRowTaker)(void *context, const WpRow *row, GError **error);

/* Holds one unpacked row of a block. It starts as {0}. */
typedef struct {
    WpBytes tags;
    WpGeometry geometry;
} WpRowBuffer;

void wp_row_buffer_clear(WpRowBuffer *buffer);

void wp_row_block_add(WpBytes *block, const WpRow *row);

/* Calls `take` for each row in turn. */
WP_MUST_USE bool wp_row_block_take(WpSpan block, WpRowBuffer *buffer, WpRowTaker take, void *context, GError **error);
