#include "jobs/feed/feeds.h"
#include "base/text.h"
#include "base/threads.h"
#include "jobs/feed/run.h"
#include "storage/feed_files.h"

enum { POLL_MS = 1000, RUNS_MAX = 8, BACK_OFF_MAX_S = 900, DOUBLINGS_MAX = 10 };

struct WpFeeds {
    WpJobQueueSettings settings;
    WpJobQueue *jobs;
    WpStore *store;
    WpDeadline deadline;
    WpThreadPool *pool; /* NULL until it is started */
    pthread_t scheduler;
    pthread_mutex_t mutex; /* for what follows */
    pthread_cond_t woken;
    bool must_look;
    GHashTable *running; /* of Task, by dataset */
    json_t *shown;
};

/* One run that is queued or under way. */
typedef struct {
    WpFeeds *feeds;
    char *dataset;
    WpDeadline deadline;
} Task;

/* The times in a state are milliseconds since 1970, since other machines read them too. */
static int64_t now_ms(void)
{
    return g_get_real_time() / 1000;
}

static json_t *time_json(int64_t milliseconds)
{
    g_autofree char *text = wp_time_text(milliseconds / 1000);
    return text ? json_string(text) : json_null();
}

/* A run that lies in the future shows that the clock was set back. */
static int64_t due_in_ms(const WpStoredFeed *stored)
{
    if (!stored->definition || stored->paused) return INT64_MAX;
    return wp_json_integer(stored->state, "last_run") > now_ms() + POLL_MS
               ? 0
               : wp_json_integer(stored->state, "next_run") - now_ms();
}

static json_t *describe(const char *dataset, const WpStoredFeed *stored)
{
    json_t *shown = json_deep_copy(stored->definition), *bad_files = json_array(), *file;
    json_object_del(shown, "id");
    for (const char *const *name = (const char *const[]){"url", "replication", NULL}; *name; name++) {
        g_autofree char *url = wp_json_text(shown, *name) ? wp_url_shown(wp_json_text(shown, *name)) : NULL;
        if (url) json_object_set_new(shown, *name, json_string(url));
    }
    const char *name, *error = wp_json_text(stored->state, "error");
    g_autofree char *first_bad = NULL;
    json_object_foreach (json_object_get(stored->state, "files"), name, file) {
        if (!wp_json_text(file, "error")) continue;
        json_array_append_new(bad_files, json_pack("{s:s, s:s}", "file", name, "error", wp_json_text(file, "error")));
        if (!first_bad) first_bad = g_strconcat(name, ": ", wp_json_text(file, "error"), NULL);
    }
    const int64_t next_run = wp_json_integer(stored->state, "next_run");
    json_object_update_new(
        shown, json_pack("{s:s, s:b, s:o, s:o, s:s?, s:I, s:o}", "dataset", dataset, "paused", stored->paused,
                         "last_run", time_json(wp_json_integer(stored->state, "last_run")), "next_run",
                         time_json(stored->paused ? 0
                                   : next_run     ? next_run
                                                  : now_ms()),
                         "error", error ? error : first_bad, "failures",
                         (json_int_t)wp_json_integer(stored->state, "failures"), "bad_files", bad_files));
    json_object_set(shown, "waiting_for", json_object_get(stored->state, "waiting_for"));
    return shown;
}

static void note_outcome(const char *dataset, const WpFeedRun *run, double every_s, const GError *error)
{
    const int64_t failures = !error ? 0 : run->progressed ? 1 : wp_json_integer(run->state, "failures") + 1;
    const double wait_s =
        !error ? MIN(every_s, run->again_in_s)
               : MIN(every_s * (1 << CLAMP(failures - 1, 0, DOUBLINGS_MAX)), MAX(every_s, BACK_OFF_MAX_S));
    g_autofree char *message = error ? g_utf8_make_valid(error->message, -1) : NULL;
    if (message && g_strcmp0(message, wp_json_text(run->state, "error")) != 0)
        g_warning("the feed of %s: %s", dataset, message);
    json_object_update_new(run->state, json_pack("{s:I, s:I, s:I, s:s?}", "last_run", (json_int_t)now_ms(), "next_run",
                                                 now_ms() + (json_int_t)(wait_s * 1000), "failures",
                                                 (json_int_t)failures, "error", message));
}

static bool run_if_due(const Task *task, GError **error)
{
    WpFeeds *feeds = task->feeds;
    g_autofree char *name = g_strconcat(task->dataset, ".feed", NULL), *holder = wp_id_new();
    g_autoptr(WpLease) lease = feeds->store->lease(feeds->store, name, holder, &task->deadline, error);
    g_auto(WpStoredFeed) stored = {0};
    if (!lease || !wp_feed_read(feeds->store, task->dataset, &stored, &task->deadline, error)) return false;
    if (due_in_ms(&stored) > 0) return true;
    g_auto(WpFeedDefinition) feed = {0};
    WpFeedRun run = {.settings = &feeds->settings,
                     .jobs = feeds->jobs,
                     .feed = &feed,
                     .state = stored.state,
                     .deadline = &task->deadline,
                     .again_in_s = G_MAXDOUBLE};
    g_autoptr(GError) cause = NULL;
    const bool done = wp_feed_definition_read(&feed, task->dataset, stored.definition, &feeds->settings, &cause) &&
                      wp_feed_run(&run, &cause);
    if (!wp_deadline_check(&task->deadline, error)) return false;
    if (done || !wp_error_is(cause, WP_ERROR_GONE)) note_outcome(task->dataset, &run, MAX(feed.every_s, 1), cause);
    return wp_feed_write_state(feeds->store, task->dataset, &stored, &task->deadline, error);
}

static void run_task(void *data)
{
    g_autofree Task *task = data;
    g_autofree char *dataset = task->dataset;
    g_autoptr(GError) error = NULL;
    /* Without the pause, a feed that another service is running would be tried without end. */
    if (!run_if_due(task, &error)) {
        g_debug("the feed of %s did not run: %s", dataset, error->message);
        wp_deadline_sleep(&task->deadline, POLL_MS, NULL);
    }
    WP_LOCKED(&task->feeds->mutex);
    g_hash_table_remove(task->feeds->running, dataset);
    task->feeds->must_look = true;
    pthread_cond_signal(&task->feeds->woken);
}

static void begin_run(WpFeeds *feeds, const char *dataset)
{
    WP_LOCKED(&feeds->mutex);
    if (g_hash_table_contains(feeds->running, dataset)) return;
    Task *task = g_new(Task, 1);
    *task = (Task){.feeds = feeds, .dataset = g_strdup(dataset), .deadline = {.parent = &feeds->deadline}};
    g_hash_table_insert(feeds->running, task->dataset, task);
    if (!wp_thread_pool_push(feeds->pool, task)) g_assert_not_reached();
}

/* Begins the runs that are due, and returns how long to wait before looking again. */
static int start_due_runs(WpFeeds *feeds)
{
    g_auto(GStrv) datasets = wp_feed_list(feeds->store, &feeds->deadline, NULL);
    g_autoptr(json_t) shown = json_array();
    int64_t wait_ms = POLL_MS;
    for (char **dataset = datasets; dataset && *dataset; dataset++) {
        g_auto(WpStoredFeed) stored = {0};
        if (!wp_feed_read(feeds->store, *dataset, &stored, &feeds->deadline, NULL) || !stored.definition) continue;
        json_array_append_new(shown, describe(*dataset, &stored));
        const int64_t left_ms = due_in_ms(&stored);
        if (left_ms <= 0) begin_run(feeds, *dataset);
        if (left_ms > 0) wait_ms = MIN(wait_ms, left_ms);
    }
    WP_LOCKED(&feeds->mutex);
    if (datasets) {
        json_decref(feeds->shown);
        feeds->shown = g_steal_pointer(&shown);
    }
    return (int)wait_ms;
}

static void *schedule(void *data)
{
    WpFeeds *feeds = data;
    while (!feeds->deadline.cancelled) {
        const int wait_ms = start_due_runs(feeds);
        WP_LOCKED(&feeds->mutex);
        if (!feeds->must_look) wp_cond_wait_ms(&feeds->woken, &feeds->mutex, wait_ms);
        feeds->must_look = false;
    }
    return NULL;
}

/* Ends this service's run of the dataset's feed, unless that is NULL. */
static void interrupt(WpFeeds *feeds, const char *dataset)
{
    WP_LOCKED(&feeds->mutex);
    Task *task = dataset ? g_hash_table_lookup(feeds->running, dataset) : NULL;
    if (task) task->deadline.cancelled = true;
    feeds->must_look = true;
    pthread_cond_signal(&feeds->woken);
}

WpFeeds *wp_feeds_new(const WpJobQueueSettings *settings, WpJobQueue *jobs)
{
    WpFeeds *feeds = g_new(WpFeeds, 1);
    *feeds = (WpFeeds){.settings = *settings,
                       .jobs = jobs,
                       .store = settings->importer->storage->store,
                       .mutex = PTHREAD_MUTEX_INITIALIZER,
                       .woken = PTHREAD_COND_INITIALIZER,
                       .running = g_hash_table_new(g_str_hash, g_str_equal),
                       .shown = json_array()};
    return feeds;
}

void wp_feeds_start(WpFeeds *feeds)
{
    feeds->pool = wp_thread_pool_new(run_task, RUNS_MAX, UINT_MAX);
    feeds->scheduler = wp_thread_start(schedule, feeds);
}

void wp_feeds_free(WpFeeds *feeds)
{
    feeds->deadline.cancelled = true;
    interrupt(feeds, NULL);
    if (feeds->pool) {
        pthread_join(feeds->scheduler, NULL);
        wp_thread_pool_free(feeds->pool);
    }
    g_hash_table_unref(feeds->running);
    json_decref(feeds->shown);
    g_free(feeds);
}

/* A URL that is sent back as it was shown keeps its login and query. */
static bool restore_url(WpFeeds *feeds, const char *dataset, json_t *definition, const WpDeadline *deadline,
                        GError **error)
{
    g_auto(WpStoredFeed) stored = {0};
    if (!wp_feed_read(feeds->store, dataset, &stored, deadline, error)) return false;
    const char *name = json_object_get(stored.definition, "url") ? "url" : "replication",
               *url = wp_json_text(stored.definition, name);
    g_autofree char *shown = url ? wp_url_shown(url) : NULL;
    if (shown && json_object_get(definition, "paused") && g_strcmp0(shown, wp_json_text(definition, name)) == 0)
        json_object_set_new(definition, name, json_string(url));
    /* So that all that was shown can be sent back, as after a rollback. */
    for (WpSpan list = wp_span_of_text("paused last_run next_run error failures bad_files waiting_for"), member;
         wp_text_next_item(&list, ' ', &member);)
        json_object_deln(definition, member.data, member.size);
    return true;
}

bool wp_feeds_put(WpFeeds *feeds, const char *dataset, json_t *definition, const WpDeadline *deadline, GError **error)
{
    g_auto(WpFeedDefinition) feed = {0};
    g_autoptr(WpVersion) state = NULL;
    if (!wp_name_check("dataset", dataset, error) || !restore_url(feeds, dataset, definition, deadline, error) ||
        !wp_feed_definition_read(&feed, dataset, definition, &feeds->settings, error))
        return false;
    int64_t next;
    if (feed.kind == WP_FEED_REPLICATION &&
        (!wp_importer_read_state(feeds->settings.importer, dataset, &state, deadline, error) ||
         !wp_feed_next_sequence(&(WpFeedRun){.feed = &feed, .published = state ? state->manifest : NULL}, &next,
                                error)))
        return false;
    if (!wp_feed_define(feeds->store, dataset, definition, deadline, error)) return false;
    interrupt(feeds, dataset);
    return true;
}

json_t *wp_feeds_get(WpFeeds *feeds, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_auto(WpStoredFeed) stored = {0};
    if (wp_name_is_valid(dataset) && !wp_feed_read(feeds->store, dataset, &stored, deadline, error)) return NULL;
    if (!stored.definition) wp_error_set(error, WP_ERROR_NOT_FOUND, "%.60s has no feed: PUT one here", dataset);
    return stored.definition ? describe(dataset, &stored) : NULL;
}

bool wp_feeds_remove(WpFeeds *feeds, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) known = wp_feeds_get(feeds, dataset, deadline, error);
    if (!known || !wp_feed_remove(feeds->store, dataset, deadline, error)) return false;
    interrupt(feeds, dataset);
    return true;
}

json_t *wp_feeds_list(WpFeeds *feeds)
{
    WP_LOCKED(&feeds->mutex);
    return json_deep_copy(feeds->shown);
}
