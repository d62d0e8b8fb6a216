/* PUT and DELETE of one feature. Each is checked here, since a bad one must not fail the others that share its job. */
#include "base/number.h"
#include "base/text.h"
#include "codec/csv/headers.h"
#include "codec/geojson_reader.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"
#include "ingest/update.h"
#include <math.h>

/* The row that a request names. */
typedef struct {
    WpVersion *version;
    const char *key;
    WpHit stored;            /* it has no batch if there is no such row yet */
    WpImportOptions options; /* the dataset's */
} Target;

static void target_clear(Target *target)
{
    g_clear_pointer(&target->version, wp_version_unref);
    wp_import_options_clear(&target->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Target, target_clear)

static bool find_target(WpRequest *request, Target *target, GError **error)
{
    const char *dataset = request->captures[0], *key = target->key = request->captures[1], *name;
    if (!wp_deadline_may_block(&request->deadline, error) ||
        !(target->version = wp_catalog_pin(request->api->catalog, dataset, NULL, error)))
        return false;
    const WpManifest *manifest = target->version->manifest;
    if (!manifest->keyed)
        return wp_fail(error, WP_ERROR_CONFLICT,
                       g_str_equal(manifest->objects, "rows")
                           ? "the rows of %s have no key: import it again with key=COLUMN"
                           : "%s is OSM data, which is changed by a diff: only a table with key= takes edits",
                       dataset);
    if (strlen(key) > WP_KEY_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "the key is over the limit of %d bytes", WP_KEY_MAX);
    if (wp_text_trim(wp_span_of_text(key)).size != strlen(key))
        return wp_fail(error, WP_ERROR_INVALID, "a key cannot begin or end with a space");
    json_t *value;
    json_object_foreach (json_object_get(manifest->json, "options"), name, value)
        if (wp_words_contain("key name bbox", name) &&
            !wp_import_options_set_json(&target->options, name, value, error))
            return false;
    if (!wp_index_find(target->version->indexes[WP_LAYER_PLACES], WP_KIND_ROW, wp_key_id(wp_span_of_text(key)),
                       &target->stored, &request->deadline, error))
        return false;
    return !target->stored.batch ||
           wp_span_equal(wp_batch_row_key(target->stored.batch, target->stored.row), wp_span_of_text(key)) ||
           wp_fail(error, WP_ERROR_CONFLICT, "the key gets the same id as another key of %s: choose another", dataset);
}

/* A value as a tag would hold it. Null is empty. */
static char *text_of(const json_t *value)
{
    if (json_is_string(value) || !value || json_is_null(value))
        return g_strdup(json_is_string(value) ? json_string_value(value) : "");
    WpBytes text = {0};
    wp_json_add(&text, value);
    return wp_bytes_text(&text);
}

static bool is_stored(const Target *target, const char *key, const json_t *value)
{
    const char *stored = target->stored.batch ? wp_batch_text(target->stored.batch, target->stored.row, key) : NULL;
    g_autofree char *text = text_of(value);
    double a, b;
    return g_str_equal(stored ? stored : "", text) ||
           (stored && json_is_number(value) && wp_number_parse(wp_span_of_text(stored), &a) &&
            wp_number_parse(wp_span_of_text(text), &b) && a == b);
}

/* Whether it is a property that Waypost adds to a reply, and no tag. */
static bool is_derived(const Target *target, const char *key, const json_t *value)
{
    const char *preset = target->stored.batch ? wp_batch_category(target->stored.batch, target->stored.row).data : NULL;
    if (g_str_equal(key, "category")) return preset && g_strcmp0(preset, json_string_value(value)) == 0;
    return g_str_equal(key, "hours")
               ? json_is_object(value)
               : !strchr(key, ' ') && wp_words_contain("tags category_name distance_m along_m", key);
}

/* The column that the row's name is a copy of, or NULL. */
static char *find_name_column(const Target *target, json_t *tags)
{
    if (target->options.name) return g_utf8_strdown(target->options.name, -1);
    const WpHit *stored = &target->stored;
    const char *key, *name = stored->batch ? wp_batch_text(stored->batch, stored->row, "name") : NULL;
    json_t *value;
    json_object_foreach (tags, key, value)
        if (name && !g_str_equal(key, "name") && wp_name_column(&key, 1) == 0 &&
            g_strcmp0(name, wp_batch_text(stored->batch, stored->row, key)) == 0)
            return g_strdup(key);
    return NULL;
}

/* A feature that was fetched has a tag both in `tags` and beside it. Whichever of the two was changed counts. */
static json_t *flatten(const Target *target, json_t *properties)
{
    const char *name, *as_text = wp_json_text(properties, "tags");
    g_autoptr(json_t) tags =
        as_text ? wp_json_parse(wp_span_of_text(as_text), NULL) : json_deep_copy(json_object_get(properties, "tags"));
    const bool was_fetched = json_is_object(tags);
    json_t *flat = was_fetched ? g_steal_pointer(&tags) : json_object(), *value;
    json_object_foreach (properties, name, value) {
        g_autofree char *key = g_utf8_strdown(name, -1);
        if (!was_fetched || !(is_derived(target, key, value) ||
                              (is_stored(target, key, value) && (json_is_null(value) || json_object_get(flat, key)))))
            json_object_set(flat, key, value);
    }
    g_autofree char *name_column = find_name_column(target, flat);
    json_t *named = name_column ? json_object_get(flat, name_column) : NULL, *own = json_object_get(flat, "name");
    if (named && (!own || (is_stored(target, "name", own) && !is_stored(target, name_column, named))))
        json_object_set(flat, "name", named);
    return flat;
}

static bool check_key(const Target *target, const char *what, const json_t *value, GError **error)
{
    g_autofree char *text = text_of(value);
    return !*text || g_str_equal(text, target->key) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "%s is \"%.80s\", and the URL has \"%s\": to change a key, PUT the new one and DELETE the old", what,
                   text, target->key);
}

static bool check_place(void *context, WpFeature *feature, GError **error)
{
    const WpExtent *bbox = &((Target *)context)->options.bbox;
    if (feature->fault || !feature->geometry.paths.count)
        return wp_fail(error, WP_ERROR_INVALID, "geometry: %s", feature->fault ? feature->fault : "it is missing");
    if (feature->tags.size > WP_PLACE_TAGS_MAX / 2)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "properties: they are over the limit of 512 KiB");
    WpShapeMaker maker = {0};
    WpPoint point;
    const WpShape *shape;
    const bool made = wp_shape_make(&maker, &feature->geometry, &point, &shape);
    wp_shape_maker_clear(&maker);
    if (!made || (!shape && fabs(feature->geometry.positions.items->x) > 180))
        return wp_fail(error, WP_ERROR_INVALID,
                       "geometry: it is outside the globe; give the longitude first, in degrees");
    return !bbox->count || wp_extent_cover(bbox, wp_box_of_point(point)) != WP_COVERAGE_NONE ||
           wp_fail(error, WP_ERROR_INVALID, "geometry: it is outside the dataset's bbox");
}

static bool read_feature(const WpRequest *request, Target *target, WpBytes *text, GError **error)
{
    g_autoptr(json_t) body = wp_json_parse(wp_bytes_span(&request->body), error);
    if (!body) return false;
    json_t *properties = json_object_get(body, "properties");
    if (g_strcmp0(wp_json_text(body, "type"), "Feature") != 0 || json_object_get(body, "crs") ||
        (properties && !json_is_object(properties) && !json_is_null(properties)))
        return wp_fail(error, WP_ERROR_INVALID, "send one GeoJSON Feature, in degrees");
    g_autoptr(json_t) flat = flatten(target, properties);
    g_autofree char *column = g_utf8_strdown(target->options.key ? target->options.key : "id", -1);
    if (!check_key(target, "id", json_object_get(body, "id"), error) ||
        !check_key(target, column, json_object_get(flat, column), error))
        return false;
    /* The other rows have their key as a tag too, unless it was a feature's own id. */
    if (!g_str_equal(column, "id") || g_strcmp0(wp_source_format(target->version->manifest), "geojson") != 0)
        json_object_set_new(flat, column, json_string(target->key));
    g_autoptr(json_t) feature = json_pack("{s:s, s:s, s:O?, s:O}", "type", "Feature", "id", target->key, "geometry",
                                          json_object_get(body, "geometry"), "properties", flat);
    wp_json_add(text, feature);
    g_auto(WpBytes) copy = {0};
    wp_json_add(&copy, feature);
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, check_place, target);
    return wp_geojson_reader_feed(reader, &copy, error);
}

/* An edit may have to wait behind an import, so a query's deadline does not apply. */
static char *apply(WpRequest *request, const char *feature, GError **error)
{
    return wp_editor_apply(request->api->editor, request->captures[0], request->captures[1], feature,
                           request->deadline.parent, error);
}

bool wp_handle_item_put(WpRequest *request, GError **error)
{
    g_auto(Target) target = {0};
    g_auto(WpBytes) feature = {0};
    if (!find_target(request, &target, error) || !read_feature(request, &target, &feature, error)) return false;
    g_autofree char *version = apply(request, wp_bytes_text(&feature), error);
    if (!target.stored.batch) request->status = MHD_HTTP_CREATED;
    return version && wp_reply_json(request, json_pack("{s:s, s:s}", "id", target.key, "version", version));
}

bool wp_handle_item_delete(WpRequest *request, GError **error)
{
    g_auto(Target) target = {0};
    if (!find_target(request, &target, error)) return false;
    if (!target.stored.batch)
        return wp_fail(error, WP_ERROR_NOT_FOUND, "%s has no row with the key \"%s\"", request->captures[0],
                       target.key);
    g_autofree char *version = apply(request, NULL, error);
    request->status = MHD_HTTP_NO_CONTENT;
    return version != NULL;
}
