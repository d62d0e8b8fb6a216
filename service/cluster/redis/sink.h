/* The part sink that sends an import through Redis, and sends again whatever is lost on the way. */
#pragma once
#include "cluster/redis/client.h"
#include "model/progress.h"
#include "storage/part_sink.h"
#include "storage/publish.h"

/* What the sink sends, and where. It borrows everything. */
typedef struct {
    WpRedis *redis;
    uint64_t buffer_size; /* the most bytes to hold in Redis */
    const char *job;
    /* If it has a `storage`, a drain in this process writes it. Otherwise the job is left to `waypost drain`. */
    const WpNewVersion *target;
    WpProgress *progress;
    const WpDeadline *deadline;
} WpRedisSinkSettings;

/* It does not touch Redis before the first part, so that no drain takes the dataset's lease while the file is read. */
WpPartSink *wp_redis_sink_new(const WpRedisSinkSettings *settings);
