#include "codec/density_png.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "index/queries.h"

static bool read_tile(const WpRequest *request, WpTile *tile, GError **error)
{
    const char *file = request->captures[3];
    g_autofree char *row = g_strndup(file, g_str_has_suffix(file, ".png") ? strlen(file) - strlen(".png") : 0);
    uint64_t zoom, x, y;
    if (!g_ascii_string_to_unsigned(request->captures[1], 10, 0, WP_TILE_ZOOM_MAX, &zoom, NULL) ||
        !g_ascii_string_to_unsigned(request->captures[2], 10, 0, (1U << zoom) - 1, &x, NULL) ||
        !g_ascii_string_to_unsigned(row, 10, 0, (1U << zoom) - 1, &y, NULL))
        return wp_fail(error, WP_ERROR_INVALID,
                       "a tile is z/x/y.png, with z up to %d, and x and y below 2 to the power of z", WP_TILE_ZOOM_MAX);
    *tile = wp_tile_at(zoom, x, y);
    return true;
}

/* Sets the ETag, and a 304 if the client has it. */
static bool is_unchanged(WpRequest *request, const WpManifest *manifest, uint32_t crc)
{
    g_autofree char *tag = g_strdup_printf("\"%s-%08x\"", manifest->version, crc);
    const char *known = wp_request_header(request, "If-None-Match");
    wp_reply_header(request, "ETag", tag);
    wp_reply_header(request, "Cache-Control", "no-cache");
    if (!known || !strstr(known, tag)) return false;
    request->status = MHD_HTTP_NOT_MODIFIED;
    request->reply.size = 0;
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

    g_autofree uint32_t *counts = g_new0(uint32_t, WP_TILE_CELLS * WP_TILE_CELLS);
    if (!wp_index_density(wp_query_request_index(&query_request), &query_request.query, &tile, counts,
                          &request->deadline, error))
        return false;
    request->content_type = WP_TYPE_PNG;
    wp_density_png_add(&request->reply, counts);
    if (!is_fixed) is_unchanged(request, manifest, wp_crc32(0, wp_bytes_span(&request->reply)));
    return true;
}
