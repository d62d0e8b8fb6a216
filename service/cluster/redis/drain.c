#include "cluster/redis/drain.h"
#include "base/threads.h"

enum { THREADS = 3 };

typedef struct {
    WpRedisConsumer *consumer;
    const WpNewVersion *target;
    const WpDeadline *deadline;
} Drain;

/* If parts are missing, this asks for each of them, and leaves the last request in `ack`. */
static bool commit(const Drain *drain, GBytes *manifest, WpAck *ack, GError **error)
{
    WP_AUTO_VECTOR WpU32Vector missing = {0};
    if (!wp_new_version_commit(drain->target, manifest, &missing, drain->deadline, error)) return false;
    *ack = wp_ack_of(WP_ACK_COMMITTED, "");
    WP_FOR_EACH (part, &missing) {
        if (ack->type == WP_ACK_MISSING) wp_redis_consumer_ack(drain->consumer, ack);
        ack->type = WP_ACK_MISSING;
        g_snprintf(ack->text, sizeof ack->text, "c%05u", *part); /* the number alone tells the part */
    }
    return true;
}

void wp_drain_report(WpRedisConsumer *consumer, uint64_t delivery, const GError *error)
{
    WpAck ack = wp_ack_of(WP_ACK_FAILED, error->message);
    ack.delivery = delivery;
    if (!wp_error_is(error, WP_ERROR_CANCELLED)) wp_redis_consumer_ack(consumer, &ack);
}

static bool move_file(const Drain *drain, GError **error)
{
    const int64_t start_us = wp_now_us();
    g_auto(WpReceivedFile) file = {0};
    if (!wp_redis_consumer_claim(drain->consumer, &file, drain->deadline, error)) return false;
    const int64_t claimed_us = wp_now_us();
    WpAck ack = wp_ack_of(WP_ACK_STORED, file.name);
    if (g_str_equal(file.name, WP_MANIFEST_NAME)
            ? !commit(drain, file.bytes, &ack, error)
            : !wp_new_version_put(drain->target, file.name, file.bytes, drain->deadline, error)) {
        wp_drain_report(drain->consumer, file.delivery, *error);
        return false;
    }
    ack.delivery = file.delivery;
    ack.waited_us = claimed_us - start_us;
    ack.worked_us = wp_now_us() - claimed_us;
    wp_redis_consumer_ack(drain->consumer, &ack);
    return true;
}

static bool move_files(void *drain, size_t item G_GNUC_UNUSED, unsigned thread G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GError) cause = NULL;
    while (move_file(drain, &cause)) {
    }
    return wp_error_is(cause, WP_ERROR_GONE) || wp_fail_with(error, &cause);
}

bool wp_drain_run(WpRedisConsumer *consumer, const WpNewVersion *target, const WpDeadline *deadline, GError **error)
{
    return wp_parallel_for(THREADS, THREADS, move_files,
                           &(Drain){.consumer = consumer, .target = target, .deadline = deadline}, deadline, error);
}
