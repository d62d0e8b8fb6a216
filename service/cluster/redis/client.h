/* Redis commands through hiredis, on connections that are kept. Any thread may call. */
#pragma once
#include "base/bytes.h"
#include "base/retry.h"
#include "net/server_url.h"
#include <hiredis.h>

typedef struct WpRedis WpRedis;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

/* Takes redis://[USER:PASSWORD@]HOST:PORT[/DATABASE], or HOST:PORT. Connects to nothing yet. */
WP_MUST_USE WpRedis *wp_redis_new(const char *url, double retry_s, GError **error);
void wp_redis_free(WpRedis *redis);

const WpServerUrl *wp_redis_address(const WpRedis *redis);

/* A fresh allowance of retries. */
WpRetry wp_redis_retry(const WpRedis *redis);

/* Sends a command once, in hiredis's format. It must not block for over a second. Fails with WP_ERROR_BUSY when Redis
 * is full, and with WP_ERROR_UNAVAILABLE when it may or may not have run and may work later. */
WP_MUST_USE redisReply *wp_redis_try(WpRedis *redis, GError **error, const char *format, ...);

/* The same with retries, so only for a command that may run twice. */
WP_MUST_USE redisReply *wp_redis_call(WpRedis *redis, const WpDeadline *deadline, GError **error, const char *format,
                                      ...);

/* Whether there was a reply, which it frees. */
static inline bool wp_redis_done(redisReply *reply)
{
    if (reply) freeReplyObject(reply);
    return reply != NULL;
}
