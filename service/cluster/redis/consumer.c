/* A drain's end of the Redis buffer. Each script begins with a write that a full Redis allows, which lets the rest of
 * it through: a drain must be able to empty a full server. */
#include "cluster/redis/producer.h"
#include "cluster/redis/wire.h"
#include <inttypes.h>

enum { HEARTBEAT_MS = 1000, IDLE_POLL_MS = 5, IDLE_POLL_MAX_MS = 40, CHUNK_WAIT_S = 10 };
#define CLAIM_MS "5000"

static void *keep_claims(void *data)
{
    WpRedisBuffer *self = data;
    while (wp_watch_sleep(&self->heartbeat_watch, HEARTBEAT_MS, NULL)) {
        pthread_mutex_lock(&self->mutex);
        g_autoptr(GArray) claims = g_array_copy(self->claims);
        pthread_mutex_unlock(&self->mutex);
        for (unsigned i = 0; i < claims->len; i++)
            wp_redis_done(wp_redis_try(self->redis, NULL, "PEXPIRE %sclaim:%" PRIu64 " " CLAIM_MS, self->prefix,
                                       g_array_index(claims, uint64_t, i)));
    }
    return NULL;
}

static void stop_keeping(WpRedisBuffer *self, uint64_t number)
{
    WP_LOCKED(&self->mutex);
    for (unsigned i = 0; i < self->claims->len; i++)
        if (g_array_index(self->claims, uint64_t, i) == number) g_array_remove_index_fast(self->claims, i);
}

static bool still_claimed(WpRedisBuffer *self, uint64_t number)
{
    g_autoptr(redisReply) reply = wp_redis_try(self->redis, NULL, "EXISTS %sclaim:%" PRIu64, self->prefix, number);
    return reply && reply->integer;
}

/* NULL after any mishap: the reading side then finds the sending lost. */
static GBytes *collect(WpRedisBuffer *self, const WpQueueEntry *entry, const WpWatch *watch)
{
    g_auto(WpBytes) whole = {0};
    /* Chunks that Redis has evicted never come. */
    WpWatch patience = {watch, .deadline_us = wp_seconds_from_now(CHUNK_WAIT_S)};
    while (whole.size < entry->size) {
        if (!wp_watch_check(&patience, NULL)) return NULL;
        g_autoptr(redisReply) reply = wp_redis_try(self->redis, NULL, "BLPOP %schunks:%" PRIu64 " " WP_REDIS_BLOCK_S,
                                                   self->prefix, entry->number);
        if (reply && reply->elements != 2 && still_claimed(self, entry->number)) continue;
        if (!reply || reply->elements != 2 ||
            !wp_chunk_take(entry, (WpSpan){reply->element[1]->str, reply->element[1]->len}, &whole))
            return NULL;
        patience.deadline_us = wp_seconds_from_now(CHUNK_WAIT_S);
    }
    return wp_bytes_steal(&whole);
}

static bool receive(WpRedisBuffer *self, const char *line, WpParcel *parcel, const WpWatch *watch)
{
    WpQueueEntry entry;
    if (!wp_queue_entry_parse(line, &entry)) return false;
    pthread_mutex_lock(&self->mutex);
    g_array_append_val(self->claims, entry.number);
    pthread_mutex_unlock(&self->mutex);
    *parcel = (WpParcel){.bytes = collect(self, &entry, watch), .receipt = entry.number};
    g_strlcpy(parcel->name, entry.name, sizeof parcel->name);
    if (parcel->bytes) return true;
    stop_keeping(self, entry.number);
    wp_redis_done(wp_redis_try(self->redis, NULL, "DEL %sclaim:%" PRIu64, self->prefix, entry.number));
    return false;
}

static bool claim(WpBuffer *buffer, WpParcel *parcel, const WpWatch *watch, GError **error)
{
    static const char script[] = "local p = ARGV[1] "
                                 "local entry = redis.call('LPOP', p .. 'queue') "
                                 "if not entry then return redis.call('EXISTS', p .. 'ticket') end "
                                 "redis.call('SET', p .. 'claim:' .. entry:match('%d*'), 1, 'PX', " CLAIM_MS ") "
                                 "return entry";
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    for (int pause_ms = IDLE_POLL_MS; !self->closed; pause_ms = MIN(pause_ms + 1, IDLE_POLL_MAX_MS)) {
        g_autoptr(GError) cause = NULL;
        g_autoptr(redisReply) reply = wp_redis_try(self->redis, &cause, "EVAL %s 0 %s", script, self->prefix);
        /* Beside the reading side, it is that side's part to notice Redis failing. */
        if (!reply && !self->is_reader) return wp_fail(error, WP_ERROR_GONE, "%s", cause->message);
        if (reply && reply->str && receive(self, reply->str, parcel, watch)) return true;
        if (reply && !reply->str && !reply->integer && !self->is_reader) break;
        if (!wp_watch_sleep(watch, pause_ms, error)) return false;
    }
    return wp_fail(error, WP_ERROR_GONE, "the job has ended");
}

static void tell(WpBuffer *buffer, const WpNews *news)
{
    static const char script[] = "local p = ARGV[1] "
                                 "redis.call('DEL', p .. 'claim:' .. ARGV[2]) "
                                 "if ARGV[4] == '0' and redis.call('EXISTS', p .. 'ticket') == 0 then return 0 end "
                                 "redis.call('RPUSH', p .. 'news', ARGV[3]) "
                                 "return redis.call('PEXPIRE', p .. 'news', 60000)";
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    g_autofree char *line = wp_news_format(news);
    /* If this is lost, so is the claim, and the parcel comes again. */
    wp_redis_done(wp_redis_try(self->redis, NULL, "EVAL %s 0 %s %" PRIu64 " %s %d", script, self->prefix, news->receipt,
                               line, self->is_reader));
    stop_keeping(self, news->receipt);
}

void wp_redis_receiver_init(WpRedisBuffer *self)
{
    self->buffer.claim = claim;
    self->buffer.tell = tell;
    self->claims = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    self->heartbeat = wp_thread_start(keep_claims, self);
}

void wp_redis_receiver_clear(WpRedisBuffer *self)
{
    self->heartbeat_watch.cancelled = true;
    pthread_join(self->heartbeat, NULL);
    g_array_unref(self->claims);
}
