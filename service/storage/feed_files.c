#include "storage/feed_files.h"
#include "model/names.h"

static char *path_of(const char *dataset, const char *ending)
{
    return g_strdup_printf(WP_FEEDS_FOLDER "/%s.%s", dataset, ending);
}

void wp_stored_feed_clear(WpStoredFeed *feed)
{
    json_decref(feed->definition);
    json_decref(feed->state);
    *feed = (WpStoredFeed){0};
}

GStrv wp_feed_list(WpStore *store, const WpDeadline *deadline, GError **error)
{
    g_auto(GStrv) files = store->list(store, WP_FEEDS_FOLDER, deadline, error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (char **file = files; file && *file; file++) {
        g_autofree char *name = g_strndup(*file, strcspn(*file, "."));
        if (wp_name_is_valid(name) && g_str_equal(*file + strlen(name), ".json")) g_strv_builder_add(names, name);
    }
    return files ? g_strv_builder_end(names) : NULL;
}

/* A missing file gives NULL, and a damaged one an empty object. */
static bool read_json(WpStore *store, const char *dataset, const char *ending, json_t **json,
                      const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(dataset, ending);
    g_autoptr(GBytes) text = NULL;
    if (!wp_store_get_optional(store, path, &text, deadline, error)) return false;
    if (!text) return true;
    g_autoptr(json_t) parsed = wp_json_parse(wp_span_of_gbytes(text), NULL);
    *json = json_is_object(parsed) ? g_steal_pointer(&parsed) : json_object();
    return true;
}

static bool write_json(WpStore *store, const char *dataset, const char *ending, const json_t *json,
                       const WpDeadline *deadline, GError **error)
{
    g_autofree char *path = path_of(dataset, ending);
    g_auto(WpBytes) text = {0};
    wp_json_add(&text, json);
    return store->put(store, path, wp_bytes_span(&text), deadline, error);
}

/* The state and the pause name the definition that they belong to, so a new one begins with neither. It only
 * inherits the list of the tables that are the feed's own. */
static bool belongs(const json_t *json, const json_t *definition)
{
    return json_equal(json_object_get(json, "id"), json_object_get(definition, "id"));
}

bool wp_feed_read(WpStore *store, const char *dataset, WpStoredFeed *feed, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) state = NULL, pause = NULL;
    if (!read_json(store, dataset, "json", &feed->definition, deadline, error) ||
        (feed->definition && (!read_json(store, dataset, "state", &state, deadline, error) ||
                              !read_json(store, dataset, "paused", &pause, deadline, error))))
        return false;
    feed->paused = belongs(pause, feed->definition);
    feed->state = belongs(state, feed->definition)
                      ? g_steal_pointer(&state)
                      : json_pack("{s:O*, s:O*}", "id", json_object_get(feed->definition, "id"), "tables",
                                  json_object_get(state, "tables"));
    return true;
}

bool wp_feed_define(WpStore *store, const char *dataset, const json_t *definition, const WpDeadline *deadline,
                    GError **error)
{
    g_autoptr(json_t) stored = json_deep_copy(definition);
    g_autofree char *id = wp_id_new();
    json_object_set_new(stored, "id", json_string(id));
    return write_json(store, dataset, "json", stored, deadline, error);
}

bool wp_feed_write_state(WpStore *store, const char *dataset, const WpStoredFeed *feed, const WpDeadline *deadline,
                         GError **error)
{
    return write_json(store, dataset, "state", feed->state, deadline, error);
}

bool wp_feed_pause(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) definition = NULL;
    if (!read_json(store, dataset, "json", &definition, deadline, error)) return false;
    g_autoptr(json_t) pause = json_pack("{s:O*}", "id", json_object_get(definition, "id"));
    return !definition || write_json(store, dataset, "paused", pause, deadline, error);
}

bool wp_feed_remove(WpStore *store, const char *dataset, const WpDeadline *deadline, GError **error)
{
    g_autoptr(json_t) definition = NULL;
    if (!read_json(store, dataset, "json", &definition, deadline, error)) return false;
    for (const char *const *ending = (const char *const[]){"json", "state", "paused", NULL}; definition && *ending;
         ending++) {
        g_autofree char *path = path_of(dataset, *ending);
        if (!store->remove(store, path, deadline, error)) return false;
    }
    return true;
}
