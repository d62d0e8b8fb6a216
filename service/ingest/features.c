#include "ingest/features.h"
#include "base/json.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "ingest/rows.h"

enum { NAME_CANDIDATES_MAX = 16 };

/* The state of reading one file's features. */
typedef struct {
    WpReadContext *input;
    WpRows *rows;
    const char *unwanted;
    char *name, *key; /* the options, in lower case */
    bool has_name;    /* some feature has the property that `name` asks for */
    WpBytes tags;
} FeatureImport;

static void import_clear(FeatureImport *self)
{
    g_clear_pointer(&self->rows, wp_rows_free);
    g_free(self->name);
    g_free(self->key);
    wp_bytes_clear(&self->tags);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(FeatureImport, import_clear)

bool wp_features_stream(WpSourceText *text, WpBytes *head, WpGeojsonReader *reader, WpProgress *progress,
                        const WpDeadline *deadline, GError **error)
{
    int64_t since_us = wp_now_us();
    while (head->size) {
        if (!wp_geojson_reader_feed(reader, head, error)) return false;
        if (progress) progress->steps_done = wp_source_text_position(text);
        if (progress) wp_progress_worked(progress, WP_STAGE_READ, &since_us);
        head->size = 0;
        if (!wp_deadline_check(deadline, error) || !wp_source_text_read(text, head, error)) return false;
        if (!head->size) return wp_geojson_reader_feed(reader, head, error);
    }
    return true;
}

WpSpan wp_feature_name(const WpFeature *feature, const char *wanted, const char **key)
{
    const char *keys[NAME_CANDIDATES_MAX];
    size_t count = 0;
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair;
         !wanted && wp_tags_next(&rest, &pair) && count < NAME_CANDIDATES_MAX;) {
        if (g_str_equal(pair.data, "name")) wanted = "name";
        if (g_str_has_suffix(pair.data, "name") || g_str_equal(pair.data, "title") || g_str_equal(pair.data, "label"))
            keys[count++] = pair.data;
    }
    const int usual = wanted ? -1 : wp_name_column(keys, count);
    if (usual >= 0) wanted = keys[usual];
    const char *value = wanted ? wp_tags_find(wp_bytes_span(&feature->tags), wanted) : NULL;
    if (key) *key = value ? wanted : NULL;
    return value ? wp_span_of_text(value) : (WpSpan){0};
}

/* A feature as Waypost writes it has its tags in one object, and beside them only what a query added. */
static void expand_own_tags(WpFeature *feature)
{
    const WpSpan properties = wp_bytes_span(&feature->tags);
    for (WpSpan rest = properties, pair; wp_tags_next(&rest, &pair);)
        if (!wp_words_contain("name category tags category_name distance_m along_m hours label address layer",
                              pair.data))
            return;
    const char *text = wp_tags_find(properties, "tags"), *key;
    if (!text || !wp_tags_find(properties, "name") || !wp_tags_find(properties, "category")) return;
    g_autoptr(json_t) tags = wp_json_parse(wp_span_of_text(text), NULL);
    json_t *value;
    if (!json_is_object(tags)) return;
    json_object_foreach (tags, key, value)
        if (!json_is_string(value)) return;
    const char *name = wp_tags_find(properties, "name");
    if (*name && !json_object_get(tags, "name")) json_object_set_new(tags, "name", json_string(name));
    feature->tags.size = 0;
    json_object_foreach (tags, key, value)
        wp_tags_add(&feature->tags, wp_span_of_text(key), wp_span_of_text(json_string_value(value)));
}

static bool take_feature(void *context, WpFeature *feature, GError **error)
{
    FeatureImport *self = context;
    WpPreview *preview = self->input->preview;
    if (feature->crs && !wp_rows_set_crs(self->rows, feature->crs, error)) return false;
    expand_own_tags(feature);
    const char *name_key, *key = self->key ? wp_tags_find(wp_bytes_span(&feature->tags), self->key) : NULL;
    WpRow row = {.line = feature->number,
                 .tags = &self->tags,
                 .name = wp_feature_name(feature, self->name, &name_key),
                 .geometry = &feature->geometry,
                 .fault = feature->fault};
    row.key = key ? wp_span_of_text(key)
              : self->input->update.deleted_keys || (self->key && wp_words_contain("id fid", self->key))
                  ? wp_bytes_span(&feature->id)
                  : (WpSpan){0};
    self->has_name |= name_key != NULL;
    if (g_strcmp0(name_key, "name") == 0) row.name = (WpSpan){0};
    self->tags.size = 0;
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair; wp_tags_next(&rest, &pair);) {
        if (self->unwanted && wp_words_contain(self->unwanted, pair.data)) continue;
        if (preview)
            wp_preview_note_column(preview, pair.data,
                                   g_strcmp0(pair.data, self->key) == 0  ? "key"
                                   : g_strcmp0(pair.data, name_key) == 0 ? "name"
                                                                         : "tag");
        const bool is_empty = !pair.data[pair.size - 2];
        if (!is_empty) wp_bytes_add(&self->tags, pair.data - sizeof(uint32_t), pair.size + sizeof(uint32_t));
    }
    return wp_rows_add(self->rows, &row, error);
}

bool wp_read_features(WpReadContext *input, WpSourceText *text, WpBytes *head, const char *unwanted, GError **error)
{
    const WpImportOptions *options = input->options;
    g_auto(FeatureImport) import = {.input = input,
                                    .rows = wp_rows_new(input, "feature", options->key != NULL, error),
                                    .unwanted = unwanted,
                                    .name = options->name ? g_utf8_strdown(options->name, -1) : NULL,
                                    .key = options->key ? g_utf8_strdown(options->key, -1) : NULL};
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, take_feature, &import);
    return import.rows && wp_features_stream(text, head, reader, input->progress, input->deadline, error) &&
           wp_rows_finish(import.rows, error) &&
           (!import.name || import.has_name ||
            wp_fail(error, WP_ERROR_INVALID, "name: no feature has the property \"%.80s\"", options->name));
}
