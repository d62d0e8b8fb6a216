#include "storage/publish.h"
#include "base/files.h"
#include "base/retry.h"
#include "base/threads.h"
#include "storage/replace.h"

enum { THREADS = 3 };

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

/* A broken upload, or a dead drain's, leaves its draft beside the file. */
static bool remove_drafts(WpStore *store, const char *beside, const WpWatch *watch, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(beside);
    g_auto(GStrv) names = store->list(store, folder, watch, error);
    for (char **name = names; name && *name; name++) {
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (g_str_has_prefix(*name, WP_DRAFT_PREFIX) && !store->remove(store, path, watch, error)) return false;
    }
    return names != NULL;
}

/* A job that was resumed on a changed file may have made more parts the first time. */
static bool remove_strays(WpStore *store, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    g_autofree char *folder = g_build_filename(manifest->dataset, manifest->version, "data", NULL);
    g_auto(GStrv) names = store->list(store, folder, watch, error);
    if (!names || g_strv_length(names) == manifest->part_count) return names != NULL;
    for (char **name = names; *name; name++) {
        bool listed = false;
        for (size_t part = 0; part < manifest->part_count && g_str_has_prefix(*name, "cell="); part++)
            listed |= g_str_equal(*name + strlen("cell="), manifest->parts[part].cell);
        g_autofree char *path = g_build_filename(folder, *name, NULL);
        if (!listed && !store->remove(store, path, watch, error)) return false;
    }
    return true;
}

/* Asks for each part that the store lacks. The last request is left in `news`. */
static bool ask_for_missing(const WpDrain *drain, const WpManifest *manifest, WpNews *news, const WpWatch *watch,
                            GError **error)
{
    for (const WpPartInfo *part = manifest->parts; part < manifest->parts + manifest->part_count; part++) {
        g_autofree char *path = wp_part_path(manifest->dataset, manifest->version, part->cell);
        g_autoptr(GError) cause = NULL;
        WpFileFacts facts = {0};
        if (!drain->store->stat(drain->store, path, &facts, watch, &cause) && !wp_error_is(cause, WP_ERROR_NOT_FOUND))
            return wp_fail_with(error, &cause);
        if (facts.size == part->size) {
            if (!remove_drafts(drain->store, path, watch, error)) return false;
            continue;
        }
        if (news->type == WP_NEWS_MISSING) drain->buffer->tell(drain->buffer, news);
        *news = news_of(WP_NEWS_MISSING, part->cell);
    }
    return true;
}

typedef bool HiveStep(WpEngine *engine, const WpManifest *manifest, const WpWatch *watch, GError **error);

static bool tell_hive(const WpDrain *drain, HiveStep *step, const WpManifest *manifest, const WpWatch *watch,
                      GError **error)
{
    const WpWatch limit = {watch, .deadline_us = wp_seconds_from_now(WP_HIVE_DDL_S)};
    WpRetry retry = {drain->patience_s};
    g_autoptr(GError) cause = NULL;
    while (!step(drain->hive, manifest, &limit, &cause))
        if (!wp_retry_after(&retry, &cause, &limit, error)) return false;
    return true;
}

bool wp_drain_move_view(const WpDrain *drain, const WpManifest *manifest, const WpWatch *watch, GError **error)
{
    return !drain->hive || tell_hive(drain, drain->hive->expose, manifest, watch, error) ||
           wp_fail_within(error, "version %s is published, but Hive's view has not moved: ", drain->ticket->version);
}

static bool publish(const WpDrain *drain, WpSpan text, WpNews *news, const WpWatch *watch, GError **error)
{
    const WpTicket *ticket = drain->ticket;
    g_autoptr(WpManifest) manifest = wp_manifest_parse(text, error);
    *news = news_of(WP_NEWS_COMMITTED, "");
    if (!manifest || !ask_for_missing(drain, manifest, news, watch, error)) return false;
    if (news->type == WP_NEWS_MISSING) return true;
    g_autofree char *path = wp_manifest_path(ticket->dataset, ticket->version);
    g_autofree char *version = wp_version_path(ticket->dataset, ticket->version);
    if (!wp_replace_check(drain->store, manifest, watch, error) || !remove_drafts(drain->store, path, watch, error) ||
        !remove_drafts(drain->store, version, watch, error) || !remove_strays(drain->store, manifest, watch, error) ||
        (drain->hive && !tell_hive(drain, drain->hive->prepare, manifest, watch, error)) ||
        !drain->store->put(drain->store, path, text, watch, error) ||
        !wp_replace_commit(drain->store, drain->lease, manifest, drain->keep_versions, watch, error))
        return false;
    return wp_drain_move_view(drain, manifest, watch, error);
}

void wp_drain_report(WpBuffer *buffer, uint64_t receipt, const GError *error)
{
    WpNews news = news_of(WP_NEWS_FAILED, error->message);
    news.receipt = receipt;
    if (!wp_error_is(error, WP_ERROR_CANCELLED)) buffer->tell(buffer, &news);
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
            : !store_part(drain, &parcel, &news, watch, error)) {
        wp_drain_report(drain->buffer, parcel.receipt, *error);
        return false;
    }
    news.receipt = parcel.receipt;
    news.waited_us = claimed_us - start_us;
    news.worked_us = wp_now_us() - claimed_us;
    drain->buffer->tell(drain->buffer, &news);
    return true;
}

typedef struct {
    const WpDrain *drain;
    const WpWatch *watch;
} Shift;

static bool move_parcels(void *context, size_t item G_GNUC_UNUSED, unsigned thread G_GNUC_UNUSED, GError **error)
{
    const Shift *shift = context;
    g_autoptr(GError) cause = NULL;
    while (move_parcel(shift->drain, shift->watch, &cause)) {
    }
    return wp_error_is(cause, WP_ERROR_GONE) || wp_fail_with(error, &cause);
}

bool wp_drains_run(const WpDrain *drain, const WpWatch *watch, GError **error)
{
    return wp_parallel_for(THREADS, THREADS, move_parcels, &(Shift){drain, watch}, watch, error);
}
