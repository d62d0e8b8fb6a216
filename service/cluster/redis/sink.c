#include "cluster/redis/sink.h"
#include "base/threads.h"
#include "cluster/redis/drain.h"
#include "cluster/redis/producer.h"

enum { WAIT_MS = 50 };
#define MANIFEST SIZE_MAX /* it stands in for a part's number, as wp_cell_part gives it for any other name */

typedef enum { UNSENT, SENT, STORED } State;

typedef struct {
    WpPartSink sink;
    WpRedisSinkSettings settings;
    WpTransfer transfer;
    WpDeadline deadline; /* it is cancelled once the outcome is known */

    pthread_mutex_t mutex; /* for the members below */
    pthread_cond_t changed;
    WpRedisProducer *producer; /* NULL until the threads are started */
    pthread_t poller, drain;
    WP_VECTOR(State) parts;
    State manifest;
    bool committed;
    GError *failure;
} RedisSink;

static void apply_ack(RedisSink *self, const WpAck *ack)
{
    const WpStage stage = ack->type == WP_ACK_COMMITTED ? WP_STAGE_PUBLISH : WP_STAGE_STORE;
    self->settings.progress->worked_us[stage] += ack->worked_us;
    self->settings.progress->waited_us[stage] += ack->waited_us;

    const size_t part = wp_cell_part(ack->text);
    WP_LOCKED(&self->mutex);
    if (ack->type == WP_ACK_COMMITTED) self->committed = true;
    if (ack->type == WP_ACK_FAILED) wp_error_set(&self->failure, WP_ERROR_BACKEND, "%s", ack->text);
    if (ack->type == WP_ACK_STORED && part < self->parts.count) self->parts.items[part] = STORED;
    if (ack->type == WP_ACK_MISSING && part < self->parts.count) self->parts.items[part] = UNSENT;
    if (ack->type == WP_ACK_MISSING) self->manifest = UNSENT;
    if (self->committed || self->failure) self->deadline.cancelled = true;
    pthread_cond_signal(&self->changed);
}

/* This has a thread of its own, since the encoders may all be waiting on a full buffer that no drain will empty. */
static void *poll_acks(void *data)
{
    RedisSink *self = data;
    while (wp_deadline_check(&self->deadline, NULL)) {
        g_autoptr(GError) error = NULL;
        WpAck ack = {.type = WP_ACK_NONE};
        if (!wp_redis_producer_poll(self->producer, &ack, &self->deadline, &error) &&
            !wp_error_is(error, WP_ERROR_CANCELLED))
            ack = wp_ack_of(WP_ACK_FAILED, error->message);
        if (ack.type != WP_ACK_NONE) apply_ack(self, &ack);
    }
    return NULL;
}

static void *run_drain(void *data)
{
    RedisSink *self = data;
    g_autoptr(WpRedisConsumer) consumer = wp_redis_consumer_new(self->settings.redis, &self->transfer, true);
    /* A failure comes back as an acknowledgement. */
    return GINT_TO_POINTER(wp_drain_run(consumer, self->settings.target, &self->deadline, NULL));
}

static bool has_own_drain(const RedisSink *self)
{
    return self->settings.target->storage != NULL;
}

/* The first call also starts the threads. */
static void set_state(RedisSink *self, size_t part, State state)
{
    WP_LOCKED(&self->mutex);
    while (part != MANIFEST && self->parts.count <= part)
        wp_vector_push(&self->parts, UNSENT);
    *(part == MANIFEST ? &self->manifest : &self->parts.items[part]) = state;
    if (self->producer) return;
    self->producer =
        wp_redis_producer_new(self->settings.redis, &self->transfer, self->settings.buffer_size, !has_own_drain(self));
    self->poller = wp_thread_start(poll_acks, self);
    if (has_own_drain(self)) self->drain = wp_thread_start(run_drain, self);
}

/* A drain's failure shows here as a cancellation, and is the cause to report. */
static bool report_outcome(RedisSink *self, GError **cause, GError **error)
{
    WP_LOCKED(&self->mutex);
    if (!self->failure) return self->committed || wp_fail_with(error, cause);
    g_propagate_error(error, g_error_copy(self->failure));
    return false;
}

static bool send_file(RedisSink *self, const char *name, GBytes *bytes, GError **error)
{
    set_state(self, wp_cell_part(name), SENT);
    const int64_t since_us = wp_now_us();
    int64_t waited_us = 0;
    const bool sent =
        wp_deadline_check(&self->deadline, error) &&
        wp_redis_producer_send(self->producer, name, wp_span_of_gbytes(bytes), &waited_us, &self->deadline, error);
    self->settings.progress->waited_us[WP_STAGE_BUFFER] += waited_us;
    self->settings.progress->worked_us[WP_STAGE_BUFFER] += wp_now_us() - since_us - waited_us;
    return sent;
}

static bool put(WpPartSink *sink, const char *cell, GBytes *given, GError **error)
{
    g_autoptr(GBytes) parquet = given;
    RedisSink *self = (RedisSink *)sink;
    if (wp_new_version_has(self->settings.target, cell, parquet, &self->deadline)) {
        set_state(self, wp_cell_part(cell), STORED);
        return true;
    }
    g_autoptr(GError) cause = NULL;
    return send_file(self, cell, parquet, &cause) || report_outcome(self, &cause, error);
}

/* Finds a part that was lost, or the manifest once every part is stored. With neither, it waits a moment. */
static bool find_unsent(RedisSink *self, size_t *unsent)
{
    WpProgress *progress = self->settings.progress;
    WP_LOCKED(&self->mutex);
    size_t stored = 0;
    for (*unsent = 0; *unsent < self->parts.count; ++*unsent) {
        if (self->parts.items[*unsent] == UNSENT) return true;
        stored += self->parts.items[*unsent] == STORED;
    }
    *unsent = MANIFEST;
    if (stored < self->parts.count) {
        wp_progress_begin(progress, WP_STAGE_STORE, self->parts.count);
        progress->steps_done = stored;
    } else {
        wp_progress_begin(progress, WP_STAGE_PUBLISH, 0);
        if (self->manifest == UNSENT) return true;
    }
    if (!self->deadline.cancelled) wp_cond_wait_ms(&self->changed, &self->mutex, WAIT_MS);
    return false;
}

static bool commit(WpPartSink *sink, GBytes *manifest, WpPartSource *source, GError **error)
{
    RedisSink *self = (RedisSink *)sink;
    g_autoptr(GError) cause = NULL;
    for (size_t part; wp_deadline_check(&self->deadline, &cause);) {
        if (!find_unsent(self, &part)) continue;
        g_autoptr(GBytes) bytes = part == MANIFEST ? g_bytes_ref(manifest) : source->encode(source, part, &cause);
        if (!bytes || !send_file(self, part == MANIFEST ? WP_MANIFEST_NAME : source->parts[part].cell, bytes, &cause))
            break;
    }
    return report_outcome(self, &cause, error);
}

static void sink_free(WpPartSink *sink)
{
    RedisSink *self = (RedisSink *)sink;
    self->deadline.cancelled = true;
    if (self->producer) {
        pthread_join(self->poller, NULL);
        if (has_own_drain(self)) pthread_join(self->drain, NULL);
        wp_redis_producer_free(self->producer);
    }
    wp_vector_clear(&self->parts);
    g_clear_error(&self->failure);
    g_free(self);
}

WpPartSink *wp_redis_sink_new(const WpRedisSinkSettings *settings)
{
    const WpNewVersion *target = settings->target;
    /* Redis may still hold what a resumed job sent before it was killed, so that job uses other keys. */
    g_autofree char *key_id = target->resumed ? wp_id_new() : g_strdup(target->version);
    RedisSink *self = g_new(RedisSink, 1);
    *self = (RedisSink){.sink = {.put = put, .commit = commit, .free = sink_free},
                        .settings = *settings,
                        .transfer = wp_transfer_of(settings->job, target->dataset, key_id),
                        .deadline = {.parent = settings->deadline},
                        .mutex = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER};
    return &self->sink;
}
