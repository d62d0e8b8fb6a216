/* The buffer in Redis. docs/cluster.md describes the keys. */
#pragma once
#include "cluster/redis/client.h"
#include "cluster/redis/messages.h"

/* For the reading side, and for drains in its process. Other drains see the job only if it is `advertised`. */
WpBuffer *wp_redis_buffer_new(WpRedis *redis, const WpTicket *ticket, uint64_t cap, bool advertised);

/* For a drain in another process. */
WpBuffer *wp_redis_buffer_join(WpRedis *redis, const WpTicket *ticket);

/* An array of the WpTickets that are advertised now. */
WP_MUST_USE GArray *wp_redis_tickets(WpRedis *redis, GError **error);
