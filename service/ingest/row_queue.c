#include "ingest/row_queue.h"
#include "base/threads.h"

enum { BLOCK_BYTES = 256 << 10, BLOCKS = 8, BYTES_WAITING_MAX = BLOCKS * BLOCK_BYTES };

/* A row in a block. Its positions, its paths and its texts follow. Its pointers say only which of those it has. */
typedef struct {
    WpRow row;
    WpXy point;
    uint32_t size, position_count, path_count, tags_size;
} Copy;

struct WpRowQueue {
    WpRowTaker take;
    void *context;
    WpBytes blocks[BLOCKS]; /* a ring */
    WpThreadPool *taker;

    /* These are the taker's, and lie apart from what the other thread changes for each row. */
    char apart[64];
    WpBytes tags;
    WpGeometry geometry;

    pthread_mutex_t mutex; /* for the members below */
    pthread_cond_t changed;
    size_t filled, taken, bytes_waiting;
    GError *failure;
};

static bool take_copy(WpRowQueue *self, const Copy *copy, GError **error)
{
    WpRow row = copy->row;
    const WpXy *positions = (const WpXy *)(copy + 1);
    const WpPath *paths = (const WpPath *)(positions + copy->position_count);
    const char *tags = (const char *)(paths + copy->path_count), *name = tags + copy->tags_size,
               *key = name + row.name.size;
    wp_geometry_reset(&self->geometry);
    for (uint32_t i = 0; i < copy->position_count; i++)
        wp_vector_push(&self->geometry.positions, positions[i]);
    for (uint32_t i = 0; i < copy->path_count; i++)
        wp_vector_push(&self->geometry.paths, paths[i]);
    self->tags.size = 0;
    wp_bytes_add(&self->tags, tags, copy->tags_size);
    row.tags = &self->tags;
    row.geometry = row.geometry ? &self->geometry : NULL;
    row.point = row.point ? &copy->point : NULL;
    row.name.data = row.name.data ? name : NULL;
    row.key.data = key;
    row.fault = row.fault ? key + row.key.size : NULL;
    return self->take(self->context, &row, error);
}

/* Only the taker changes `taken` and `failure`, so it may read them without the lock. */
static void take_block(void *queue)
{
    WpRowQueue *self = queue;
    const WpSpan block = wp_bytes_span(&self->blocks[self->taken % BLOCKS]);
    g_autoptr(GError) error = NULL;
    for (size_t at = 0; at < block.size && !self->failure && take_copy(self, (const Copy *)(block.data + at), &error);)
        at += ((const Copy *)(block.data + at))->size;
    WP_LOCKED(&self->mutex);
    if (error) self->failure = g_steal_pointer(&error);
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
    wp_bytes_clear(&self->tags);
    wp_geometry_clear(&self->geometry);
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

static char *put(char *at, const void *data, size_t size)
{
    return size ? mempcpy(at, data, size) : at;
}

bool wp_row_queue_push(WpRowQueue *self, const WpRow *row, GError **error)
{
    const WpGeometry *geometry = row->geometry ? row->geometry : &(WpGeometry){0};
    const size_t positions_size = geometry->positions.count * sizeof(WpXy),
                 paths_size = geometry->paths.count * sizeof(WpPath),
                 fault_size = row->fault ? strlen(row->fault) + 1 : 0,
                 size = (sizeof(Copy) + positions_size + paths_size + row->tags->size + row->name.size + row->key.size +
                         fault_size + 7) /
                        8 * 8;
    WpBytes *block = &self->blocks[self->filled % BLOCKS];
    Copy *copy = wp_bytes_extend(block, size);
    *copy = (Copy){.row = *row,
                   .point = row->point ? *row->point : (WpXy){0},
                   .size = size,
                   .position_count = geometry->positions.count,
                   .path_count = geometry->paths.count,
                   .tags_size = row->tags->size};
    char *at = put((char *)(copy + 1), geometry->positions.items, positions_size);
    at = put(at, geometry->paths.items, paths_size);
    at = put(at, row->tags->data, row->tags->size);
    at = put(at, row->name.data, row->name.size);
    at = put(at, row->key.data, row->key.size);
    put(at, row->fault, fault_size);
    if (block->size < BLOCK_BYTES) return true;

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
