/* The receiving end of an import through Redis. wire.h describes the protocol. Any thread may call. */
#pragma once
#include "base/vector.h"
#include "cluster/redis/client.h"
#include "cluster/redis/wire.h"

typedef struct WpRedisConsumer WpRedisConsumer;

/* A part or a manifest that has arrived whole. It starts as {0}. */
typedef struct {
    char name[WP_ID_MAX + 1]; /* a cell, or WP_MANIFEST_NAME */
    GBytes *bytes;
    uint64_t delivery; /* the number to acknowledge */
} WpReceivedFile;

static inline void wp_received_file_clear(WpReceivedFile *file)
{
    g_clear_pointer(&file->bytes, g_bytes_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WpReceivedFile, wp_received_file_clear)

/* A consumer that is `beside_producer`, in the same process, leaves it to the producer to notice that Redis has failed
 * or that the job has ended. */
WpRedisConsumer *wp_redis_consumer_new(WpRedis *redis, const WpTransfer *transfer, bool beside_producer);
void wp_redis_consumer_free(WpRedisConsumer *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WpRedisConsumer, wp_redis_consumer_free)

/* Waits for the next file. It fails with WP_ERROR_GONE once the job has ended. */
WP_MUST_USE bool wp_redis_consumer_claim(WpRedisConsumer *self, WpReceivedFile *file, const WpDeadline *deadline,
                                         GError **error);

/* Sends the acknowledgement, and gives up the claim on its delivery. */
void wp_redis_consumer_ack(WpRedisConsumer *self, const WpAck *ack);

typedef WP_VECTOR(WpTransfer) WpTransfers;

/* Appends the jobs that are advertised now. */
WP_MUST_USE bool wp_redis_list_transfers(WpRedis *redis, WpTransfers *transfers, GError **error);
