/* What the two ends of the Redis buffer share.
 *
 * Each sending of a parcel has a number. It is in the job's queue, or claimed by a drain that keeps a short-lived key
 * alive, or answered in the news. A sending that is none of these is lost, whatever lost it, and its parcel goes again
 * under a new number. So no command here needs to be certain of having run. */
#pragma once
#include "base/threads.h"
#include "cluster/redis/drain.h"

#define WP_REDIS_JOBS "waypost:jobs"
#define WP_REDIS_BLOCK_S "0.05"

typedef struct {
    WpBuffer buffer;
    WpRedis *redis;
    WpTicket ticket;
    char *prefix; /* waypost:VERSION: */
    bool is_reader, advertised;
    atomic_bool closed;
    pthread_mutex_t mutex;

    /* The reading side. */
    pthread_mutex_t
        sending; /* one parcel at a time, or a later one could fill the cap while drains wait for an earlier */
    uint64_t cap, next_number;
    size_t chunk_size;
    GArray *sendings;
    GQueue lost; /* parcel names */
    int64_t survey_at_us;
    unsigned losses; /* sendings lost since a drain last answered one */
    int64_t first_loss_us, last_loss_us;

    /* The drains. */
    GArray *claims; /* uint64_t numbers */
    WpWatch heartbeat_watch;
    pthread_t heartbeat;
} WpRedisBuffer;

void wp_redis_sender_init(WpRedisBuffer *self, uint64_t cap);
void wp_redis_sender_clear(WpRedisBuffer *self);
void wp_redis_receiver_init(WpRedisBuffer *self);
void wp_redis_receiver_clear(WpRedisBuffer *self);
