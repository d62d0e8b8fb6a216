#include "model/feed_position.h"

void wp_feed_position_clear(WpFeedPosition *position)
{
    g_free(position->folder);
    g_free(position->mark.table);
    g_free(position->mark.since);
    g_free(position->mark.where);
    g_free(position->mark.value);
    if (position->files) g_hash_table_unref(position->files);
    *position = (WpFeedPosition){0};
}

WpDownloadStamp wp_download_stamp_of_json(const json_t *json)
{
    return (WpDownloadStamp){.feed = wp_json_integer(json, "feed"),
                             .size = wp_json_integer(json, "size"),
                             .crc32 = wp_json_integer(json, "crc32")};
}

json_t *wp_download_stamp_json(WpDownloadStamp stamp)
{
    if (wp_download_stamp_equal(stamp, (WpDownloadStamp){0})) return NULL;
    return json_pack("{s:I, s:I, s:I}", "feed", (json_int_t)stamp.feed, "size", (json_int_t)stamp.size, "crc32",
                     (json_int_t)stamp.crc32);
}

void wp_feed_position_add_file(WpFeedPosition *position, const char *name, const char *stamp)
{
    if (!position->files) position->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_hash_table_insert(position->files, g_strdup(name), g_strdup(stamp));
}

static WpTableMark mark_of_json(const json_t *json)
{
    const json_t *of = json_object_get(json, "of");
    return (WpTableMark){.table = g_strdup(wp_json_text(of, "table")),
                         .since = g_strdup(wp_json_text(of, "since")),
                         .where = g_strdup(wp_json_text(of, "where")),
                         .is_of_hive = wp_json_text(of, "from") != NULL,
                         .value = g_strdup(wp_json_text(json, "value"))};
}

static json_t *mark_json(const WpTableMark *mark)
{
    if (!mark->value) return NULL;
    return json_pack("{s:{s:s?, s:s?, s:s?, s:s*}, s:s}", "of", "table", mark->table, "since", mark->since, "where",
                     mark->where, "from", mark->is_of_hive ? "hive" : NULL, "value", mark->value);
}

WpFeedPosition wp_feed_position_of_json(const json_t *json)
{
    WpFeedPosition position = {.has_sequence = json_is_integer(json_object_get(json, "sequence")),
                               .has_first_sequence = json_is_integer(json_object_get(json, "first_sequence")),
                               .sequence = wp_json_integer(json, "sequence"),
                               .folder = g_strdup(wp_json_text(json, "folder")),
                               .first_sequence = wp_json_integer(json, "first_sequence"),
                               .timestamp = wp_json_integer(json, "timestamp"),
                               .mark = mark_of_json(json_object_get(json, "mark")),
                               .download = wp_download_stamp_of_json(json_object_get(json, "download"))};
    const char *name;
    json_t *stamp;
    json_object_foreach (json_object_get(json, "files"), name, stamp)
        if (json_is_string(stamp)) wp_feed_position_add_file(&position, name, json_string_value(stamp));
    return position;
}

static json_t *files_json(GHashTable *files)
{
    if (!files) return NULL;
    json_t *json = json_object();
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(files), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next)
        json_object_set_new(json, name->data, json_string(g_hash_table_lookup(files, name->data)));
    return json;
}

json_t *wp_feed_position_json(const WpFeedPosition *position)
{
    return json_pack("{s:s*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "folder", position->folder, "sequence",
                     position->has_sequence ? json_integer(position->sequence) : NULL, "first_sequence",
                     position->has_first_sequence ? json_integer(position->first_sequence) : NULL, "timestamp",
                     position->timestamp ? json_integer(position->timestamp) : NULL, "mark", mark_json(&position->mark),
                     "download", wp_download_stamp_json(position->download), "files", files_json(position->files));
}

void wp_feed_position_update(WpFeedPosition *position, const WpFeedPosition *news)
{
    g_autoptr(json_t) json = wp_feed_position_json(position);
    json_object_update_new(json, wp_feed_position_json(news));
    wp_feed_position_clear(position);
    *position = wp_feed_position_of_json(json);
}

bool wp_feed_position_equal(const WpFeedPosition *a, const WpFeedPosition *b)
{
    g_autoptr(json_t) left = wp_feed_position_json(a), right = wp_feed_position_json(b);
    return json_equal(left, right);
}
