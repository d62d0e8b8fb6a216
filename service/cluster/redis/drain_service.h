/* `waypost drain`: runs a drain for each job that a pump advertises in Redis. */
#pragma once
#include "cluster/redis/client.h"
#include "storage/storage.h"

/* Runs until the deadline stops it. It fails only if Redis refuses this user. */
WP_MUST_USE bool wp_drain_service_run(WpRedis *redis, const WpStorage *storage, const WpDeadline *deadline,
                                      GError **error);
