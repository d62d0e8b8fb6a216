#include "base/threads.h"
#include "cluster/redis/messages.h"

enum { WAIT_MS = 50 };

typedef struct {
    WpBuffer buffer;
    uint64_t cap, held;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    GQueue parcels, news;
    bool closed;
} Memory;

static bool send_parcel(WpBuffer *buffer, WpParcel *parcel, int64_t *waited_us, const WpWatch *watch, GError **error)
{
    Memory *memory = (Memory *)buffer;
    WP_LOCKED(&memory->mutex);
    while (memory->held && memory->held + g_bytes_get_size(parcel->bytes) > memory->cap) {
        if (!wp_watch_check(watch, error)) return false;
        const int64_t since_us = wp_now_us();
        wp_cond_wait_ms(&memory->changed, &memory->mutex, WAIT_MS);
        *waited_us += wp_now_us() - since_us;
    }
    memory->held += g_bytes_get_size(parcel->bytes);
    g_queue_push_tail(&memory->parcels, g_memdup2(parcel, sizeof *parcel));
    parcel->bytes = NULL;
    pthread_cond_broadcast(&memory->changed);
    return true;
}

static bool hear(WpBuffer *buffer, WpNews *news, const WpWatch *watch, GError **error)
{
    Memory *memory = (Memory *)buffer;
    WP_LOCKED(&memory->mutex);
    if (!memory->news.length) wp_cond_wait_ms(&memory->changed, &memory->mutex, WAIT_MS);
    g_autofree WpNews *first = g_queue_pop_head(&memory->news);
    *news = first ? *first : (WpNews){WP_NEWS_NONE};
    return first || wp_watch_check(watch, error);
}

static void close_buffer(WpBuffer *buffer)
{
    Memory *memory = (Memory *)buffer;
    WP_LOCKED(&memory->mutex);
    memory->closed = true;
    for (WpParcel *parcel; (parcel = g_queue_pop_head(&memory->parcels)); g_free(parcel))
        wp_parcel_clear(parcel);
    pthread_cond_broadcast(&memory->changed);
}

static bool claim(WpBuffer *buffer, WpParcel *parcel, const WpWatch *watch, GError **error)
{
    Memory *memory = (Memory *)buffer;
    WP_LOCKED(&memory->mutex);
    while (!memory->parcels.length) {
        if (memory->closed) return wp_fail(error, WP_ERROR_GONE, "the job has ended");
        if (!wp_watch_check(watch, error)) return false;
        wp_cond_wait_ms(&memory->changed, &memory->mutex, WAIT_MS);
    }
    g_autofree WpParcel *first = g_queue_pop_head(&memory->parcels);
    *parcel = *first;
    memory->held -= g_bytes_get_size(parcel->bytes);
    pthread_cond_broadcast(&memory->changed);
    return true;
}

static void tell(WpBuffer *buffer, const WpNews *news)
{
    Memory *memory = (Memory *)buffer;
    WP_LOCKED(&memory->mutex);
    g_queue_push_tail(&memory->news, g_memdup2(news, sizeof *news));
    pthread_cond_broadcast(&memory->changed);
}

static void memory_free(WpBuffer *buffer)
{
    close_buffer(buffer);
    g_queue_clear_full(&((Memory *)buffer)->news, g_free);
    g_free(buffer);
}

WpBuffer *wp_memory_buffer_new(uint64_t cap)
{
    Memory *memory = g_new(Memory, 1);
    *memory = (Memory){.buffer = {send_parcel, hear, close_buffer, claim, tell, memory_free},
                       .cap = cap,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    return &memory->buffer;
}
