#include "cluster/redis/client.h"
#include "base/text.h"
#include "base/threads.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisContext, redisFree)

static const struct timeval timeout = {.tv_sec = 3};

struct WpRedis {
    WpServerUrl address;
    double retry_s;
    pthread_mutex_t mutex;
    GQueue idle;
};

WpRedis *wp_redis_new(const char *url, double retry_s, GError **error)
{
    g_autofree char *full = g_strconcat(strstr(url, "://") ? "" : "redis://", url, NULL);
    WpRedis redis = {.retry_s = retry_s, .mutex = PTHREAD_MUTEX_INITIALIZER};
    if (g_ascii_strncasecmp(url, "rediss:", strlen("rediss:")) == 0) {
        wp_error_set(error, WP_ERROR_INVALID,
                     "--redis: rediss:// needs TLS, which Debian 12's hiredis lacks. Run stunnel on this machine, and "
                     "give its port as redis://127.0.0.1:PORT");
        return NULL;
    }
    if (!wp_server_url_parse(&redis.address, "redis", full, "redis", "redis://127.0.0.1:6379", error)) return NULL;
    if (!*redis.address.path || g_ascii_string_to_unsigned(redis.address.path + 1, 10, 0, INT_MAX, NULL, NULL))
        return g_memdup2(&redis, sizeof redis);
    wp_server_url_clear(&redis.address);
    wp_error_set(error, WP_ERROR_INVALID, "--redis: the path is a database number, as in redis://127.0.0.1:6379/2");
    return NULL;
}

const WpServerUrl *wp_redis_address(const WpRedis *redis)
{
    return &redis->address;
}

static void drop_connections(WpRedis *redis)
{
    WP_LOCKED(&redis->mutex);
    g_queue_clear_full(&redis->idle, (GDestroyNotify)redisFree);
}

void wp_redis_free(WpRedis *redis)
{
    drop_connections(redis);
    wp_server_url_clear(&redis->address);
    g_free(redis);
}

WpRetry wp_redis_retry(const WpRedis *redis)
{
    return (WpRetry){.retry_s = redis->retry_s};
}

static const char *cure_for(const char *first_word, const char *reason)
{
    if (wp_words_contain("NOAUTH WRONGPASS", first_word))
        return " Check the user and password in --redis redis://USER:PASSWORD@HOST:PORT";
    if (g_str_equal(first_word, "NOPERM") || strstr(reason, "The user executing the script"))
        return ". Give the user the rules ~waypost:* +@all -@dangerous +info";
    if (g_str_equal(first_word, "READONLY")) return " --redis must lead to the master";
    return strstr(reason, "DB index") ? ". Check the database number in --redis" : "";
}

/* A failover has made the server a replica. Redis 6 puts a script's error after words of its own. */
static bool is_from_replica(const redisReply *reply)
{
    return reply && reply->type == REDIS_REPLY_ERROR &&
           (strstr(reply->str, "READONLY ") || g_str_has_prefix(reply->str, "MASTERDOWN ") ||
            g_str_has_prefix(reply->str, "UNBLOCKED "));
}

/* Takes the reply over, and turns an error reply into an error. */
static redisReply *check(const WpRedis *redis, const redisContext *context, redisReply *reply, GError **error)
{
    if (reply && reply->type != REDIS_REPLY_ERROR) return reply;
    const char *reason = reply ? reply->str : context->errstr;
    g_autofree char *word = g_strndup(reason, strcspn(reason, " "));
    WpErrorCode code = WP_ERROR_BACKEND;
    if (!reply || wp_words_contain("LOADING BUSY MISCONF", word) || is_from_replica(reply)) code = WP_ERROR_UNAVAILABLE;
    if (strstr(reason, "OOM command")) code = WP_ERROR_BUSY;
    /* A server that lacks a command repeats its arguments, and one may be the password. */
    const char *echo = strstr(reason, ", with args");
    wp_error_set(error, code, "Redis at %s: %.*s%s", redis->address.authority, echo ? (int)(echo - reason) : 300,
                 reason, cure_for(word, reason));
    wp_redis_done(reply);
    return NULL;
}

static redisContext *connect_anew(const WpRedis *redis, GError **error)
{
    const WpServerUrl *address = &redis->address;
    g_autoptr(redisContext) context = redisConnectWithTimeout(address->host, address->port, timeout);
    if (context->err || redisSetTimeout(context, timeout) != REDIS_OK) {
        check(redis, context, NULL, error);
        return NULL;
    }
    if (address->user || address->password) {
        const char *password = address->password ? address->password : "";
        redisReply *reply = address->user ? redisCommand(context, "AUTH %s %s", address->user, password)
                                          : redisCommand(context, "AUTH %s", password);
        if (!wp_redis_done(check(redis, context, reply, error))) return NULL;
    }
    if (*address->path &&
        !wp_redis_done(check(redis, context, redisCommand(context, "SELECT %s", address->path + 1), error)))
        return NULL;
    return g_steal_pointer(&context);
}

static redisReply *send_once(WpRedis *redis, const char *format, va_list arguments, GError **error)
{
    pthread_mutex_lock(&redis->mutex);
    g_autoptr(redisContext) context = g_queue_pop_head(&redis->idle);
    pthread_mutex_unlock(&redis->mutex);
    if (!context) context = connect_anew(redis, error);
    if (!context) return NULL;
    redisReply *reply = redisvCommand(context, format, arguments);
    /* The name in --redis may lead to the new master by now, but only for a new connection. */
    const bool is_stale = context->err || is_from_replica(reply);
    reply = check(redis, context, reply, error);
    if (is_stale) {
        drop_connections(redis); /* whatever broke this one probably broke them */
        return reply;
    }
    WP_LOCKED(&redis->mutex);
    g_queue_push_head(&redis->idle, g_steal_pointer(&context));
    return reply;
}

redisReply *wp_redis_try(WpRedis *redis, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    redisReply *reply = send_once(redis, format, arguments, error);
    va_end(arguments);
    return reply;
}

redisReply *wp_redis_call(WpRedis *redis, const WpDeadline *deadline, GError **error, const char *format, ...)
{
    WpRetry retry = wp_redis_retry(redis);
    g_autoptr(GError) cause = NULL;
    redisReply *reply;
    do {
        va_list arguments;
        va_start(arguments, format);
        reply = send_once(redis, format, arguments, &cause);
        va_end(arguments);
    } while (!reply && wp_retry_after(&retry, &cause, deadline, error));
    return reply;
}
