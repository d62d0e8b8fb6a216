#include "jobs/tsv.h"

enum { POLL_MS = 20 };

/* A chunk leaves Redis only once it is safe, so a death at any point loses nothing. */
static bool move_chunk(WpRedis *redis, WpStore *store, const char *name, const WpWatch *watch, GError **error)
{
    static const char forget[] =
        "redis.call('HDEL', 'TR_BUFFER', ARGV[1]) return redis.call('LREM', 'TR_QUEUE', 0, ARGV[1])";
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._-]*\\z", name, G_REGEX_RAW, 0))
        return wp_fail(error, WP_ERROR_INVALID,
                       "the chunk name \"%.60s\" is not a plain file name: delete it from Redis", name);
    g_autoptr(redisReply) chunk = wp_redis_call(redis, watch, error, "HGET TR_BUFFER %s", name);
    if (!chunk) return false;
    if (chunk->str && !store->put(store, name, (WpSpan){chunk->str, chunk->len}, watch, error)) return false;
    /* A name with no bytes is fine if another drain was quicker. */
    if (!chunk->str && !store->stat(store, name, &(WpFileFacts){0}, watch, error))
        return wp_fail_within(error, "%s is in TR_QUEUE but not in TR_BUFFER, so its rows are lost: ", name);
    if (chunk->str) g_message("stored %s", name);
    return wp_redis_done(wp_redis_call(redis, watch, error, "EVAL %s 0 %s", forget, name));
}

bool wp_tsv_drain(WpRedis *redis, WpStore *store, const WpWatch *watch, GError **error)
{
    /* The flag, and the next name. Once the flag is down, that can be one that a dead Redis2hdfs popped but never
     * stored. */
    static const char look[] =
        "local flag, name = redis.call('EXISTS', 'TR_FLAG'), redis.call('LINDEX', 'TR_QUEUE', -1) "
        "if not name and flag == 0 and ARGV[1] == '1' then name = redis.call('HKEYS', 'TR_BUFFER')[1] end "
        "return {flag, name}";
    for (bool begun = false;;) {
        g_autoptr(redisReply) state = wp_redis_call(redis, watch, error, "EVAL %s 0 %d", look, begun);
        if (!state) return false;
        const bool flag = state->elements > 0 && state->element[0]->integer;
        const char *name = state->elements > 1 ? state->element[1]->str : NULL;
        if (begun && !flag && !name) return true;
        begun |= flag || name;
        if (name ? !move_chunk(redis, store, name, watch, error) : !wp_watch_sleep(watch, POLL_MS, error)) return false;
    }
}
