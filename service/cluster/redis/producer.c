/* The reading side's end of the Redis buffer. */
#include "cluster/redis/producer.h"
#include "cluster/redis/wire.h"
#include <inttypes.h>

enum {
    CHUNK_MIN = 256,
    CHUNK_MAX = 2 << 20,
    CHUNKS_IN_CAP = 4,
    ROOM_POLL_MS = 2,
    SURVEY_MS = 200,
    STALL_S = 60,
    STALL_LOSSES = 3
};

/* Every key expires unless the reading side renews it, so a dead job leaves nothing behind. */
#define LIFE_MS "15000"

typedef struct {
    uint64_t number;
    size_t chunk_size;
    char name[WP_ID_MAX + 1];
    enum { OFFERING, OFFERED, ABANDONED } state;
} Sending;

/* With the mutex held. */
static Sending *find(const WpRedisBuffer *self, uint64_t number)
{
    for (unsigned i = 0; i < self->sendings->len; i++)
        if (g_array_index(self->sendings, Sending, i).number == number)
            return &g_array_index(self->sendings, Sending, i);
    return NULL;
}

static void set_state(WpRedisBuffer *self, uint64_t number, int state)
{
    WP_LOCKED(&self->mutex);
    Sending *sending = find(self, number);
    if (sending) sending->state = state;
}

static void settle(WpRedisBuffer *self, uint64_t number, bool lost)
{
    WP_LOCKED(&self->mutex);
    const Sending *sending = find(self, number);
    if (sending && lost) g_queue_push_tail(&self->lost, g_strdup(sending->name));
    if (sending) g_array_remove_index(self->sendings, sending - (Sending *)self->sendings->data);
}

/* "NUMBER:CHUNK_SIZE " for each open sending, with a size of 0 for an abandoned one. */
static char *list_sendings(WpRedisBuffer *self)
{
    GString *list = g_string_new(NULL);
    WP_LOCKED(&self->mutex);
    for (unsigned i = 0; i < self->sendings->len; i++) {
        const Sending sending = g_array_index(self->sendings, Sending, i);
        if (sending.state != OFFERING)
            g_string_append_printf(list, "%" PRIu64 ":%zu ", sending.number,
                                   sending.state == OFFERED ? sending.chunk_size : 0);
    }
    return g_string_free(list, FALSE);
}

/* The bytes in Redis, or -1 once this sending is no longer open there. */
static int64_t count_held(WpRedisBuffer *self, uint64_t number, GError **error)
{
    static const char script[] = "local p, held, open = ARGV[1], 0, false "
                                 "for number, size in ARGV[2]:gmatch('(%d+):(%d+)') do "
                                 "  held = held + size * redis.call('LLEN', p .. 'chunks:' .. number) "
                                 "  open = open or number == ARGV[3] "
                                 "end "
                                 "return open and held or -1";
    g_autofree char *list = list_sendings(self);
    g_autoptr(redisReply) reply =
        wp_redis_try(self->redis, error, "EVAL %s 0 %s %s %" PRIu64, script, self->prefix, list, number);
    return reply ? reply->integer : -1;
}

static bool push_chunk(WpRedisBuffer *self, uint64_t number, WpSpan chunk, GError **error)
{
    /* In one step, or a death between the two would leave the key for ever. */
    static const char script[] = "redis.call('RPUSH', ARGV[1], ARGV[2]) "
                                 "return redis.call('PEXPIRE', ARGV[1], " LIFE_MS ")";
    const uint32_t crc = wp_crc32(0, chunk);
    return wp_redis_done(wp_redis_try(self->redis, error, "EVAL %s 0 %schunks:%" PRIu64 " %b%b", script, self->prefix,
                                      number, &crc, sizeof crc, chunk.data, chunk.size));
}

/* True also when the sending turned out to be lost. */
static bool push_chunks(WpRedisBuffer *self, uint64_t number, WpSpan rest, int64_t *waited_us, const WpWatch *watch,
                        GError **error)
{
    WpRetry retry = wp_redis_patience(self->redis);
    while (rest.size) {
        const int64_t since_us = wp_now_us();
        const WpSpan chunk = {rest.data, MIN(rest.size, self->chunk_size)};
        g_autoptr(GError) cause = NULL;
        const int64_t held = count_held(self, number, &cause);
        if (held < 0) return !cause || wp_fail_with(error, &cause);
        if (held + chunk.size <= self->cap && push_chunk(self, number, chunk, &cause)) {
            rest = wp_span_after(rest, chunk.size);
            retry = wp_redis_patience(self->redis);
            continue;
        }
        if (cause && !wp_error_is(cause, WP_ERROR_BUSY)) return wp_fail_with(error, &cause);
        /* A Redis that is full of our chunks is only a lower cap. One that is full without them gets smaller ones. */
        if (!held) self->chunk_size = MAX(self->chunk_size / 2, CHUNK_MIN);
        if (held ? !wp_watch_sleep(watch, ROOM_POLL_MS, error) : !wp_retry_after(&retry, &cause, watch, error))
            return false;
        *waited_us += wp_now_us() - since_us;
    }
    return true;
}

static bool send_parcel(WpBuffer *buffer, WpParcel *parcel, int64_t *waited_us, const WpWatch *watch, GError **error)
{
    /* The first write is one that a full Redis allows, and lets the rest through: this entry is tiny. */
    static const char offer[] = "redis.call('PEXPIRE', ARGV[1], " LIFE_MS ") redis.call('RPUSH', ARGV[1], ARGV[2]) "
                                "return redis.call('PEXPIRE', ARGV[1], " LIFE_MS ")";
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    const int64_t since_us = wp_now_us();
    WP_LOCKED(&self->sending);
    *waited_us += wp_now_us() - since_us;
    Sending sending = {self->next_number++, self->chunk_size, .state = OFFERING};
    g_strlcpy(sending.name, parcel->name, sizeof sending.name);
    pthread_mutex_lock(&self->mutex);
    g_array_append_val(self->sendings, sending);
    pthread_mutex_unlock(&self->mutex);

    const WpSpan bytes = wp_span_of_gbytes(parcel->bytes);
    g_autofree char *entry = wp_queue_entry_format(sending.number, parcel->name, bytes);
    g_autoptr(GError) cause = NULL;
    const bool offered =
        wp_redis_done(wp_redis_try(self->redis, &cause, "EVAL %s 0 %squeue %s", offer, self->prefix, entry));
    if (offered) set_state(self, sending.number, OFFERED);
    if (offered && push_chunks(self, sending.number, bytes, waited_us, watch, &cause)) return true;
    /* The survey reports it as missing once Redis is back, and fails the job if it stays away. */
    set_state(self, sending.number, ABANDONED);
    return wp_error_is(cause, WP_ERROR_UNAVAILABLE) || wp_fail_with(error, &cause);
}

/* Renews the job's keys, and finds the sendings that are lost. While news waits, it may hold their answers. */
static bool survey(WpRedisBuffer *self, const WpWatch *watch, GError **error)
{
    static const char script[] =
        "local p, queued, lost = ARGV[1], {}, {} "
        "redis.call('PEXPIRE', p .. 'queue', " LIFE_MS ") "
        "redis.call('SET', p .. 'ticket', ARGV[3], 'PX', " LIFE_MS ") "
        "if ARGV[4] ~= '' then "
        "  redis.call('SADD', '" WP_REDIS_JOBS "', ARGV[4]) redis.call('PEXPIRE', '" WP_REDIS_JOBS "', " LIFE_MS ") "
        "end "
        "for _, entry in ipairs(redis.call('LRANGE', p .. 'queue', 0, -1)) do queued[entry:match('%d*')] = entry end "
        "local quiet = redis.call('EXISTS', p .. 'news') == 0 "
        "for number, size in ARGV[2]:gmatch('(%d+):(%d+)') do "
        "  local chunks, claim = p .. 'chunks:' .. number, p .. 'claim:' .. number "
        "  if size == '0' or (quiet and not queued[number] and redis.call('EXISTS', claim) == 0) then "
        "    if queued[number] then redis.call('LREM', p .. 'queue', 0, queued[number]) end "
        "    redis.call('DEL', chunks, claim) table.insert(lost, tonumber(number)) "
        "  else redis.call('PEXPIRE', chunks, " LIFE_MS ") end "
        "end "
        "return lost";
    g_autofree char *list = list_sendings(self), *ticket = g_strjoin(" ", self->ticket.dataset, self->ticket.job, NULL);
    g_autoptr(redisReply) lost = wp_redis_call(self->redis, watch, error, "EVAL %s 0 %s %s %s %s", script, self->prefix,
                                               list, ticket, self->advertised ? self->ticket.version : "");
    for (size_t i = 0; lost && i < lost->elements; i++)
        settle(self, lost->element[i]->integer, true);
    self->survey_at_us = wp_now_us() + SURVEY_MS * 1000L;
    return lost != NULL;
}

/* Waiting for a drain loses nothing, so it never counts as a stall. Nor does the odd loss when a drain or Redis
 * restarts. */
static bool count_loss(WpRedisBuffer *self, GError **error)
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

static bool hear(WpBuffer *buffer, WpNews *news, const WpWatch *watch, GError **error)
{
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    *news = (WpNews){WP_NEWS_NONE};
    if (wp_now_us() >= self->survey_at_us && !survey(self, watch, error)) return false;
    g_autofree char *lost = g_queue_pop_head(&self->lost); /* only this thread adds to it */
    if (lost) {
        news->type = WP_NEWS_MISSING;
        g_strlcpy(news->text, lost, sizeof news->text);
        return count_loss(self, error);
    }
    g_autoptr(redisReply) reply =
        wp_redis_call(self->redis, watch, error, "BLPOP %snews " WP_REDIS_BLOCK_S, self->prefix);
    if (reply && reply->elements == 2 && reply->element[1]->str && wp_news_parse(reply->element[1]->str, news))
        settle(self, news->receipt, false);
    if (news->type == WP_NEWS_STORED) self->losses = 0;
    return reply != NULL;
}

static void close_buffer(WpBuffer *buffer)
{
    static const char script[] = "local p = ARGV[1] "
                                 "redis.call('DEL', p .. 'ticket', p .. 'queue', p .. 'news') "
                                 "redis.call('SREM', '" WP_REDIS_JOBS "', ARGV[2]) "
                                 "for number = 1, tonumber(ARGV[3]) do "
                                 "  redis.call('DEL', p .. 'chunks:' .. number, p .. 'claim:' .. number) "
                                 "end";
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    self->closed = true;
    const WpWatch brief = {.deadline_us = wp_seconds_from_now(1)};
    wp_redis_done(wp_redis_call(self->redis, &brief, NULL, "EVAL %s 0 %s %s %" PRIu64, script, self->prefix,
                                self->ticket.version, self->next_number));
}

void wp_redis_sender_init(WpRedisBuffer *self, uint64_t cap)
{
    self->buffer.send = send_parcel;
    self->buffer.hear = hear;
    self->buffer.close = close_buffer;
    self->cap = cap;
    self->chunk_size = CLAMP(cap / CHUNKS_IN_CAP, CHUNK_MIN, CHUNK_MAX);
    self->sendings = g_array_new(FALSE, FALSE, sizeof(Sending));
    self->next_number = 1;
}

void wp_redis_sender_clear(WpRedisBuffer *self)
{
    g_array_unref(self->sendings);
    g_queue_clear_full(&self->lost, g_free);
}
