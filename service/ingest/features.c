#include "ingest/features.h"
#include "base/json.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "codec/name_column.h"
#include "ingest/own_feature.h"
#include "ingest/rows.h"
#include "ingest/stored_rows.h"

enum { NAME_CANDIDATES_MAX = 16 };

/* The state of reading one file's features. */
typedef struct {
    WpReadContext *input;
    WpRows *rows;
    const char *unwanted;
    char *name, *key; /* the options, in lower case */
    bool has_name;    /* some feature has the property that `name` asks for */
    char *usual_name; /* the property that the first features are named by, or NULL */
    bool has_crs, has_own, may_have_copies, has_own_categories;
    WpBytes tags, own_key;
} FeatureImport;

static void import_clear(FeatureImport *self)
{
    g_clear_pointer(&self->rows, wp_rows_free);
    g_free(self->name);
    g_free(self->key);
    g_free(self->usual_name);
    wp_bytes_clear(&self->tags);
    wp_bytes_clear(&self->own_key);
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

static bool sample_feature(void *names, WpFeature *feature, GError **error)
{
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair; wp_tags_next(&rest, &pair);)
        wp_name_sample_add(names, pair.data, wp_span_of_text(wp_pair_value(pair)));
    return wp_name_sample_end_row(names) || wp_fail(error, WP_ERROR_CANCELLED, "that is enough");
}

static char *find_usual_name(const WpBytes *head, const char *key)
{
    g_autoptr(WpNameSample) names = wp_name_sample_new();
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, sample_feature, names);
    g_auto(WpBytes) copy = {0};
    wp_bytes_add(&copy, head->data, head->size);
    if (!wp_geojson_reader_feed(reader, &copy, NULL)) g_debug("the sample ends early");
    return g_strdup(wp_name_sample_choose(names, key, true));
}

/* The tags of a feature that Waypost wrote, or NULL for any other. */
static json_t *own_tags(const FeatureImport *self, const WpFeature *feature)
{
    const WpSpan properties = wp_bytes_span(&feature->tags);
    g_autoptr(json_t) tags = wp_own_feature_tags(properties);
    const bool is_own = tags && (self->input->update.deleted_keys ||
                                 wp_own_feature_is_download(properties, tags, !self->may_have_copies));
    return is_own ? g_steal_pointer(&tags) : NULL;
}

static WpSpan key_of(const FeatureImport *self, const WpFeature *feature, bool is_own)
{
    const char *key = self->key ? wp_tags_find(wp_bytes_span(&feature->tags), self->key) : NULL;
    if (self->input->update.deleted_keys) return wp_bytes_span(&feature->id);
    if (key) return wp_text_trim(wp_span_of_text(key));
    const bool has_own_id = self->key && is_own && wp_read_inherits(self->input, "key");
    /* In a GIS file, a feature's own id is only its number. */
    const bool id_is_a_column = !feature->id.size || !g_str_equal(self->input->result.format, "geojson");
    const char *id = has_own_id && id_is_a_column ? wp_tags_find(wp_bytes_span(&feature->tags), "id") : NULL;
    if (id) return wp_span_of_text(id);
    return has_own_id || (self->key && wp_words_contain("id fid", self->key)) ? wp_bytes_span(&feature->id)
                                                                              : (WpSpan){0};
}

/* The property that is to be copied to `name`, or NULL. An update leaves the dataset's own column to the merge. */
static const char *name_key_of(FeatureImport *self, const WpFeature *feature, bool is_own)
{
    const WpReadContext *input = self->input;
    const WpSpan tags = wp_bytes_span(&feature->tags);
    const bool is_given = self->name && !wp_read_inherits(input, "name");
    const char *usual = self->name ? self->name : self->usual_name, *key = NULL;
    if (is_own && !is_given) {
        self->has_name = true;
        return NULL;
    }
    if (input->stored && !is_given && usual && wp_tags_find(tags, usual)) {
        const bool keeps_spare = wp_tags_find(tags, "name") && !input->update.deleted_keys &&
                                 wp_stored_rows_have_tag(input->stored, "name_2");
        return keeps_spare ? usual : NULL;
    }
    if (self->name && (is_given || !input->stored))
        wp_feature_name(feature, self->name, &key);
    else if (usual && !wp_tags_find(tags, "name") && wp_tags_find(tags, usual))
        key = usual;
    else
        wp_feature_name(feature, NULL, &key);
    self->has_name |= key != NULL;
    return key;
}

/* A GIS file has the key in a column `id` too, which is not the dataset's own column of that name. */
static void drop_copy_of_key(const FeatureImport *self, WpFeature *feature, const json_t *own, WpSpan key)
{
    const char *id = wp_tags_find(wp_bytes_span(&feature->tags), "id");
    if (id && g_strcmp0(self->key, "id") != 0 &&
        (wp_span_equal(wp_span_of_text(id), key) || g_strcmp0(id, wp_json_text(own, self->key)) == 0))
        wp_tags_set(&feature->tags, "id", NULL);
}

/* If Waypost wrote the feature, this replaces its properties with the tags that they stand for. */
static bool expand_own(FeatureImport *self, WpFeature *feature, bool *is_own, GError **error)
{
    const WpReadContext *input = self->input;
    const WpSpan properties = wp_bytes_span(&feature->tags), key = key_of(self, feature, true);
    g_autoptr(json_t) own = own_tags(self, feature);
    self->has_own |= own != NULL;
    const bool may_be_partial = !own && self->may_have_copies && (feature->id.size || wp_tags_find(properties, "id")) &&
                                wp_tags_find(properties, "category");
    WpHit stored = {0};
    if ((own || may_be_partial) && input->stored && !wp_stored_rows_find(input->stored, key, &stored, error))
        return false;
    if (may_be_partial && (stored.batch || !self->has_own_categories) && wp_own_feature_is_partial(properties, &stored))
        own = wp_stored_tags(&stored);
    *is_own = own != NULL;
    if (!own) return true;

    const bool has_preset = may_be_partial && !wp_tags_find(properties, "tags");
    if (input->stored) drop_copy_of_key(self, feature, own, key);
    if (has_preset) wp_tags_set(&feature->tags, "category", NULL);
    wp_own_feature_expand(&feature->tags, own, input->stored ? &stored : NULL);
    return true;
}

/* The key of a feature that Waypost wrote, which has it both as its `id` and among its tags. */
static const char *settle_own_key(FeatureImport *self, WpFeature *feature, WpSpan *key)
{
    const WpReadContext *input = self->input;
    const char *fault = g_str_equal(input->result.format, "geojson")
                            ? wp_stored_rows_resolve_key(input->stored, wp_bytes_span(&feature->id), key)
                            : NULL;
    self->own_key.size = 0;
    if (key->size) wp_bytes_add(&self->own_key, key->data, key->size);
    *key = wp_bytes_span(&self->own_key);
    if (g_str_equal(self->key, "id") && !wp_stored_rows_have_tag(input->stored, "id"))
        wp_tags_set(&feature->tags, "id", NULL);
    return fault;
}

static bool take_feature(void *context, WpFeature *feature, GError **error)
{
    FeatureImport *self = context;
    const WpReadContext *input = self->input;
    if (feature->number == 1) self->has_crs |= feature->crs != NULL;
    if (feature->crs && !wp_rows_set_crs(self->rows, feature->crs, error)) return false;
    bool own;
    if (!expand_own(self, feature, &own, error)) return false;
    WpSpan key = key_of(self, feature, own);
    const char *fault = own && input->stored ? settle_own_key(self, feature, &key) : NULL;

    const char *name_key = name_key_of(self, feature, own);
    WpRow row = {.line = feature->number,
                 .tags = &self->tags,
                 .key = key,
                 .geometry = &feature->geometry,
                 .fault = feature->fault ? feature->fault : fault,
                 .is_own = own};
    if (!row.fault && !feature->geometry.paths.count && !input->options->geocode &&
        !g_str_equal(input->result.format, "geojson"))
        row.fault = "it has no geometry, or one that cannot be reprojected";
    if (name_key && !g_str_equal(name_key, "name")) row.name = wp_feature_name(feature, name_key, NULL);

    self->tags.size = 0;
    for (WpSpan rest = wp_bytes_span(&feature->tags), pair; wp_tags_next(&rest, &pair);) {
        if (self->unwanted && wp_words_contain(self->unwanted, pair.data)) continue;
        if (input->preview)
            wp_preview_note_column(input->preview, pair.data,
                                   g_strcmp0(pair.data, self->key) == 0  ? "key"
                                   : g_strcmp0(pair.data, name_key) == 0 ? "name"
                                                                         : "tag");
        const bool is_empty = !pair.data[pair.size - 2];
        if (!is_empty || own) wp_bytes_add(&self->tags, pair.data - sizeof(uint32_t), pair.size + sizeof(uint32_t));
    }
    return wp_rows_add(self->rows, &row, error);
}

bool wp_read_features(WpReadContext *input, WpSourceText *text, WpBytes *head, const char *unwanted, char **crs,
                      GError **error)
{
    const WpImportOptions *options = input->options;
    g_auto(FeatureImport)
        import = {.input = input,
                  .rows = wp_rows_new(input, "feature", options->key != NULL, error),
                  .unwanted = unwanted,
                  .name = options->name ? g_utf8_strdown(options->name, -1) : NULL,
                  .key = options->key ? g_utf8_strdown(options->key, -1) : NULL,
                  .has_crs = *crs || input->job_options->crs,
                  .may_have_copies = input->stored && !wp_stored_rows_have_tag(input->stored, "tags"),
                  .has_own_categories = input->stored && wp_stored_rows_have_tag(input->stored, "category")};
    if (!import.rows || (*crs && !wp_rows_set_crs(import.rows, *crs, error))) return false;
    if (!import.name)
        import.usual_name =
            input->stored ? g_strdup(wp_stored_rows_name_column(input->stored)) : find_usual_name(head, import.key);
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, take_feature, &import);
    const bool is_read = wp_features_stream(text, head, reader, input->progress, input->deadline, error);
    if (!wp_rows_end_reading(import.rows, is_read, error)) return false;

    if (!import.has_crs && wp_geojson_reader_crs(reader)) {
        *crs = g_strdup(wp_geojson_reader_crs(reader));
        wp_read_start_again(input);
        if (input->stored) wp_stored_rows_undo_replacements(input->stored);
        return true;
    }
    input->result.is_download = import.has_own;
    if (import.name || !import.has_own)
        input->result.name_column = g_strdup(import.name ? import.name : import.usual_name);
    if (!wp_rows_finish(import.rows, NULL, error)) return false;
    return !import.name || import.has_name || (input->stored && wp_read_inherits(input, "name")) ||
           wp_fail(error, WP_ERROR_INVALID, "name: no feature has the property \"%.80s\"", options->name);
}
