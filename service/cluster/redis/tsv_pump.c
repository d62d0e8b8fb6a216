#include "cluster/redis/tsv.h"
#include "ingest/read.h"

enum { FIRST_CHUNK = 100000, QUEUED_MAX = 5, POLL_MS = 20, SLICE_ROWS = 1 << 16 };

typedef struct {
    WpRedis *redis;
    const WpDeadline *deadline;
    WpBytes chunk;
    unsigned next_name;
} Writer;

static void writer_clear(Writer *writer)
{
    wp_bytes_clear(&writer->chunk);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* -1 after a failure. */
static int64_t count_queued(const Writer *writer, GError **error)
{
    g_autoptr(redisReply) reply = wp_redis_call(writer->redis, writer->deadline, error, "LLEN TR_QUEUE");
    return reply ? reply->integer : -1;
}

static bool await_queue(const Writer *writer, int64_t at_most, GError **error)
{
    int64_t queued;
    while ((queued = count_queued(writer, error)) > at_most)
        if (!wp_deadline_sleep(writer->deadline, POLL_MS, error)) return false;
    return queued >= 0;
}

/* This protocol has no acknowledgements, so only the flag shows that Redis has not lost its data. */
static bool check_flag(const Writer *writer, GError **error)
{
    g_autoptr(redisReply) reply = wp_redis_call(writer->redis, writer->deadline, error, "EXISTS TR_FLAG");
    return reply &&
           (reply->integer || wp_fail(error, WP_ERROR_BACKEND,
                                      "TR_FLAG is gone, so Redis was flushed or restarted and chunks may be lost: "
                                      "empty the HDFS folder and start both halves again"));
}

static bool send_chunk(Writer *writer, GError **error)
{
    static const char enqueue[] = "redis.call('LREM', 'TR_QUEUE', 0, ARGV[1]) "
                                  "if redis.call('HEXISTS', 'TR_BUFFER', ARGV[1]) == 0 then return 0 end "
                                  "return redis.call('LPUSH', 'TR_QUEUE', ARGV[1])";
    const unsigned name = writer->next_name++;
    const WpSpan chunk = wp_bytes_span(&writer->chunk);
    writer->chunk.size = 0;
    return await_queue(writer, QUEUED_MAX, error) && check_flag(writer, error) &&
           wp_redis_done(wp_redis_call(writer->redis, writer->deadline, error, "HSET TR_BUFFER %u.csv %b", name,
                                       chunk.data, chunk.size)) &&
           wp_redis_done(wp_redis_call(writer->redis, writer->deadline, error, "EVAL %s 0 %u.csv", enqueue, name));
}

static void add_row(WpBytes *out, const WpPlace *place)
{
    wp_bytes_printf(out, "%f\t%f\t", wp_degrees(place->point.lat_e7), wp_degrees(place->point.lon_e7));
    for (WpSpan tags = wp_place_tags(place), pair; wp_tags_next(&tags, &pair);) {
        char *copy = memcpy(wp_bytes_extend(out, pair.size), pair.data, pair.size);
        copy[strlen(copy)] = ':';
        g_strdelimit(copy, "\t\r\n", ' ');
        copy[pair.size - 1] = ' ';
    }
    out->size -= place->tags_size > 0;
    wp_bytes_add_byte(out, '\n');
}

static bool send_rows(Writer *writer, WpProgress *progress, WpSorter *sorter, uint64_t chunk_size, GError **error)
{
    WP_AUTO_VECTOR WpSlices slices = {0};
    if (!wp_sorter_cut(sorter, SLICE_ROWS, &slices, error)) return false;
    wp_progress_begin(progress, WP_STAGE_ENCODE, slices.count);
    for (size_t s = 0; s < slices.count; s++, progress->steps_done++) {
        const WpSlice slice = slices.items[s];
        g_autofree WpSortEntry *entries = wp_sorter_collect(sorter, slice, wp_compare_places);
        for (size_t i = 0; i < slice.count; i++) {
            add_row(&writer->chunk, entries[i].record);
            if (writer->chunk.size > chunk_size && !send_chunk(writer, error)) return false;
        }
    }
    /* With no chunk at all, a writer could miss the flag and wait for ever. */
    return (!writer->chunk.size && writer->next_name > FIRST_CHUNK) || send_chunk(writer, error);
}

static bool check_queue_empty(const Writer *writer, GError **error)
{
    g_autoptr(redisReply) left = wp_redis_call(writer->redis, writer->deadline, error, "EXISTS TR_QUEUE TR_BUFFER");
    return left && (!left->integer ||
                    wp_fail(error, WP_ERROR_CONFLICT,
                            "TR_QUEUE or TR_BUFFER is not empty: let a writer finish the earlier run, or delete both"));
}

bool wp_tsv_pump(WpRedis *redis, const WpIngest *ingest, uint64_t chunk_size, GError **error)
{
    const WpDeadline *deadline = ingest->deadline;
    const WpIngestLimits limits = ingest->limits;
    g_auto(Writer) writer = {.redis = redis, .deadline = deadline, .next_name = FIRST_CHUNK};
    g_autoptr(WpSorter) sorter = wp_sorter_new(ingest->work_folder, limits.memory / 2, limits.threads);
    WpImportOptions options = *ingest->options;
    options.rule = (WpPlaceRule){.objects = WP_OBJECTS_NODES};
    g_auto(WpReadContext) input = {.source = ingest->source,
                                   .sorters = {sorter},
                                   .threads = limits.threads,
                                   .memory = limits.memory / 2,
                                   .work_folder = ingest->work_folder,
                                   .progress = ingest->progress,
                                   .deadline = deadline,
                                   .options = &options};
    /* Redis2hdfs quits as soon as the flag is down, so it stays up until the queue is empty, and after a failure. */
    return check_queue_empty(&writer, error) && wp_read_places(&input, error) &&
           wp_redis_done(wp_redis_call(redis, deadline, error, "SADD TR_FLAG 1")) &&
           send_rows(&writer, ingest->progress, sorter, chunk_size, error) && await_queue(&writer, 0, error) &&
           check_flag(&writer, error) && wp_redis_done(wp_redis_call(redis, deadline, error, "DEL TR_FLAG"));
}
