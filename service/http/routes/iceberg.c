/* The reading half of Iceberg's REST catalog. */
#include "export/iceberg/table.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

#define NAMESPACE "waypost"

/* Iceberg's clients tell what is missing by the type in an error of their own form. Always true. */
static bool reply_missing(WpRequest *request, const char *type, const char *what, const char *name)
{
    request->status = MHD_HTTP_NOT_FOUND;
    return wp_reply_json(request, json_pack("{s:{s:o, s:s, s:i}}", "error", "message",
                                            json_sprintf("there is no %s named \"%s\"", what, name), "type", type,
                                            "code", MHD_HTTP_NOT_FOUND));
}

static bool refuse_namespace(WpRequest *request, const char *name)
{
    return g_strcmp0(name, NAMESPACE) != 0 && reply_missing(request, "NoSuchNamespaceException", "namespace", name);
}

/* A client asks whether something exists with HEAD, and expects 204. */
static bool reply_found(WpRequest *request, json_t *json)
{
    if (!json || !g_str_equal(request->method, "HEAD")) return wp_reply_json(request, json);
    json_decref(json);
    request->status = MHD_HTTP_NO_CONTENT;
    return true;
}

bool wp_handle_iceberg_config(WpRequest *request, GError **error G_GNUC_UNUSED)
{
#define NAMESPACES "/v1/{prefix}/namespaces"
    return wp_reply_json(request, json_pack("{s:{}, s:{}, s:[s, s, s, s, s, s]}", "defaults", "overrides", "endpoints",
                                            "GET " NAMESPACES, "GET " NAMESPACES "/{namespace}",
                                            "HEAD " NAMESPACES "/{namespace}", "GET " NAMESPACES "/{namespace}/tables",
                                            "GET " NAMESPACES "/{namespace}/tables/{table}",
                                            "HEAD " NAMESPACES "/{namespace}/tables/{table}"));
}

bool wp_handle_iceberg_namespaces(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    const char *parent = wp_request_parameter(request, "parent");
    if (!parent || !*parent) return wp_reply_json(request, json_pack("{s:[[s]]}", "namespaces", NAMESPACE));
    return refuse_namespace(request, parent) || wp_reply_json(request, json_pack("{s:[]}", "namespaces"));
}

bool wp_handle_iceberg_namespace(WpRequest *request, GError **error G_GNUC_UNUSED)
{
    return refuse_namespace(request, request->captures[0]) ||
           reply_found(request, json_pack("{s:[s], s:{}}", "namespace", NAMESPACE, "properties"));
}

bool wp_handle_iceberg_tables(WpRequest *request, GError **error)
{
    if (refuse_namespace(request, request->captures[0])) return true;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    g_autoptr(GPtrArray) versions = wp_catalog_pin_all(request->api->catalog, &request->rights);
    json_t *tables = json_array();
    for (unsigned i = 0; i < versions->len; i++) {
        const WpManifest *manifest = ((const WpVersion *)versions->pdata[i])->manifest;
        for (WpLayer layer = 0; layer < manifest->layer_count; layer++)
            json_array_append_new(
                tables, json_pack("{s:[s], s:s}", "namespace", NAMESPACE, "name", manifest->layers[layer].name));
    }
    return wp_reply_json(request, json_pack("{s:o}", "identifiers", tables));
}

bool wp_handle_iceberg_table(WpRequest *request, GError **error)
{
    if (refuse_namespace(request, request->captures[0])) return true;
    if (!wp_deadline_may_block(&request->deadline, error)) return false;
    const char *name = request->captures[1], *suffix = strstr(name, "__");
    g_autofree char *dataset = g_strndup(name, suffix ? (size_t)(suffix - name) : strlen(name));
    const WpLayer layer = suffix ? wp_layer_named(suffix + strlen("__")) : WP_LAYER_PLACES;
    g_autoptr(GError) cause = NULL;
    g_autoptr(WpVersion) version =
        wp_name_is_valid(dataset) ? wp_catalog_pin(request->api->catalog, &request->rights, dataset, &cause) : NULL;
    if (cause && !wp_error_is(cause, WP_ERROR_NOT_FOUND)) return wp_fail_with(error, &cause);
    if (!version || layer >= version->manifest->layer_count ||
        !g_str_equal(version->manifest->layers[layer].name, name))
        return reply_missing(request, "NoSuchTableException", "table", name);
    return reply_found(request,
                       wp_iceberg_load_table(request->api->storage->store, dataset, layer,
                                             wp_request_sees_only_osm(request, dataset), &request->deadline, error));
}
