/* The map page and the other files that are built in. */
#include "base/assets.h"
#include "codec/yaml_json.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

/* The part of the tile URL that a Content-Security-Policy can name: {s}.example.org becomes *.example.org. */
static char *tile_source(const char *url)
{
    const char *host = strstr(url, "://");
    if (!host) return g_strdup("");
    host += strlen("://");
    g_autofree char *authority = g_strndup(host, strcspn(host, "/?"));
    const char *variable = strrchr(authority, '}'), *fixed = variable ? strchr(variable, '.') : NULL;
    return g_strdup_printf("%.*s%s%s", (int)(host - url), url, fixed ? "*" : "", fixed ? fixed : authority);
}

static bool wants_landing_page(const WpRequest *request)
{
    const char *format = MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, "f");
    const char *accepted = wp_request_header(request, "Accept"), *agent = wp_request_header(request, "User-Agent");
    if (format) return g_str_equal(format, "json");
    if (accepted && strstr(accepted, "text/html")) return false;
    /* OWSLib says that it accepts anything, and then reads only JSON. */
    return (accepted && strstr(accepted, "json")) || (agent && g_str_has_prefix(agent, "OWSLib"));
}

bool wp_handle_openapi_json(WpRequest *request, GError **error)
{
    request->content_type = WP_TYPE_OPENAPI;
    return wp_deadline_may_block(&request->deadline, error) &&
           wp_reply_json(request, wp_yaml_to_json(wp_asset_text("openapi.yaml")));
}

bool wp_handle_page(WpRequest *request, GError **error)
{
    wp_reply_header(request, "Vary", "Accept, User-Agent");
    if (wants_landing_page(request)) return wp_handle_landing(request, error);
    g_autofree char *source = tile_source(request->api->tile_url),
                    *url = g_markup_escape_text(request->api->tile_url, -1);
    g_autofree char *policy =
        g_strdup_printf("default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self' blob:; "
                        "img-src 'self' data: blob: %s; base-uri 'none'; form-action 'none'; "
                        "frame-ancestors 'none'",
                        source);
    wp_reply_header(request, "Content-Security-Policy", policy);
    /* OpenStreetMap's tile servers refuse requests without a Referer. */
    wp_reply_header(request, "Referrer-Policy", "strict-origin-when-cross-origin");
    g_autoptr(GString) page = g_string_new(wp_asset_text("index.html"));
    g_string_replace(page, "@TILE_URL@", url, 1);
    request->content_type = "text/html; charset=utf-8";
    wp_bytes_add(&request->reply, page->str, page->len);
    return true;
}

bool wp_handle_asset(WpRequest *request, GError **error)
{
    static const struct {
        const char *ending, *type;
    } types[] = {{".js", "text/javascript; charset=utf-8"},
                 {".css", "text/css; charset=utf-8"},
                 {".svg", "image/svg+xml"},
                 {".yaml", "application/yaml"}};
    const char *name = request->captures[0] ? request->captures[0] : request->route->path + 1,
               *text = wp_asset_text(name);
    for (size_t i = 0; text && i < G_N_ELEMENTS(types); i++) {
        if (!g_str_has_suffix(name, types[i].ending)) continue;
        request->content_type = types[i].type;
        wp_bytes_add_text(&request->reply, text);
        return true;
    }
    return wp_fail(error, WP_ERROR_NOT_FOUND, "the page has no file %s", name);
}
