/* A drain takes one job's parts out of Redis, writes them into the store, and commits the version. */
#pragma once
#include "cluster/redis/consumer.h"
#include "storage/publish.h"

/* Works on several threads until the job has ended. A failure is reported to the producer too. */
WP_MUST_USE bool wp_drain_run(WpRedisConsumer *consumer, const WpNewVersion *target, const WpDeadline *deadline,
                              GError **error);

/* Fails the job, unless this drain is only being stopped: then the other drains may finish it. */
void wp_drain_report(WpRedisConsumer *consumer, uint64_t delivery, const GError *error);
