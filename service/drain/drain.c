#include "drain/drain.h"
#include "store/versions.h"

static WpNews news_of(WpNewsType type, const char *text)
{
    WpNews news = {type};
    g_strlcpy(news.text, text, sizeof news.text);
    return news;
}

static bool store_part(const WpDrain *drain, const WpParcel *parcel, WpNews *news, const WpWatch *watch, GError **error)
{
    g_autofree char *path = wp_part_path(drain->ticket->dataset, drain->ticket->version, parcel->name);
    *news = news_of(WP_NEWS_STORED, parcel->name);
    return drain->store->put(drain->store, path, wp_span_of_gbytes(parcel->bytes), watch, error);
}

/* Sets *cell to a part that the store lacks, or to NULL. */
static bool find_missing(WpStore *store, const WpManifest *manifest, const char **cell, const WpWatch *watch,
                         GError **error)
{
    *cell = NULL;
    for (const WpPartInfo *part = manifest->parts; part < manifest->parts + manifest->part_count && !*cell; part++) {
        g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, part->cell);
        g_autoptr(GError) cause = NULL;
        WpFileFacts facts = {0};
        if (!store->stat(store, path, &facts, watch, &cause) && !wp_error_is(cause, WP_ERROR_NOT_FOUND))
            return wp_fail_with(error, &cause);
        if (facts.size != part->size) *cell = part->cell;
    }
    return true;
}

static bool publish(const WpDrain *drain, WpSpan text, WpNews *news, const WpWatch *watch, GError **error)
{
    g_autoptr(WpManifest) manifest = wp_manifest_parse(text, error);
    const char *missing;
    if (!manifest || !find_missing(drain->store, manifest, &missing, watch, error)) return false;
    *news = missing ? news_of(WP_NEWS_MISSING, missing) : news_of(WP_NEWS_COMMITTED, "");
    if (missing) return true;
    const WpTicket *ticket = drain->ticket;
    g_autofree char *path = wp_manifest_path(ticket->dataset, ticket->version);
    return drain->store->put(drain->store, path, text, watch, error) &&
           wp_current_write(drain->store, drain->lease, ticket->dataset, ticket->version, watch, error);
}

static bool move_parcel(const WpDrain *drain, const WpWatch *watch, GError **error)
{
    const int64_t start_us = wp_now_us();
    g_auto(WpParcel) parcel = {0};
    if (!drain->buffer->claim(drain->buffer, &parcel, watch, error)) return false;
    const int64_t claimed_us = wp_now_us();
    WpNews news;
    if (g_str_equal(parcel.name, WP_MANIFEST_PARCEL)
            ? !publish(drain, wp_span_of_gbytes(parcel.bytes), &news, watch, error)
            : !store_part(drain, &parcel, &news, watch, error))
        return false;
    news.waited_us = claimed_us - start_us;
    news.worked_us = wp_now_us() - claimed_us;
    return drain->buffer->tell(drain->buffer, &news, watch, error);
}

bool wp_drain_run(const WpDrain *drain, const WpWatch *watch, GError **error)
{
    g_autoptr(GError) cause = NULL;
    while (move_parcel(drain, watch, &cause)) {
    }
    if (wp_error_is(cause, WP_ERROR_GONE)) return true;
    /* A drain that is only being stopped leaves the job to the others. */
    if (!wp_error_is(cause, WP_ERROR_CANCELLED)) {
        const WpNews news = news_of(WP_NEWS_FAILED, cause->message);
        drain->buffer->tell(drain->buffer, &news, watch, NULL);
    }
    return wp_fail_with(error, &cause);
}
