/* OGC API - Features, parts 1 and 3. Each layer of a dataset is a collection, and its items are in stored order. */
#include "codec/geojson.h"
#include "http/etag.h"
#include "http/places.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"

#define CRS84 "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
#define CORE "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf/"
#define FILTERING "http://www.opengis.net/spec/ogcapi-features-3/1.0/conf/"
#define CQL2 "http://www.opengis.net/spec/cql2/1.0/conf/"
#define TYPE_SCHEMA "application/schema+json"
/* A reply has these already, or a GeoPackage that a client saves it to. */
#define RESERVED "tags category_name fid geom geometry"

/* The path is these three pieces. */
static json_t *link_to(const WpRequest *request, const char *relation, const char *type, const char *a, const char *b,
                       const char *c)
{
    g_auto(WpBytes) url = {0};
    wp_request_add_base_url(request, &url);
    wp_bytes_printf(&url, "%s%s%s", a, b, c);
    wp_request_add_url_token(request, &url);
    return json_pack("{s:s, s:s, s:s}", "rel", relation, "type", type, "href", wp_bytes_text(&url));
}

bool wp_handle_landing(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    return wp_reply_json(request, json_pack("{s:s, s:s, s:[o, o, o, o, o]}", "title", "Waypost", "description",
                                            "What is near here", "links",
                                            link_to(request, "self", WP_TYPE_JSON, "/?f=json", "", ""),
                                            link_to(request, "alternate", "text/html", "/?f=html", "", ""),
                                            link_to(request, "service-desc", WP_TYPE_OPENAPI, "/openapi.json", "", ""),
                                            link_to(request, "conformance", WP_TYPE_JSON, "/conformance", "", ""),
                                            link_to(request, "data", WP_TYPE_JSON, "/collections", "", "")));
}

static bool refuse_csv(const WpRequest *request, GError **error)
{
    return !request->wants_csv || wp_fail(error, WP_ERROR_INVALID, "f: this is not a list, so give json");
}

bool wp_handle_conformance(WpRequest *request, GError **error)
{
    return refuse_csv(request, error) &&
           wp_reply_json(request, json_pack("{s:[s, s, s, s, s, s, s, s]}", "conformsTo", CORE "core", CORE "geojson",
                                            FILTERING "queryables", FILTERING "filter", FILTERING "features-filter",
                                            CQL2 "cql2-text", CQL2 "basic-cql2", CQL2 "advanced-comparison-operators"));
}

/* The box around what the items give by default. */
static WpBox layer_extent(const WpLayerInfo *layer)
{
    return layer->layer == WP_LAYER_PLACES ? layer->box : wp_box_union(layer->box, layer->shapes_box);
}

static json_t *describe(const WpRequest *request, const WpLayerInfo *layer)
{
    const char *name = layer->name;
    json_t *extent =
        layer->rows ? json_pack("{s:{s:[o], s:s}}", "spatial", "bbox", wp_box_json(layer_extent(layer)), "crs", CRS84)
                    : NULL;
    return json_pack("{s:s, s:s, s:s*, s:s, s:[s], s:o*, s:[o, o, o]}", "id", name, "title", name, "attribution",
                     layer->manifest->attribution, "itemType", "feature", "crs", CRS84, "extent", extent, "links",
                     link_to(request, "self", WP_TYPE_JSON, "/collections/", name, ""),
                     link_to(request, "items", WP_TYPE_GEOJSON, "/collections/", name, "/items"),
                     link_to(request, "http://www.opengis.net/def/rel/ogc/1.0/queryables", TYPE_SCHEMA, "/collections/",
                             name, "/queryables"));
}

bool wp_handle_collection_list(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(request->api->catalog, &request->rights);
    g_autoptr(json_t) collections = json_array();
    for (unsigned i = 0; i < versions->len; i++) {
        const WpManifest *manifest = ((WpVersion *)versions->pdata[i])->manifest;
        /* An empty layer would only clutter a client's list. */
        for (WpLayer layer = 0; layer < manifest->layer_count; layer++)
            if (layer == WP_LAYER_PLACES || manifest->layers[layer].rows)
                json_array_append_new(collections, describe(request, &manifest->layers[layer]));
    }
    if (request->wants_csv) return wp_reply_list(request, "collections", collections, "id title");
    return wp_reply_json(request, json_pack("{s:[o], s:O}", "links",
                                            link_to(request, "self", WP_TYPE_JSON, "/collections", "", ""),
                                            "collections", collections));
}

bool wp_handle_collection(WpRequest *request, GError **error)
{
    WpLayer layer = WP_LAYER_PLACES;
    g_autoptr(WpVersion) version = wp_collection_pin(request, request->captures[0], NULL, &layer, error);
    return version && refuse_csv(request, error) &&
           wp_reply_json(request, describe(request, &version->manifest->layers[layer]));
}

static bool is_instant(const char *text)
{
    g_autofree char *full = g_ascii_strup(text, -1), *midnight = g_strconcat(full, "T00:00:00Z", NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(strchr(full, 'T') ? full : midnight, NULL);
    return time != NULL;
}

static bool is_open_end(const char *text)
{
    return !*text || g_str_equal(text, "..");
}

/* Places have no time, so every instant and interval matches. */
static bool check_ogc_parameters(const WpRequest *request, GError **error)
{
    const char *language = wp_request_parameter(request, "filter-lang"),
               *datetime = wp_request_parameter(request, "datetime");
    if (language && !g_str_equal(language, "cql2-text"))
        return wp_fail(error, WP_ERROR_INVALID, "filter-lang: the only value is cql2-text");
    const char *crs = wp_request_parameter(request, "filter-crs");
    if (crs && !g_str_equal(crs, CRS84))
        return wp_fail(error, WP_ERROR_INVALID, "filter-crs: the only value is " CRS84);
    if (!datetime || is_instant(datetime)) return true;
    g_auto(GStrv) ends = g_strsplit(datetime, "/", 2);
    return (ends[0] && ends[1] &&
            (is_instant(ends[0]) ? is_instant(ends[1]) || is_open_end(ends[1])
                                 : is_open_end(ends[0]) && is_instant(ends[1]))) ||
           wp_fail(error, WP_ERROR_INVALID,
                   "datetime: give a time such as 2020-02-12T23:20:50Z, or two with / between");
}

/* Only if it takes next to no time, or every page would pay for a scan. */
static int64_t count_if_cheap(const WpQueryRequest *query_request)
{
    g_auto(WpGroupCounts) counts = {0};
    return wp_index_count(wp_query_request_index(query_request), &query_request->query, &counts,
                          &(WpDeadline){.nonblocking = true}, NULL)
               ? (int64_t)counts.count
               : -1;
}

/* Here a filter's names are those of the properties. */
static bool bind_properties(WpFilter *filter, const WpQueryRequest *query_request, const WpTagColumns *columns,
                            GError **error)
{
    for (WpFilter *child = filter->children; child; child = child->next)
        if (!bind_properties(child, query_request, columns, error)) return false;
    if (filter->type < WP_FILTER_IS_NULL || !filter->key) return true;
    const bool is_table = wp_manifest_is_table(query_request->version->manifest);
    if (g_str_equal(filter->key, "tags") && !wp_tag_columns_find(columns, "tags"))
        return wp_fail(error, WP_ERROR_INVALID,
                       "filter: tags holds all the tags as text: name one, as in amenity = 'cafe'");
    WP_FOR_EACH (column, &query_request->format.columns)
        if (g_str_equal(column->name, filter->key) && !g_str_equal(column->key, filter->key))
            return wp_fail(error, WP_ERROR_INVALID, "filter: %.80s is the tag %.80s, so write that in double quotes",
                           column->name, column->key);
    const bool is_category = g_str_equal(filter->key, "category");
    if (is_table && wp_tag_columns_find(columns, filter->key))
        filter->operand = WP_OPERAND_TAG;
    else if (is_category)
        filter->operand = WP_OPERAND_CATEGORY;
    return true;
}

/* QGIS cannot save a layer that has an object among its properties, so `tags` is JSON text. */
static bool read_collection(WpRequest *request, WpQueryRequest *query_request, GError **error)
{
    if (!wp_query_request_read(request, query_request, error)) return false;
    const WpTagColumns *columns =
        wp_version_columns(query_request->version, query_request->query.layer, &request->deadline, error);
    if (!columns) return false;
    if (query_request->format.tags == WP_TAGS_AS_OBJECT) query_request->format.tags = WP_TAGS_AS_TEXT;
    return (request->wants_csv || wp_query_request_use_columns(request, query_request, RESERVED, error)) &&
           bind_properties(query_request->query.filter, query_request, columns, error);
}

bool wp_handle_queryables(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {0};
    if (!refuse_csv(request, error) || !read_collection(request, &query_request, error)) return false;
    json_t *properties = json_pack("{s:{s:s, s:s}, s:{s:s, s:s}}", "name", "title", "name", "type", "string",
                                   "category", "title", "category", "type", "string");
    WP_FOR_EACH (column, &query_request.format.columns)
        json_object_set_new(properties, column->name,
                            json_pack("{s:s, s:s}", "title", column->name, "type",
                                      (const char *[]){"integer", "number", "string"}[column->type]));
    g_autoptr(json_t) self =
        link_to(request, "self", TYPE_SCHEMA, "/collections/", request->captures[0], "/queryables");
    request->content_type = TYPE_SCHEMA;
    /* Any other tag can be filtered by too. */
    return wp_reply_json(request, json_pack("{s:s, s:s, s:s, s:s, s:o, s:b}", "$schema",
                                            "https://json-schema.org/draft/2020-12/schema", "$id",
                                            wp_json_text(self, "href"), "title", request->captures[0], "type", "object",
                                            "properties", properties, "additionalProperties", true));
}

bool wp_handle_items(WpRequest *request, GError **error)
{
    g_auto(WpQueryRequest) query_request = {0};
    if (!wp_deadline_may_block(&request->deadline, error) || !check_ogc_parameters(request, error) ||
        !read_collection(request, &query_request, error))
        return false;
    WpCursor next = {.from = query_request.cursor.from};
    g_auto(WpHits) hits = {0};
    bool more;
    if (!wp_index_list(wp_query_request_index(&query_request), &query_request.query, &next.from, &more, &hits,
                       &request->deadline, error))
        return false;
    return wp_reply_places(
        request, &query_request,
        &(WpPlacePage){
            .hits = &hits, .next = more ? &next : NULL, .is_ogc = true, .matched = count_if_cheap(&query_request)},
        error);
}

bool wp_handle_item(WpRequest *request, GError **error)
{
    const char *name = request->captures[0], *text = request->captures[1];
    g_auto(WpQueryRequest) query_request = {0};
    WpHit hit = {0};
    if (!refuse_csv(request, error) || !read_collection(request, &query_request, error) ||
        !wp_index_find_feature(wp_query_request_index(&query_request), text, query_request.version->manifest->keyed,
                               &hit, &request->deadline, error))
        return false;
    if (!hit.batch)
        return wp_fail(error, WP_ERROR_NOT_FOUND,
                       "%s has no place %.40s; an id is such as n123, w45, r6 or a row's key or number", name, text);
    g_autofree char *escaped = g_uri_escape_string(text, NULL, false), *path = g_strconcat("/items/", escaped, NULL);
    g_autoptr(json_t) links =
        json_pack("[o, o]", link_to(request, "self", WP_TYPE_GEOJSON, "/collections/", name, path),
                  link_to(request, "collection", WP_TYPE_JSON, "/collections/", name, ""));
    WpBytes *out = &request->reply;
    request->content_type = WP_TYPE_GEOJSON;
    wp_reply_row_etag(request, &hit);
    wp_feature_add(out, &hit, &query_request.format);
    out->data[out->size - 1] = ','; /* reopens the feature */
    wp_bytes_add_text(out, "\"links\":");
    wp_json_add(out, links);
    wp_bytes_add_text(out, "}\n");
    return true;
}
