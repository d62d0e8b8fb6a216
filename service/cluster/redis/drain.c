#include "cluster/redis/producer.h"
#include "cluster/redis/wire.h"

static void buffer_free(WpBuffer *buffer)
{
    WpRedisBuffer *self = (WpRedisBuffer *)buffer;
    wp_redis_receiver_clear(self);
    if (self->is_reader) wp_redis_sender_clear(self);
    g_free(self->prefix);
    g_free(self);
}

WpBuffer *wp_redis_buffer_join(WpRedis *redis, const WpTicket *ticket)
{
    WpRedisBuffer *self = g_new(WpRedisBuffer, 1);
    *self = (WpRedisBuffer){{.free = buffer_free},
                            redis,
                            *ticket,
                            g_strdup_printf("waypost:%s:", ticket->version),
                            .mutex = PTHREAD_MUTEX_INITIALIZER,
                            .sending = PTHREAD_MUTEX_INITIALIZER};
    wp_redis_receiver_init(self);
    return &self->buffer;
}

WpBuffer *wp_redis_buffer_new(WpRedis *redis, const WpTicket *ticket, uint64_t cap, bool advertised)
{
    WpRedisBuffer *self = (WpRedisBuffer *)wp_redis_buffer_join(redis, ticket);
    self->is_reader = true;
    self->advertised = advertised;
    wp_redis_sender_init(self, cap);
    return &self->buffer;
}

GArray *wp_redis_tickets(WpRedis *redis, GError **error)
{
    static const char script[] = "local tickets = {} "
                                 "for _, version in ipairs(redis.call('SMEMBERS', ARGV[1])) do "
                                 "  local ticket = redis.call('GET', 'waypost:' .. version .. ':ticket') "
                                 "  if ticket then table.insert(tickets, version .. ' ' .. ticket) "
                                 "  else redis.call('SREM', ARGV[1], version) end "
                                 "end "
                                 "table.sort(tickets) return tickets";
    g_autoptr(redisReply) reply = wp_redis_try(redis, error, "EVAL %s 0 " WP_REDIS_JOBS, script);
    if (!reply) return NULL;
    GArray *tickets = g_array_new(FALSE, FALSE, sizeof(WpTicket));
    for (size_t i = 0; i < reply->elements; i++) {
        WpTicket ticket;
        if (reply->element[i]->str && wp_ticket_parse(reply->element[i]->str, &ticket))
            g_array_append_val(tickets, ticket);
    }
    return tickets;
}
