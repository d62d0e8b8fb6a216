#include "ingest/row_queue.h"
#include "base/threads.h"

enum { BLOCKS = 8, BYTES_WAITING_MAX = BLOCKS * WP_ROW_BLOCK_BYTES };

struct WpRowQueue {
    WpRowTaker take;
    void *context;
    WpBytes blocks[BLOCKS]; /* a ring */
    WpThreadPool *taker;

    /* Only the taker uses `buffer`. The padding keeps it off the cache line that the other thread writes for each row.
     */
    char padding[64];
    WpRowBuffer buffer;

    pthread_mutex_t mutex; /* for the members below */
    pthread_cond_t changed;
    size_t filled, taken, bytes_waiting;
    GError *failure;
};

/* Only the taker changes `taken` and `failure`, so it may read them without the lock. */
static void take_block(void *queue)
{
    WpRowQueue *self = queue;
    const WpSpan block = wp_bytes_span(&self->blocks[self->taken % BLOCKS]);
    g_autoptr(GError) error = NULL;
    const bool is_taken = self->failure || wp_row_block_take(block, &self->buffer, self->take, self->context, &error);
    WP_LOCKED(&self->mutex);
    if (!is_taken) self->failure = g_steal_pointer(&error);
    self->taken++;
    self->bytes_waiting -= block.size;
    pthread_cond_signal(&self->changed);
}

WpRowQueue *wp_row_queue_new(WpRowTaker take, void *context)
{
    WpRowQueue *self = g_new(WpRowQueue, 1);
    *self = (WpRowQueue){.take = take,
                         .context = context,
                         .taker = wp_thread_pool_new(take_block, 1, BLOCKS),
                         .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER};
    return self;
}

void wp_row_queue_free(WpRowQueue *self)
{
    wp_thread_pool_free(self->taker);
    for (size_t i = 0; i < BLOCKS; i++)
        wp_bytes_clear(&self->blocks[i]);
    wp_row_buffer_clear(&self->buffer);
    g_clear_error(&self->failure);
    g_free(self);
}

/* Waits until at most so many blocks are not yet taken. */
static bool await_taker(WpRowQueue *self, size_t most, GError **error)
{
    WP_LOCKED(&self->mutex);
    while (self->filled - self->taken > most || self->bytes_waiting > 2 * BYTES_WAITING_MAX)
        pthread_cond_wait(&self->changed, &self->mutex);
    if (self->failure) g_propagate_error(error, g_error_copy(self->failure));
    return !self->failure;
}

static void end_block(WpRowQueue *self)
{
    WP_LOCKED(&self->mutex);
    self->bytes_waiting += self->blocks[self->filled++ % BLOCKS].size;
}

/* One huge row must not leave each block of the ring that large. */
static void begin_block(WpRowQueue *self)
{
    WpBytes *block = &self->blocks[self->filled % BLOCKS];
    if (block->capacity > BYTES_WAITING_MAX) wp_bytes_clear(block);
    block->size = 0;
}

bool wp_row_queue_push(WpRowQueue *self, const WpRow *row, GError **error)
{
    WpBytes *block = &self->blocks[self->filled % BLOCKS];
    wp_row_block_add(block, row);
    if (block->size < WP_ROW_BLOCK_BYTES) return true;

    end_block(self);
    if (!wp_thread_pool_push(self->taker, self)) g_assert_not_reached();
    const bool is_sound = await_taker(self, BLOCKS - 1, error);
    begin_block(self);
    return is_sound;
}

bool wp_row_queue_drain(WpRowQueue *self, GError **error)
{
    if (!await_taker(self, 0, error)) return false;
    end_block(self);
    take_block(self);
    begin_block(self);
    return await_taker(self, 0, error);
}
