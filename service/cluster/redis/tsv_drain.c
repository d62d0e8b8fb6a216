#include "cluster/redis/tsv.h"
#include "model/names.h"

enum { POLL_MS = 20 };

/* A chunk leaves Redis only once it is safe, so a death at any point loses nothing. */
static bool move_chunk(WpRedis *redis, WpStore *store, const char *name, const WpDeadline *deadline, GError **error)
{
    static const char remove_script[] =
        "redis.call('HDEL', 'TR_BUFFER', ARGV[1]) return redis.call('LREM', 'TR_QUEUE', 0, ARGV[1])";
    if (!g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9._-]*\\z", name, G_REGEX_RAW, 0))
        return wp_fail(error, WP_ERROR_INVALID,
                       "the chunk name \"%.60s\" is not a plain file name: delete it from Redis", name);
    g_autoptr(redisReply) chunk = wp_redis_call(redis, deadline, error, "HGET TR_BUFFER %s", name);
    if (!chunk) return false;
    if (chunk->str && !store->put(store, name, (WpSpan){chunk->str, chunk->len}, deadline, error)) return false;
    /* A name with no bytes is fine if another drain was quicker. */
    if (!chunk->str && !store->stat(store, name, &(WpFileInfo){0}, deadline, error))
        return wp_fail_prefixed(error, "%s is in TR_QUEUE but not in TR_BUFFER, so its rows are lost: ", name);
    if (chunk->str) g_message("stored %s", name);
    return wp_redis_done(wp_redis_call(redis, deadline, error, "EVAL %s 0 %s", remove_script, name));
}

static void warn_of_old_files(WpStore *store, const WpDeadline *deadline)
{
    g_auto(GStrv) names = store->list(store, "", deadline, NULL);
    if (names && *names)
        g_warning("the HDFS folder is not empty: unless this resumes a run, its rows will be mixed with the new ones");
}

static bool move_chunks(WpRedis *redis, WpStore *store, const char *sentinel, const WpDeadline *deadline,
                        GError **error)
{
    /* It returns the flag, whether the sentinel still exists, and the next name. Once the flag is down, that can be one
     * that a dead Redis2hdfs popped but never stored. */
    static const char poll_script[] =
        "local flag, name = redis.call('EXISTS', 'TR_FLAG'), redis.call('LINDEX', 'TR_QUEUE', -1) "
        "if not name and flag == 0 and ARGV[1] == '1' then name = redis.call('HKEYS', 'TR_BUFFER')[1] end "
        "local witnessed = redis.call('EXPIRE', ARGV[2], 3600) "
        "if ARGV[1] == '0' and (flag == 1 or name) then redis.call('SET', ARGV[2], 1, 'EX', 3600) end "
        "return {flag, witnessed, name or false}";
    for (bool begun = false;;) {
        g_autoptr(redisReply) state =
            wp_redis_call(redis, deadline, error, "EVAL %s 0 %d %s", poll_script, begun, sentinel);
        if (!state) return false;
        if (state->elements != 3 || (begun && !state->element[1]->integer))
            return wp_fail(error, WP_ERROR_BACKEND,
                           "Redis was flushed or restarted, so chunks may be lost: empty the HDFS folder and start "
                           "both halves again");
        const bool flag = state->element[0]->integer;
        const char *name = state->element[2]->str;
        if (begun && !flag && !name) return true;
        begun |= flag || name;
        if (name ? !move_chunk(redis, store, name, deadline, error) : !wp_deadline_sleep(deadline, POLL_MS, error))
            return false;
    }
}

bool wp_tsv_drain(WpRedis *redis, WpStore *store, const WpDeadline *deadline, GError **error)
{
    /* A flushed Redis looks just like a finished run, but for this key. */
    g_autofree char *id = wp_id_new(), *sentinel = g_strconcat("waypost:tsv:", id, NULL);
    warn_of_old_files(store, &(WpDeadline){.parent = deadline, .at_us = wp_seconds_from_now(1)});
    const bool done = move_chunks(redis, store, sentinel, deadline, error);
    wp_redis_done(wp_redis_try(redis, NULL, "DEL %s", sentinel));
    return done;
}
