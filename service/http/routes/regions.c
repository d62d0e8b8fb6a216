#include "codec/json_budget.h"
#include "codec/region_geojson.h"
#include "codec/shapefile.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"
#include "ingest/options.h"

enum { LEAST_MEMORY = 128 << 20 };

bool wp_handle_region_list(WpRequest *request, GError **error)
{
    g_auto(GStrv) names = wp_region_sets_list(request->api->region_sets, &request->deadline, error);
    if (!names) return false;
    g_autoptr(json_t) list = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(list, json_string(*name));
    return wp_reply_list(request, "regions", list, "name");
}

bool wp_handle_regions(WpRequest *request, GError **error)
{
    g_autoptr(GBytes) text =
        wp_region_sets_read(request->api->region_sets, request->captures[0], &request->deadline, error);
    if (!text) return false;
    request->content_type = WP_TYPE_GEOJSON;
    return wp_reply_add(request, wp_span_of_gbytes(text), error);
}

bool wp_handle_regions_delete(WpRequest *request, GError **error)
{
    request->status = MHD_HTTP_NO_CONTENT;
    return wp_region_sets_remove(request->api->region_sets, request->captures[0], &request->deadline, error);
}

bool wp_begin_regions_put(WpRequest *request, GError **error)
{
    const char *encoding = wp_request_parameter(request, "encoding");
    return wp_name_check("regions", request->captures[0], error) && (!encoding || wp_encoding_check(encoding, error)) &&
           wp_request_spool(request, error);
}

static json_t *read_upload(const WpRequest *request, GError **error)
{
    g_autofree char *path = wp_work_folder_upload_path(request->spool);
    g_autoptr(GBytes) mapped = wp_file_map(path, error);
    if (!mapped) return NULL;
    const WpSpan body = wp_span_of_gbytes(mapped);
    g_auto(WpSource) zip = {.fd = -1};
    uint64_t memory = MAX(request->api->memory, LEAST_MEMORY);
    const WpShapefileOptions input = {.folder = request->spool->path,
                                      .encoding = wp_request_parameter(request, "encoding"),
                                      .label = wp_request_parameter(request, "label"),
                                      .memory = memory,
                                      .deadline = &request->deadline};
    if (wp_span_starts_with(body, "PK"))
        return wp_source_open(&zip, path, error) ? wp_shapefile_read(&zip, &input, error) : NULL;
    if (!wp_budget_spend(&memory, wp_json_cost(body), error)) return NULL;
    json_t *json = wp_json_parse(body, error);
    if (!json)
        g_prefix_error(error, "send GeoJSON, or a zip of a shapefile's files, with curl -T. This is no zip, and has ");
    return json;
}

bool wp_handle_regions_put(WpRequest *request, GError **error)
{
    const char *name = request->captures[0];
    g_autoptr(json_t) geojson = wp_deadline_may_block(&request->deadline, error) ? read_upload(request, error) : NULL;
    g_autoptr(json_t) labelled =
        geojson ? wp_region_geojson_normalize(geojson, wp_request_parameter(request, "label"), name, error) : NULL;
    g_autoptr(WpRegions) regions =
        labelled ? wp_region_sets_write(request->api->region_sets, name, labelled, &request->deadline, error) : NULL;
    if (!regions) return false;
    json_t *labels = json_array();
    for (uint32_t region = 0; region < wp_regions_count(regions); region++)
        json_array_append_new(labels, json_string(wp_regions_label(regions, region)));
    return wp_reply_json(request, json_pack("{s:s, s:i, s:o}", "name", name, "regions", (int)wp_regions_count(regions),
                                            "labels", labels));
}
