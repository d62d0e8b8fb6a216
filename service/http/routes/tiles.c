#include "codec/density_png.h"
#include "codec/mvt/writer.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"

static bool read_tile(const WpRequest *request, WpTile *tile, GError **error)
{
    const char *file = request->captures[3];
    g_autofree char *row = g_strndup(
        file, g_str_has_suffix(file, ".png") || g_str_has_suffix(file, ".mvt") ? strlen(file) - strlen(".png") : 0);
    uint64_t zoom, x, y;
    if (!g_ascii_string_to_unsigned(request->captures[1], 10, 0, WP_TILE_ZOOM_MAX, &zoom, NULL) ||
        !g_ascii_string_to_unsigned(request->captures[2], 10, 0, (1U << zoom) - 1, &x, NULL) ||
        !g_ascii_string_to_unsigned(row, 10, 0, (1U << zoom) - 1, &y, NULL))
        return wp_fail(error, WP_ERROR_INVALID,
                       "a tile is z/x/y.png or z/x/y.mvt, with z up to %d, and x and y below 2 to the power of z",
                       WP_TILE_ZOOM_MAX);
    *tile = wp_tile_at(zoom, x, y);
    return true;
}

/* Sets the ETag. If the client has that already, it makes the reply a 304 and returns true. */
static bool is_unchanged(WpRequest *request, const WpManifest *manifest, uint32_t crc)
{
    g_autofree char *tag = g_strdup_printf("\"%s-%08x\"", manifest->label, crc);
    const char *known = wp_request_header(request, "If-None-Match");
    wp_reply_header(request, "ETag", tag);
    wp_reply_header(request, "Cache-Control", "no-cache");
    if (!known || !strstr(known, tag)) return false;
    request->status = MHD_HTTP_NOT_MODIFIED;
    request->reply.size = 0;
    return true;
}

static bool draw_density(WpRequest *request, WpQueryRequest *query_request, const WpTile *tile, GError **error)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, WP_TILE_CELLS * WP_TILE_CELLS);
    if (!wp_index_density(wp_query_request_index(query_request), &query_request->query, tile, counts,
                          &request->deadline, error))
        return false;
    request->content_type = WP_TYPE_PNG;
    wp_density_png_add(&request->reply, counts);
    return true;
}

static bool has_layer(const WpRequest *request, const WpQueryRequest *query_request, WpLayer layer)
{
    const WpLayer asked = query_request->query.layer;
    return asked != WP_LAYER_PLACES || wp_request_parameter(request, "layer")
               ? layer == asked
               : layer < query_request->version->manifest->layer_count;
}

static bool write_layers(WpRequest *request, const WpQueryRequest *query_request, const WpTile *tile, GError **error)
{
    /* The sizes add up to 500,000 bytes. */
    static const struct {
        uint32_t rows, size;
    } limits[WP_LAYER_END] = {{4096, 250000}, {4096, 150000}, {1024, 100000}};
    request->content_type = WP_TYPE_MVT;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++) {
        if (!has_layer(request, query_request, layer)) continue;
        WpQuery query = query_request->query;
        query.layer = layer;
        query.limit = limits[layer].rows;
        g_auto(WpHits) hits = {0};
        if (!wp_index_sample(query_request->version->indexes[layer], &query, tile, &hits, &request->deadline, error) ||
            !wp_mvt_add_layer(&request->reply, tile, layer, &hits, &query_request->format, limits[layer].size,
                              &request->deadline, error))
            return false;
    }
    return true;
}

bool wp_handle_tile(WpRequest *request, GError **error)
{
    WpTile tile;
    g_auto(WpQueryRequest) query_request = {0};
    if (!wp_deadline_may_block(&request->deadline, error) || !read_tile(request, &tile, error) ||
        !wp_query_request_read(request, &query_request, error))
        return false;
    const WpManifest *manifest = query_request.version->manifest;
    /* A version never changes, but regions and the time do: with them, only the image can say whether it is the same.
     */
    const bool is_fixed = !wp_request_parameter(request, "within") && !wp_request_parameter(request, "open_at");
    g_auto(WpBytes) asked = {0};
    wp_request_add_url(request, NULL, "v", &asked);
    if (is_fixed && is_unchanged(request, manifest, wp_crc32(0, wp_bytes_span(&asked)))) return true;

    if (!(g_str_has_suffix(request->captures[3], ".png") ? draw_density(request, &query_request, &tile, error)
                                                         : write_layers(request, &query_request, &tile, error)))
        return false;
    if (!is_fixed) is_unchanged(request, manifest, wp_crc32(0, wp_bytes_span(&request->reply)));
    return true;
}

static json_t *describe_layers(const WpRequest *request, const WpQueryRequest *query_request)
{
    json_t *layers = json_array();
    g_autoptr(json_t) fields =
        json_pack("{s:s, s:s, s:s, s:s*}", "id", "String", "name", "String", "category", "String", "category_name",
                  query_request->format.category_names ? "String" : NULL);
    WP_FOR_EACH (column, &query_request->format.columns)
        json_object_set_new(fields, column->name, json_string("String"));
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        if (has_layer(request, query_request, layer))
            json_array_append_new(layers, json_pack("{s:s, s:O}", "id", wp_layer_name(layer), "fields", fields));
    return layers;
}

bool wp_handle_tilejson(WpRequest *request, GError **error)
{
    /* A unit of a tile is then 4 cm, so clients need only enlarge it for the zooms above. */
    enum { ZOOM_MAX = 18 };
    const char *file = request->captures[0];
    if (!g_str_has_suffix(file, ".json"))
        return wp_fail(error, WP_ERROR_NOT_FOUND, "tiles are described at /tiles/NAME.json");
    g_autofree char *name = g_strndup(file, strlen(file) - strlen(".json"));
    g_auto(WpQueryRequest) query_request = {0};
    request->captures[0] = name;
    const bool read = wp_query_request_read(request, &query_request, error);
    request->captures[0] = file;
    if (!read) return false;
    g_auto(WpBytes) own = {0}, url = {0};
    wp_request_add_url(request, NULL, "", &own);
    wp_request_add_base_url(request, &url);
    wp_bytes_printf(&url, "/tiles/%s/{z}/{x}/{y}.mvt%s", name, strchrnul(wp_bytes_text(&own), '?'));
    const WpManifest *manifest = query_request.version->manifest;
    WpBox box = WP_BOX_EMPTY;
    for (WpLayer layer = 0; layer < WP_LAYER_END; layer++)
        box = wp_box_union(box, wp_box_union(manifest->layers[layer].box, manifest->layers[layer].shapes_box));
    return wp_reply_json(request, json_pack("{s:s, s:s, s:s*, s:s, s:[s], s:i, s:i, s:o*, s:o}", "tilejson", "3.0.0",
                                            "name", name, "attribution", manifest->attribution, "scheme", "xyz",
                                            "tiles", wp_bytes_text(&url), "minzoom", 0, "maxzoom", ZOOM_MAX, "bounds",
                                            wp_box_is_empty(box) ? NULL : wp_box_json(box), "vector_layers",
                                            describe_layers(request, &query_request)));
}
