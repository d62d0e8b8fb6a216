#include "cluster/redis/sink.h"
#include "base/threads.h"

enum { WAIT_MS = 50 };

typedef enum { UNSENT, SENT, STORED } State;

typedef struct {
    const WpShipment *shipment;
    WpWatch watch; /* cancelled when the outcome is known */
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    State *states; /* each part's, then the manifest's */
    bool committed;
    GError *failure;
    GArray *round; /* the size_t parcels being sent */
} Sender;

void wp_cell_name(size_t part, char name[WP_ID_MAX + 1])
{
    g_snprintf(name, WP_ID_MAX + 1, "c%05zu", part);
}

static void note(Sender *sender, const WpNews *news)
{
    const size_t manifest = sender->shipment->part_count;
    const size_t parcel = news->text[0] == 'c' ? g_ascii_strtoull(news->text + 1, NULL, 10) : manifest;
    WpProgress *progress = sender->shipment->progress;
    const WpStage stage = news->type == WP_NEWS_COMMITTED ? WP_STAGE_PUBLISH : WP_STAGE_STORE;
    progress->worked_us[stage] += news->worked_us;
    progress->waited_us[stage] += news->waited_us;

    WP_LOCKED(&sender->mutex);
    if (news->type == WP_NEWS_COMMITTED) sender->committed = true;
    if (news->type == WP_NEWS_FAILED) wp_error_set(&sender->failure, WP_ERROR_BACKEND, "%s", news->text);
    if (news->type == WP_NEWS_STORED && parcel < manifest) sender->states[parcel] = STORED;
    if (news->type == WP_NEWS_MISSING && parcel <= manifest) sender->states[parcel] = sender->states[manifest] = UNSENT;
    if (sender->committed || sender->failure) sender->watch.cancelled = true;
    pthread_cond_signal(&sender->changed);
}

/* A thread of its own, since the senders may all be waiting on a full buffer that no drain will empty. */
static void *listen_for_news(void *data)
{
    Sender *sender = data;
    WpBuffer *buffer = sender->shipment->buffer;
    while (wp_watch_check(&sender->watch, NULL)) {
        g_autoptr(GError) error = NULL;
        WpNews news = {WP_NEWS_NONE};
        if (!buffer->hear(buffer, &news, &sender->watch, &error) && !wp_error_is(error, WP_ERROR_CANCELLED)) {
            news.type = WP_NEWS_FAILED;
            g_strlcpy(news.text, error->message, sizeof news.text);
        }
        if (news.type != WP_NEWS_NONE) note(sender, &news);
    }
    return NULL;
}

static bool send_one(void *context, size_t item, unsigned thread, GError **error)
{
    Sender *sender = context;
    const WpShipment *shipment = sender->shipment;
    const size_t part = g_array_index(sender->round, size_t, item);
    g_auto(WpParcel) parcel = {WP_MANIFEST_PARCEL, shipment->make(shipment->context, part, thread, error)};
    if (!parcel.bytes) return false;
    if (part < shipment->part_count) wp_cell_name(part, parcel.name);
    if (part < shipment->part_count && shipment->is_stored &&
        shipment->is_stored(shipment->context, &parcel, &sender->watch)) {
        WP_LOCKED(&sender->mutex);
        sender->states[part] = STORED;
        return true;
    }
    const int64_t since_us = wp_now_us();
    int64_t waited_us = 0;
    const bool sent = shipment->buffer->send(shipment->buffer, &parcel, &waited_us, &sender->watch, error);
    shipment->progress->waited_us[WP_STAGE_BUFFER] += waited_us;
    shipment->progress->worked_us[WP_STAGE_BUFFER] += wp_now_us() - since_us - waited_us;
    return sent;
}

/* Chooses what to send now, or waits a moment if that is nothing. */
static void plan_round(Sender *sender)
{
    const size_t manifest = sender->shipment->part_count;
    WP_LOCKED(&sender->mutex);
    g_array_set_size(sender->round, 0);
    size_t stored = 0;
    for (size_t turn = 0; turn <= manifest; turn++) {
        const size_t part = turn < manifest ? sender->shipment->order[turn] : manifest;
        stored += sender->states[part] == STORED;
        if (sender->states[part] != UNSENT || (part == manifest && stored < manifest)) continue;
        sender->states[part] = SENT;
        g_array_append_val(sender->round, part);
    }
    if (stored == manifest) wp_progress_begin(sender->shipment->progress, WP_STAGE_PUBLISH, 0);
    if (sender->round->len || sender->watch.cancelled) return;
    if (stored < manifest) {
        wp_progress_begin(sender->shipment->progress, WP_STAGE_STORE, manifest);
        sender->shipment->progress->steps_done = stored;
    }
    wp_cond_wait_ms(&sender->changed, &sender->mutex, WAIT_MS);
}

bool wp_shipment_send(const WpShipment *shipment, const WpWatch *watch, GError **error)
{
    g_autofree State *states = g_new0(State, shipment->part_count + 1);
    g_autoptr(GArray) round = g_array_new(FALSE, FALSE, sizeof(size_t));
    Sender sender = {shipment, {watch}, PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, states, .round = round};
    const pthread_t listener = wp_thread_start(listen_for_news, &sender);

    g_autoptr(GError) cause = NULL;
    do
        plan_round(&sender);
    while (wp_watch_check(&sender.watch, &cause) &&
           wp_parallel_for(round->len, shipment->threads, send_one, &sender, &sender.watch, &cause));
    sender.watch.cancelled = true;
    pthread_join(listener, NULL);
    return sender.committed || wp_fail_with(error, (sender.failure ? &sender.failure : &cause));
}
