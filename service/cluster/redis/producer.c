#include "cluster/redis/producer.h"
#include "base/threads.h"
#include "base/vector.h"
#include <inttypes.h>

enum {
    CHUNK_MIN = 256,
    CHUNK_MAX = 2 << 20,
    CHUNKS_IN_CAP = 4,
    ROOM_POLL_MS = 2,
    RENEW_MS = 200,
    STALL_S = 60,
    STALL_LOSSES = 3
};

/* Every key expires unless the producer renews it, so a dead job leaves nothing behind. */
#define KEY_TTL_MS "15000"

typedef struct {
    uint64_t number;
    size_t chunk_size;
    char name[WP_ID_MAX + 1];
    enum { OFFERING, OFFERED, ABANDONED } state;
} Delivery;

struct WpRedisProducer {
    WpRedis *redis;
    WpTransfer transfer;
    char *prefix;
    bool advertised;
    uint64_t cap;

    /* Files go one at a time, or a later one could fill the cap while the drains wait for an earlier one. */
    pthread_mutex_t send_mutex; /* for the next two */
    uint64_t next_number;
    size_t chunk_size;

    pthread_mutex_t mutex;          /* for the next one */
    WP_VECTOR(Delivery) deliveries; /* those that are not acknowledged yet */

    /* Only the polling thread uses the rest. */
    GQueue lost; /* the names of files to report as missing */
    int64_t renew_at_us;
    unsigned losses; /* the deliveries lost since a drain last stored a part */
    int64_t first_loss_us, last_loss_us;
};

/* With the mutex held. */
static Delivery *find(const WpRedisProducer *self, uint64_t number)
{
    WP_FOR_EACH (delivery, &self->deliveries)
        if (delivery->number == number) return delivery;
    return NULL;
}

static void set_state(WpRedisProducer *self, uint64_t number, int state)
{
    WP_LOCKED(&self->mutex);
    Delivery *delivery = find(self, number);
    if (delivery) delivery->state = state;
}

static void close_delivery(WpRedisProducer *self, uint64_t number, bool lost)
{
    WP_LOCKED(&self->mutex);
    const Delivery *delivery = find(self, number);
    if (delivery && lost) g_queue_push_tail(&self->lost, g_strdup(delivery->name));
    if (delivery) wp_vector_remove(&self->deliveries, delivery - self->deliveries.items);
}

/* "NUMBER:CHUNK_SIZE " for each open delivery, with a size of 0 for an abandoned one. */
static char *list_deliveries(WpRedisProducer *self)
{
    GString *list = g_string_new(NULL);
    WP_LOCKED(&self->mutex);
    for (size_t i = 0; i < self->deliveries.count; i++) {
        const Delivery delivery = self->deliveries.items[i];
        if (delivery.state != OFFERING)
            g_string_append_printf(list, "%" PRIu64 ":%zu ", delivery.number,
                                   delivery.state == OFFERED ? delivery.chunk_size : 0);
    }
    return g_string_free(list, FALSE);
}

/* The bytes in Redis, or -1 once this delivery is no longer open there. */
static int64_t count_buffered_bytes(WpRedisProducer *self, uint64_t number, GError **error)
{
    static const char script[] = "local p, held, open = ARGV[1], 0, false "
                                 "for number, size in ARGV[2]:gmatch('(%d+):(%d+)') do "
                                 "  held = held + size * redis.call('LLEN', p .. 'chunks:' .. number) "
                                 "  open = open or number == ARGV[3] "
                                 "end "
                                 "return open and held or -1";
    g_autofree char *list = list_deliveries(self);
    g_autoptr(redisReply) reply =
        wp_redis_try(self->redis, error, "EVAL %s 0 %s %s %" PRIu64, script, self->prefix, list, number);
    return reply ? reply->integer : -1;
}

static bool push_chunk(WpRedisProducer *self, uint64_t number, WpSpan chunk, GError **error)
{
    /* In one step, or a death between the two would leave the key for ever. */
    static const char script[] = "redis.call('RPUSH', ARGV[1], ARGV[2]) "
                                 "return redis.call('PEXPIRE', ARGV[1], " KEY_TTL_MS ")";
    const uint32_t crc = wp_crc32(0, chunk);
    return wp_redis_done(wp_redis_try(self->redis, error, "EVAL %s 0 %schunks:%" PRIu64 " %b%b", script, self->prefix,
                                      number, &crc, sizeof crc, chunk.data, chunk.size));
}

/* True also when the delivery turned out to be lost. */
static bool push_chunks(WpRedisProducer *self, uint64_t number, WpSpan rest, int64_t *waited_us,
                        const WpDeadline *deadline, GError **error)
{
    WpRetry retry = wp_redis_retry(self->redis);
    while (rest.size) {
        const int64_t since_us = wp_now_us();
        const WpSpan chunk = {rest.data, MIN(rest.size, self->chunk_size)};
        g_autoptr(GError) cause = NULL;
        const int64_t buffered = count_buffered_bytes(self, number, &cause);
        if (buffered < 0) return !cause || wp_fail_with(error, &cause);
        if (buffered + chunk.size <= self->cap && push_chunk(self, number, chunk, &cause)) {
            rest = wp_span_after(rest, chunk.size);
            retry = wp_redis_retry(self->redis);
            continue;
        }
        if (cause && !wp_error_is(cause, WP_ERROR_BUSY)) return wp_fail_with(error, &cause);
        /* A Redis that is full of our chunks is only a lower cap. One that is full without them gets smaller ones. */
        if (!buffered) self->chunk_size = MAX(self->chunk_size / 2, CHUNK_MIN);
        if (buffered ? !wp_deadline_sleep(deadline, ROOM_POLL_MS, error)
                     : !wp_retry_after(&retry, &cause, deadline, error))
            return false;
        *waited_us += wp_now_us() - since_us;
    }
    return true;
}

bool wp_redis_producer_send(WpRedisProducer *self, const char *name, WpSpan bytes, int64_t *waited_us,
                            const WpDeadline *deadline, GError **error)
{
    /* The first write is one that a full Redis allows, and lets the rest through: this entry is tiny. */
    static const char offer[] = "redis.call('PEXPIRE', ARGV[1], " KEY_TTL_MS ") redis.call('RPUSH', ARGV[1], ARGV[2]) "
                                "return redis.call('PEXPIRE', ARGV[1], " KEY_TTL_MS ")";
    const int64_t since_us = wp_now_us();
    WP_LOCKED(&self->send_mutex);
    *waited_us += wp_now_us() - since_us;
    Delivery delivery = {.number = self->next_number++, .chunk_size = self->chunk_size, .state = OFFERING};
    g_strlcpy(delivery.name, name, sizeof delivery.name);
    pthread_mutex_lock(&self->mutex);
    wp_vector_push(&self->deliveries, delivery);
    pthread_mutex_unlock(&self->mutex);

    g_autofree char *entry = wp_queue_entry_format(delivery.number, name, bytes);
    g_autoptr(GError) cause = NULL;
    const bool offered =
        wp_redis_done(wp_redis_try(self->redis, &cause, "EVAL %s 0 %squeue %s", offer, self->prefix, entry));
    if (offered) set_state(self, delivery.number, OFFERED);
    if (offered && push_chunks(self, delivery.number, bytes, waited_us, deadline, &cause)) return true;
    /* Once Redis is back, renew_keys reports the delivery as lost. If Redis stays away, it fails the job. */
    set_state(self, delivery.number, ABANDONED);
    return wp_error_is(cause, WP_ERROR_UNAVAILABLE) || wp_fail_with(error, &cause);
}

/* Renews the job's keys, and finds the deliveries that are lost. Unread acknowledgements may answer them, so none
 * counts as lost until those are read. */
static bool renew_keys(WpRedisProducer *self, const WpDeadline *deadline, GError **error)
{
    static const char script[] =
        "local p, queued, lost = ARGV[1], {}, {} "
        "redis.call('PEXPIRE', p .. 'queue', " KEY_TTL_MS ") "
        "redis.call('SET', p .. 'ticket', ARGV[3], 'PX', " KEY_TTL_MS ") "
        "if ARGV[4] ~= '' then "
        "  redis.call('SADD', '" WP_REDIS_JOBS "', ARGV[4]) redis.call('PEXPIRE', '" WP_REDIS_JOBS "', " KEY_TTL_MS ") "
        "end "
        "for _, entry in ipairs(redis.call('LRANGE', p .. 'queue', 0, -1)) do queued[entry:match('%d*')] = entry end "
        "local quiet = redis.call('EXISTS', p .. 'news') == 0 "
        "for number, size in ARGV[2]:gmatch('(%d+):(%d+)') do "
        "  local chunks, claim = p .. 'chunks:' .. number, p .. 'claim:' .. number "
        "  if size == '0' or (quiet and not queued[number] and redis.call('EXISTS', claim) == 0) then "
        "    if queued[number] then redis.call('LREM', p .. 'queue', 0, queued[number]) end "
        "    redis.call('DEL', chunks, claim) table.insert(lost, tonumber(number)) "
        "  else redis.call('PEXPIRE', chunks, " KEY_TTL_MS ") end "
        "end "
        "return lost";
    g_autofree char *list = list_deliveries(self),
                    *transfer = g_strjoin(" ", self->transfer.dataset, self->transfer.job, NULL);
    g_autoptr(redisReply) lost =
        wp_redis_call(self->redis, deadline, error, "EVAL %s 0 %s %s %s %s", script, self->prefix, list, transfer,
                      self->advertised ? self->transfer.version : "");
    for (size_t i = 0; lost && i < lost->elements; i++)
        close_delivery(self, lost->element[i]->integer, true);
    self->renew_at_us = wp_now_us() + RENEW_MS * 1000L;
    return lost != NULL;
}

/* Waiting for a drain loses nothing, so it never counts as a stall. Nor does the odd loss when a drain or Redis
 * restarts. */
static bool count_loss(WpRedisProducer *self, GError **error)
{
    if (!self->losses++ || wp_now_us() - self->last_loss_us > (int64_t)STALL_S / 2 * G_USEC_PER_SEC)
        self->first_loss_us = wp_now_us();
    self->last_loss_us = wp_now_us();
    return self->losses < STALL_LOSSES ||
           self->last_loss_us - self->first_loss_us < (int64_t)STALL_S * G_USEC_PER_SEC ||
           wp_fail(error, WP_ERROR_BACKEND,
                   "the job made no progress for %d s, since Redis at %s keeps losing its parts: set Redis's "
                   "maxmemory-policy to noeviction, or its maxmemory well above --buffer-size",
                   STALL_S, wp_redis_address(self->redis)->authority);
}

bool wp_redis_producer_poll(WpRedisProducer *self, WpAck *ack, const WpDeadline *deadline, GError **error)
{
    *ack = (WpAck){.type = WP_ACK_NONE};
    if (wp_now_us() >= self->renew_at_us && !renew_keys(self, deadline, error)) return false;
    g_autofree char *lost = g_queue_pop_head(&self->lost);
    if (lost) {
        ack->type = WP_ACK_MISSING;
        g_strlcpy(ack->text, lost, sizeof ack->text);
        return count_loss(self, error);
    }
    g_autoptr(redisReply) reply =
        wp_redis_call(self->redis, deadline, error, "BLPOP %snews " WP_REDIS_BLOCK_S, self->prefix);
    if (reply && reply->elements == 2 && reply->element[1]->str && wp_ack_parse(reply->element[1]->str, ack))
        close_delivery(self, ack->delivery, false);
    if (ack->type == WP_ACK_STORED) self->losses = 0;
    return reply != NULL;
}

static void remove_keys(const WpRedisProducer *self)
{
    static const char script[] = "local p = ARGV[1] "
                                 "redis.call('DEL', p .. 'ticket', p .. 'queue', p .. 'news') "
                                 "redis.call('SREM', '" WP_REDIS_JOBS "', ARGV[2]) "
                                 "for number = 1, tonumber(ARGV[3]) do "
                                 "  redis.call('DEL', p .. 'chunks:' .. number, p .. 'claim:' .. number) "
                                 "end";
    const WpDeadline brief = {.at_us = wp_seconds_from_now(1)};
    wp_redis_done(wp_redis_call(self->redis, &brief, NULL, "EVAL %s 0 %s %s %" PRIu64, script, self->prefix,
                                self->transfer.version, self->next_number));
}

WpRedisProducer *wp_redis_producer_new(WpRedis *redis, const WpTransfer *transfer, uint64_t cap, bool advertised)
{
    WpRedisProducer *self = g_new(WpRedisProducer, 1);
    *self = (WpRedisProducer){.redis = redis,
                              .transfer = *transfer,
                              .prefix = wp_transfer_key_prefix(transfer),
                              .advertised = advertised,
                              .cap = cap,
                              .send_mutex = PTHREAD_MUTEX_INITIALIZER,
                              .next_number = 1,
                              .chunk_size = CLAMP(cap / CHUNKS_IN_CAP, CHUNK_MIN, CHUNK_MAX),
                              .mutex = PTHREAD_MUTEX_INITIALIZER};
    return self;
}

void wp_redis_producer_free(WpRedisProducer *self)
{
    remove_keys(self);
    wp_vector_clear(&self->deliveries);
    g_queue_clear_full(&self->lost, g_free);
    g_free(self->prefix);
    g_free(self);
}
