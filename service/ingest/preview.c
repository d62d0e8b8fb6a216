#include "ingest/preview.h"
#include "base/threads.h"

enum { ROWS_SHOWN = 10, COLUMNS_SHOWN = 4096, VALUE_CHARACTERS_MAX = 200 };

void wp_preview_clear(WpPreview *preview)
{
    json_decref(preview->columns);
    json_decref(preview->rows);
}

void wp_preview_note_column(WpPreview *preview, const char *key, const char *use)
{
    if (!preview) return;
    const char *known = wp_json_text(preview->columns, key);
    if (known ? g_str_equal(known, "tag") : json_object_size(preview->columns) < COLUMNS_SHOWN)
        json_object_set_new(preview->columns, key, json_string(use));
}

void wp_preview_add_row(WpPreview *preview, const WpPlaceView *place)
{
    if (preview->is_full) return;
    json_t *tags = json_object();
    for (WpSpan rest = place->tags, pair; wp_tags_next(&rest, &pair);) {
        const char *value = wp_pair_value(pair);
        json_object_set_new(
            tags, pair.data,
            json_stringn(value,
                         g_utf8_offset_to_pointer(value, MIN(g_utf8_strlen(value, -1), VALUE_CHARACTERS_MAX)) - value));
    }
    const char prefix[] = {(char)(place->kind == WP_KIND_ROW ? '\0' : *wp_kind_name(place->kind)), '\0'};
    g_autofree char *id = place->key.size ? g_strndup(place->key.data, place->key.size)
                                          : g_strdup_printf("%s%" G_GINT64_FORMAT, prefix, place->id);
    g_autoptr(json_t) row =
        json_pack("{s:s, s:f, s:f, s:s?, s:o}", "id", id, "lat", wp_degrees(place->point.lat_e7), "lon",
                  wp_degrees(place->point.lon_e7), "name", wp_json_text(tags, "name"), "tags", tags);
    WP_LOCKED(&preview->mutex);
    if (!preview->is_full) json_array_append(preview->rows, row);
    preview->is_full = json_array_size(preview->rows) == ROWS_SHOWN;
}

void wp_preview_forget_rows(WpPreview *preview)
{
    json_array_clear(preview->rows);
    preview->is_full = false;
    preview->added = preview->changed = preview->removed = 0;
}

json_t *wp_preview_json(const WpPreview *preview, const char *format, const WpProgress *progress)
{
    json_t *columns = json_array(), *use;
    const char *key;
    json_object_foreach (preview->columns, key, use)
        json_array_append_new(columns, json_pack("{s:s, s:O}", "name", key, "used_as", use));
    json_t *changes = preview->is_addition
                          ? json_pack("{s:I, s:I, s:I}", "added", (json_int_t)preview->added, "changed",
                                      (json_int_t)preview->changed, "removed", (json_int_t)preview->removed)
                          : NULL;
    return json_pack("{s:s, s:o, s:O, s:o, s:o*}", "format", format, "columns", columns, "rows", preview->rows,
                     "bad_rows", wp_progress_bad_rows_json(progress), "changes", changes);
}
