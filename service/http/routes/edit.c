/* PUT, PATCH and DELETE of one feature. Each is checked here, since a bad one must not fail the others that share its
 * write. */
#include "base/text.h"
#include "codec/geojson_reader.h"
#include "http/etag.h"
#include "http/feature_patch.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"
#include "ingest/own_feature.h"
#include <math.h>

/* One edit. What follows the request is set anew for each version that it is tried on. */
typedef struct {
    const WpRequest *request;
    const char *dataset, *key;
    WpHit stored;            /* it has no batch if there is no such row yet */
    WpImportOptions options; /* the dataset's */
    bool is_new;
} Edit;

static void edit_clear(Edit *edit)
{
    wp_import_options_clear(&edit->options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Edit, edit_clear)

static bool find_row(const Edit *edit, const WpVersion *version, WpHit *hit, GError **error)
{
    return wp_index_find_key(version->indexes[WP_LAYER_PLACES], wp_span_of_text(edit->key), hit, NULL,
                             edit->request->deadline.parent, error);
}

static bool find_target(Edit *edit, const WpVersion *version, GError **error)
{
    const WpManifest *manifest = version->manifest;
    if (!manifest->keyed)
        return wp_fail(error, WP_ERROR_CONFLICT,
                       wp_manifest_is_table(manifest)
                           ? "the rows of %s have no key: import it again with key=COLUMN"
                           : "%s is OSM data, which is changed by a diff: only a table with key= takes edits",
                       edit->dataset);
    if (strlen(edit->key) > WP_ROW_KEY_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "the key is over the limit of %d bytes", WP_ROW_KEY_MAX);
    if (wp_text_trim(wp_span_of_text(edit->key)).size != strlen(edit->key))
        return wp_fail(error, WP_ERROR_INVALID, "a key cannot begin or end with a space");

    wp_import_options_clear(&edit->options);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(manifest->json, "options"), name, value)
        if (wp_words_contain("key bbox", name) && !wp_import_options_set_json(&edit->options, name, value, error))
            return false;
    return find_row(edit, version, &edit->stored, error);
}

static bool check_key(const Edit *edit, const char *what, const char *text, GError **error)
{
    return !text || !*text || wp_span_equal(wp_text_trim(wp_span_of_text(text)), wp_span_of_text(edit->key)) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "%s is \"%.80s\", and the URL has \"%s\": to change a key, PUT the new one and DELETE the old", what,
                   text, edit->key);
}

static bool check_geometry(const Edit *edit, const WpFeature *feature, GError **error)
{
    if (feature->fault || !feature->geometry.paths.count)
        return wp_fail(error, WP_ERROR_INVALID, "geometry: %s", feature->fault ? feature->fault : "it is missing");
    WpShapeMaker maker = {0};
    WpPoint point;
    const WpShape *shape;
    const bool made = wp_shape_make(&maker, &feature->geometry, &point, &shape);
    wp_shape_maker_clear(&maker);
    if (!made || (!shape && fabs(feature->geometry.positions.items->x) > 180))
        return wp_fail(error, WP_ERROR_INVALID,
                       "geometry: it is outside the globe; give the longitude first, in degrees");
    const WpExtent *bbox = &edit->options.bbox;
    return !bbox->count || wp_extent_cover(bbox, wp_box_of_point(point)) != WP_COVERAGE_NONE ||
           wp_fail(error, WP_ERROR_INVALID, "geometry: it is outside the dataset's bbox");
}

static bool check_feature(void *context, WpFeature *feature, GError **error)
{
    const Edit *edit = context;
    g_autoptr(json_t) tags = wp_own_feature_tags(wp_bytes_span(&feature->tags));
    if (tags) wp_own_feature_expand(&feature->tags, tags, &edit->stored);
    if (feature->tags.size > WP_PLACE_TAGS_MAX / 2)
        return wp_fail(error, WP_ERROR_TOO_LARGE, "properties: they are over the limit of 512 KiB");
    g_autofree char *column = g_utf8_strdown(edit->options.key ? edit->options.key : "id", -1);
    return check_key(edit, "id", wp_bytes_text(&feature->id), error) &&
           check_key(edit, column, wp_tags_find(wp_bytes_span(&feature->tags), column), error) &&
           check_geometry(edit, feature, error);
}

/* A PUT's own text is passed on, so that its numbers keep every digit. */
static bool write_feature(Edit *edit, WpBytes *text, GError **error)
{
    WpSpan sent = wp_text_trim(wp_bytes_span(&edit->request->body));
    g_autoptr(json_t) body = wp_json_parse(sent, error);
    if (!body) return false;
    const bool is_patch = g_str_equal(edit->request->method, "PATCH");
    g_autoptr(json_t) feature = is_patch ? wp_feature_patch(&edit->stored, body) : json_incref(body);
    const json_t *properties = json_object_get(feature, "properties");
    if (g_strcmp0(wp_json_text(feature, "type"), "Feature") != 0 || json_object_get(feature, "crs") ||
        json_object_get(feature, "features") ||
        (properties && !json_is_object(properties) && !json_is_null(properties)))
        return wp_fail(error, WP_ERROR_INVALID,
                       is_patch ? "send a merge patch of the Feature, such as {\"properties\": {\"seats\": 12}}"
                                : "send one GeoJSON Feature, in degrees");
    if (wp_span_starts_with(sent, WP_UTF8_BOM)) sent = wp_span_after(sent, 3);
    if (is_patch)
        wp_json_add(text, feature);
    else
        wp_bytes_add(text, sent.data, sent.size);

    g_auto(WpBytes) copy = {0};
    wp_bytes_add(&copy, text->data, text->size);
    g_autoptr(WpGeojsonReader) reader = wp_geojson_reader_new(WP_SHAPE_POINTS_MAX, check_feature, edit);
    if (!wp_geojson_reader_feed(reader, &copy, error)) return false;
    text->size--; /* reopens the feature */
    wp_bytes_add_text(text, ",\"id\":");
    wp_json_add_string(text, wp_span_of_text(edit->key));
    wp_bytes_add_byte(text, '}');
    return true;
}

static bool make_edit(void *context, WpVersion *version, WpBytes *feature, GError **error)
{
    Edit *edit = context;
    const char *method = edit->request->method;
    if (!find_target(edit, version, error)) return false;
    edit->is_new = !edit->stored.batch;
    if (edit->is_new && !g_str_equal(method, "PUT"))
        return wp_fail(error, WP_ERROR_NOT_FOUND, "%s has no row with the key \"%s\"", edit->dataset, edit->key);
    return wp_request_check_conditions(edit->request, &edit->stored, error) &&
           (g_str_equal(method, "DELETE") || write_feature(edit, feature, error));
}

/* Refuses a bad edit without the lease. Another service may have changed the row a moment ago, so the store is asked.
 */
static bool check_now(Edit *edit, GError **error)
{
    const WpRequest *request = edit->request;
    WpCatalog *catalog = request->api->catalog;
    for (bool is_fresh = false;; is_fresh = true) {
        g_autoptr(WpVersion) version = wp_catalog_pin(catalog, &request->rights, edit->dataset, error);
        g_autoptr(GError) cause = NULL;
        g_auto(WpBytes) feature = {0};
        if (!version) return false;
        if (make_edit(edit, version, &feature, &cause)) return true;
        if (is_fresh || !(wp_error_is(cause, WP_ERROR_NOT_FOUND) || wp_error_is(cause, WP_ERROR_PRECONDITION)))
            return wp_fail_with(error, &cause);
        if (!wp_catalog_refresh(catalog, edit->dataset, request->deadline.parent, error)) return false;
    }
}

bool wp_handle_item_edit(WpRequest *request, GError **error)
{
    const WpApi *api = request->api;
    g_auto(Edit) edit = {.request = request, .dataset = request->captures[0], .key = request->captures[1]};
    if (!wp_deadline_may_block(&request->deadline, error) || !check_now(&edit, error)) return false;
    /* An edit may have to wait behind an import, so a query's deadline does not apply. */
    g_auto(WpEditResult) result = {0};
    if (!wp_editor_apply(api->editor, (WpEdit){edit.dataset, edit.key, make_edit, &edit}, &result,
                         request->deadline.parent, error))
        return false;
    if (g_str_equal(request->method, "DELETE")) {
        request->status = MHD_HTTP_NO_CONTENT;
        return true;
    }

    WpHit row;
    if (result.state && find_row(&edit, result.state, &row, NULL) && row.batch) wp_reply_row_etag(request, &row);
    if (edit.is_new) request->status = MHD_HTTP_CREATED;
    return wp_reply_json(request, json_pack("{s:s, s:s}", "id", edit.key, "version", result.label));
}
