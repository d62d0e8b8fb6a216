/* Each script begins with a write that a full Redis allows, which lets the rest of it through: a drain must be able to
 * empty a full server. */
#include "cluster/redis/consumer.h"
#include "base/threads.h"
#include <inttypes.h>

enum { HEARTBEAT_MS = 1000, IDLE_POLL_MS = 5, IDLE_POLL_MAX_MS = 40, CHUNK_WAIT_S = 10 };
#define CLAIM_MS "5000"

struct WpRedisConsumer {
    WpRedis *redis;
    char *prefix;
    bool beside_producer;
    pthread_mutex_t mutex;
    WP_VECTOR(uint64_t) claims; /* the deliveries whose keys the heartbeat keeps alive */
    WpDeadline heartbeat_deadline;
    pthread_t heartbeat;
};

static void *keep_claims(void *data)
{
    WpRedisConsumer *self = data;
    while (wp_deadline_sleep(&self->heartbeat_deadline, HEARTBEAT_MS, NULL)) {
        pthread_mutex_lock(&self->mutex);
        const size_t count = self->claims.count;
        g_autofree uint64_t *claims = g_memdup2(self->claims.items, count * sizeof *claims);
        pthread_mutex_unlock(&self->mutex);
        for (size_t i = 0; i < count; i++)
            wp_redis_done(
                wp_redis_try(self->redis, NULL, "PEXPIRE %sclaim:%" PRIu64 " " CLAIM_MS, self->prefix, claims[i]));
    }
    return NULL;
}

static void stop_keeping(WpRedisConsumer *self, uint64_t number)
{
    WP_LOCKED(&self->mutex);
    for (size_t i = self->claims.count; i-- > 0;)
        if (self->claims.items[i] == number) wp_vector_remove(&self->claims, i);
}

static bool still_claimed(WpRedisConsumer *self, uint64_t number)
{
    g_autoptr(redisReply) reply = wp_redis_try(self->redis, NULL, "EXISTS %sclaim:%" PRIu64, self->prefix, number);
    return reply && reply->integer;
}

/* NULL after any mishap: the producer then finds the delivery lost. */
static GBytes *collect(WpRedisConsumer *self, const WpQueueEntry *entry, const WpDeadline *deadline)
{
    g_auto(WpBytes) whole = {0};
    /* Chunks that Redis has evicted never come. */
    WpDeadline time_limit = {.parent = deadline, .at_us = wp_seconds_from_now(CHUNK_WAIT_S)};
    while (whole.size < entry->size) {
        if (!wp_deadline_check(&time_limit, NULL)) return NULL;
        g_autoptr(redisReply) reply = wp_redis_try(self->redis, NULL, "BLPOP %schunks:%" PRIu64 " " WP_REDIS_BLOCK_S,
                                                   self->prefix, entry->number);
        if (reply && reply->elements != 2 && still_claimed(self, entry->number)) continue;
        if (!reply || reply->elements != 2 ||
            !wp_chunk_take(entry, (WpSpan){reply->element[1]->str, reply->element[1]->len}, &whole))
            return NULL;
        time_limit.at_us = wp_seconds_from_now(CHUNK_WAIT_S);
    }
    return wp_bytes_steal(&whole);
}

static bool receive(WpRedisConsumer *self, const char *line, WpReceivedFile *file, const WpDeadline *deadline)
{
    WpQueueEntry entry;
    if (!wp_queue_entry_parse(line, &entry)) return false;
    pthread_mutex_lock(&self->mutex);
    wp_vector_push(&self->claims, entry.number);
    pthread_mutex_unlock(&self->mutex);
    *file = (WpReceivedFile){.bytes = collect(self, &entry, deadline), .delivery = entry.number};
    g_strlcpy(file->name, entry.name, sizeof file->name);
    if (file->bytes) return true;
    stop_keeping(self, entry.number);
    wp_redis_done(wp_redis_try(self->redis, NULL, "DEL %sclaim:%" PRIu64, self->prefix, entry.number));
    return false;
}

bool wp_redis_consumer_claim(WpRedisConsumer *self, WpReceivedFile *file, const WpDeadline *deadline, GError **error)
{
    static const char script[] = "local p = ARGV[1] "
                                 "local entry = redis.call('LPOP', p .. 'queue') "
                                 "if not entry then return redis.call('EXISTS', p .. 'ticket') end "
                                 "redis.call('SET', p .. 'claim:' .. entry:match('%d*'), 1, 'PX', " CLAIM_MS ") "
                                 "return entry";
    for (int pause_ms = IDLE_POLL_MS;; pause_ms = MIN(pause_ms + 1, IDLE_POLL_MAX_MS)) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(redisReply) reply = wp_redis_try(self->redis, &cause, "EVAL %s 0 %s", script, self->prefix);
        if (!reply && !self->beside_producer) return wp_fail(error, WP_ERROR_GONE, "%s", cause->message);
        if (reply && reply->str && receive(self, reply->str, file, deadline)) return true;
        if (reply && !reply->str && !reply->integer && !self->beside_producer) break;
        if (!wp_deadline_sleep(deadline, pause_ms, error)) return false;
    }
    return wp_fail(error, WP_ERROR_GONE, "the job has ended");
}

void wp_redis_consumer_ack(WpRedisConsumer *self, const WpAck *ack)
{
    static const char script[] = "local p = ARGV[1] "
                                 "redis.call('DEL', p .. 'claim:' .. ARGV[2]) "
                                 "if ARGV[4] == '0' and redis.call('EXISTS', p .. 'ticket') == 0 then return 0 end "
                                 "redis.call('RPUSH', p .. 'news', ARGV[3]) "
                                 "return redis.call('PEXPIRE', p .. 'news', 60000)";
    g_autofree char *line = wp_ack_format(ack);
    /* If this is lost, so is the claim, and the file comes again. */
    wp_redis_done(wp_redis_try(self->redis, NULL, "EVAL %s 0 %s %" PRIu64 " %s %d", script, self->prefix, ack->delivery,
                               line, self->beside_producer));
    stop_keeping(self, ack->delivery);
}

WpRedisConsumer *wp_redis_consumer_new(WpRedis *redis, const WpTransfer *transfer, bool beside_producer)
{
    WpRedisConsumer *self = g_new(WpRedisConsumer, 1);
    *self = (WpRedisConsumer){.redis = redis,
                              .prefix = wp_transfer_key_prefix(transfer),
                              .beside_producer = beside_producer,
                              .mutex = PTHREAD_MUTEX_INITIALIZER};
    self->heartbeat = wp_thread_start(keep_claims, self);
    return self;
}

void wp_redis_consumer_free(WpRedisConsumer *self)
{
    self->heartbeat_deadline.cancelled = true;
    pthread_join(self->heartbeat, NULL);
    wp_vector_clear(&self->claims);
    g_free(self->prefix);
    g_free(self);
}

bool wp_redis_list_transfers(WpRedis *redis, WpTransfers *transfers, GError **error)
{
    static const char script[] = "local tickets = {} "
                                 "for _, version in ipairs(redis.call('SMEMBERS', ARGV[1])) do "
                                 "  local ticket = redis.call('GET', 'waypost:' .. version .. ':ticket') "
                                 "  if ticket then table.insert(tickets, version .. ' ' .. ticket) "
                                 "  else redis.call('SREM', ARGV[1], version) end "
                                 "end "
                                 "table.sort(tickets) return tickets";
    g_autoptr(redisReply) reply = wp_redis_try(redis, error, "EVAL %s 0 " WP_REDIS_JOBS, script);
    if (!reply) return false;
    for (size_t i = 0; i < reply->elements; i++) {
        WpTransfer transfer;
        if (reply->element[i]->str && wp_transfer_parse(reply->element[i]->str, &transfer))
            wp_vector_push(transfers, transfer);
    }
    return true;
}
