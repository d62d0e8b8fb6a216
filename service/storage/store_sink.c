#include "storage/store_sink.h"
#include "base/threads.h"

enum { WRITERS = 3, WAIT_MS = 50 };

typedef struct {
    WpPartSink sink;
    const WpNewVersion *target;
    uint64_t buffer_size;
    WpProgress *progress;
    WpDeadline deadline;
    WpThreadPool *writers;

    pthread_mutex_t mutex; /* for the members below */
    pthread_cond_t changed;
    uint64_t waiting_bytes; /* of the parts that no writer has begun */
    size_t put_count, stored_count;
    GError *failure; /* the first */
} StoreSink;

typedef struct {
    StoreSink *sink;
    char *cell;
    GBytes *parquet;
} Write;

static bool store_part(StoreSink *self, const char *cell, GBytes *parquet, GError **error)
{
    int64_t since_us = wp_now_us();
    const bool stored = wp_deadline_check(&self->deadline, error) &&
                        wp_new_version_put(self->target, cell, parquet, &self->deadline, error);
    wp_progress_worked(self->progress, WP_STAGE_STORE, &since_us);
    return stored;
}

static void run_write(void *task)
{
    g_autofree Write *write = task;
    g_autoptr(GBytes) parquet = write->parquet;
    g_autofree char *cell = write->cell;
    StoreSink *self = write->sink;
    pthread_mutex_lock(&self->mutex);
    self->waiting_bytes -= g_bytes_get_size(parquet);
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->mutex);

    g_autoptr(GError) error = NULL;
    const bool stored = store_part(self, cell, parquet, &error);
    WP_LOCKED(&self->mutex);
    self->stored_count += stored;
    if (!stored && !self->failure) self->failure = g_steal_pointer(&error);
    if (!stored) self->deadline.cancelled = true;
    pthread_cond_broadcast(&self->changed);
}

/* The caller holds the mutex. */
static bool check_running(const StoreSink *self, GError **error)
{
    if (self->failure) g_propagate_error(error, g_error_copy(self->failure));
    return !self->failure && wp_deadline_check(&self->deadline, error);
}

static bool put(WpPartSink *sink, const char *cell, GBytes *given, GError **error)
{
    g_autoptr(GBytes) parquet = given;
    StoreSink *self = (StoreSink *)sink;
    if (wp_new_version_has(self->target, cell, parquet, &self->deadline)) return true;
    const int64_t since_us = wp_now_us();
    WP_LOCKED(&self->mutex);
    while (check_running(self, NULL) && self->waiting_bytes &&
           self->waiting_bytes + g_bytes_get_size(parquet) > self->buffer_size)
        wp_cond_wait_ms(&self->changed, &self->mutex, WAIT_MS);
    self->progress->waited_us[WP_STAGE_BUFFER] += wp_now_us() - since_us;
    if (!check_running(self, error)) return false;
    self->waiting_bytes += g_bytes_get_size(parquet);
    self->put_count++;
    const Write write = {.sink = self, .cell = g_strdup(cell), .parquet = g_steal_pointer(&parquet)};
    if (!wp_thread_pool_push(self->writers, g_memdup2(&write, sizeof write))) g_assert_not_reached();
    return true;
}

static bool await_writes(StoreSink *self, GError **error)
{
    WP_LOCKED(&self->mutex);
    wp_progress_begin(self->progress, WP_STAGE_STORE, self->put_count);
    while (check_running(self, error)) {
        self->progress->steps_done = self->stored_count;
        if (self->stored_count == self->put_count) return true;
        wp_cond_wait_ms(&self->changed, &self->mutex, WAIT_MS);
    }
    return false;
}

static bool commit(WpPartSink *sink, GBytes *manifest, WpPartSource *source, GError **error)
{
    StoreSink *self = (StoreSink *)sink;
    if (!await_writes(self, error)) return false;
    wp_progress_begin(self->progress, WP_STAGE_PUBLISH, 0);
    WP_AUTO_VECTOR WpU32Vector missing = {0};
    do {
        /* Somebody else has removed or changed these parts. */
        WP_FOR_EACH (part, &missing) {
            g_autoptr(GBytes) parquet = source->encode(source, *part, error);
            if (!parquet || !store_part(self, source->parts[*part].cell, parquet, error)) return false;
        }
        missing.count = 0;
        int64_t since_us = wp_now_us();
        if (!wp_new_version_commit(self->target, manifest, &missing, &self->deadline, error)) return false;
        wp_progress_worked(self->progress, WP_STAGE_PUBLISH, &since_us);
    } while (missing.count);
    return true;
}

static void sink_free(WpPartSink *sink)
{
    StoreSink *self = (StoreSink *)sink;
    self->deadline.cancelled = true;
    wp_thread_pool_free(self->writers);
    g_clear_error(&self->failure);
    g_free(self);
}

WpPartSink *wp_store_sink_new(const WpNewVersion *target, uint64_t buffer_size, WpProgress *progress,
                              const WpDeadline *deadline)
{
    StoreSink *self = g_new(StoreSink, 1);
    *self = (StoreSink){.sink = {.put = put, .commit = commit, .free = sink_free},
                        .target = target,
                        .buffer_size = buffer_size,
                        .progress = progress,
                        .deadline = {.parent = deadline},
                        .writers = wp_thread_pool_new(run_write, WRITERS, UINT_MAX),
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    return &self->sink;
}
