#include "cluster/redis/drain.h"
#include "base/threads.h"

enum { THREADS = 3 };

typedef struct {
    WpRedisConsumer *consumer;
    const WpNewVersion *target;
    const WpWatch *watch;
} Drain;

/* If parts are missing, this asks for each of them, and leaves the last request in `news`. */
static bool commit(const Drain *drain, GBytes *manifest, WpNews *news, GError **error)
{
    WP_AUTO_VECTOR WpU32Vector missing = {0};
    if (!wp_new_version_commit(drain->target, manifest, &missing, drain->watch, error)) return false;
    *news = wp_news_of(WP_NEWS_COMMITTED, "");
    WP_FOR_EACH (part, &missing) {
        if (news->type == WP_NEWS_MISSING) wp_redis_consumer_ack(drain->consumer, news);
        news->type = WP_NEWS_MISSING;
        wp_cell_name(*part, news->text);
    }
    return true;
}

void wp_drain_report(WpRedisConsumer *consumer, uint64_t sending, const GError *error)
{
    WpNews news = wp_news_of(WP_NEWS_FAILED, error->message);
    news.sending = sending;
    if (!wp_error_is(error, WP_ERROR_CANCELLED)) wp_redis_consumer_ack(consumer, &news);
}

static bool move_parcel(const Drain *drain, GError **error)
{
    const int64_t start_us = wp_now_us();
    g_auto(WpParcel) parcel = {0};
    if (!wp_redis_consumer_claim(drain->consumer, &parcel, drain->watch, error)) return false;
    const int64_t claimed_us = wp_now_us();
    WpNews news = wp_news_of(WP_NEWS_STORED, parcel.name);
    if (g_str_equal(parcel.name, WP_MANIFEST_PARCEL)
            ? !commit(drain, parcel.bytes, &news, error)
            : !wp_new_version_put(drain->target, parcel.name, parcel.bytes, drain->watch, error)) {
        wp_drain_report(drain->consumer, parcel.sending, *error);
        return false;
    }
    news.sending = parcel.sending;
    news.waited_us = claimed_us - start_us;
    news.worked_us = wp_now_us() - claimed_us;
    wp_redis_consumer_ack(drain->consumer, &news);
    return true;
}

static bool move_parcels(void *drain, size_t item G_GNUC_UNUSED, unsigned thread G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GError) cause = NULL;
    while (move_parcel(drain, &cause)) {
    }
    return wp_error_is(cause, WP_ERROR_GONE) || wp_fail_with(error, &cause);
}

bool wp_drain_run(WpRedisConsumer *consumer, const WpNewVersion *target, const WpWatch *watch, GError **error)
{
    return wp_parallel_for(THREADS, THREADS, move_parcels, &(Drain){consumer, target, watch}, watch, error);
}
