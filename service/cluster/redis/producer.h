/* The sending end of an import through Redis. wire.h describes the protocol. */
#pragma once
#include "cluster/redis/client.h"
#include "cluster/redis/wire.h"

typedef struct WpRedisProducer WpRedisProducer;

/* It holds at most `cap` bytes in Redis. Drains in other processes see the job only if it is `advertised`. */
WpRedisProducer *wp_redis_producer_new(WpRedis *redis, const WpTransfer *transfer, uint64_t cap, bool advertised);

/* Ends the job for every drain, and removes its keys. */
void wp_redis_producer_free(WpRedisProducer *self);

/* Sends a part or the manifest. It waits while the cap is reached, and adds that time to *waited_us. Any thread may
 * call. */
WP_MUST_USE bool wp_redis_producer_send(WpRedisProducer *self, const char *name, WpSpan bytes, int64_t *waited_us,
                                        const WpDeadline *deadline, GError **error);

/* Waits briefly for an acknowledgement, and may give WP_ACK_NONE. One thread must keep calling it, since it also
 * renews the job's keys and finds the lost deliveries. */
WP_MUST_USE bool wp_redis_producer_poll(WpRedisProducer *self, WpAck *ack, const WpDeadline *deadline, GError **error);
