/* Hands rows from the thread that parses a file to another that makes places of them, in their order. */
#pragma once
#include "base/error.h"
#include "ingest/row_block.h"

typedef struct WpRowQueue WpRowQueue;

/* The thread starts only once there are many rows. */
WpRowQueue *wp_row_queue_new(WpRowTaker take, void *context);
void wp_row_queue_free(WpRowQueue *queue);

/* Copies the row, but borrows its `columns`. It may fail with the error of an earlier row. */
WP_MUST_USE bool wp_row_queue_push(WpRowQueue *queue, const WpRow *row, GError **error);

/* Returns once every row was taken, or one has failed. */
WP_MUST_USE bool wp_row_queue_drain(WpRowQueue *queue, GError **error);
