#include "ingest/regions.h"
#include "http/reply.h"
#include "http/reply_body.h"
#include "http/routes/handlers.h"

enum { LEAST_MEMORY = 128 << 20 };

bool wp_handle_region_list(WpRequest *request, GError **error)
{
    g_auto(GStrv) names = wp_region_sets_list(request->api->region_sets, &request->rights, &request->deadline, error);
    if (!names) return false;
    g_autoptr(json_t) list = json_array();
    for (char **name = names; *name; name++)
        json_array_append_new(list, json_string(*name));
    return wp_reply_list(request, "regions", list, "name");
}

bool wp_handle_regions(WpRequest *request, GError **error)
{
    g_autoptr(GBytes) text = wp_region_sets_read(request->api->region_sets, &request->rights, request->captures[0],
                                                 &request->deadline, error);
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
    g_auto(WpImportOptions) options = {0};
    return wp_name_check("regions", request->captures[0], error) &&
           wp_request_read_import_options(request, "label", &options, error) && wp_request_spool(request, error);
}

static json_t *read_upload(const WpRequest *request, const WpImportOptions *options, GError **error)
{
    g_auto(WpSource) source = {.fd = -1};
    const WpConversion file = {.source = &source,
                               .options = options,
                               .work_folder = request->spool->path,
                               .memory = MAX(request->api->memory, LEAST_MEMORY),
                               .deadline = &request->deadline};
    return wp_request_open_body(request, &source, error)
               ? wp_read_regions(&file, wp_request_parameter(request, "label"), error)
               : NULL;
}

bool wp_handle_regions_put(WpRequest *request, GError **error)
{
    const char *name = request->captures[0];
    g_auto(WpImportOptions) options = {0};
    if (!wp_deadline_may_block(&request->deadline, error) ||
        !wp_request_read_import_options(request, "label", &options, error))
        return false;
    g_autoptr(json_t) labelled = read_upload(request, &options, error);
    g_autoptr(WpRegions) regions = labelled ? wp_region_sets_write(request->api->region_sets, name, labelled,
                                                                   options.visibility, &request->deadline, error)
                                            : NULL;
    bool is_public;
    if (!regions || !wp_region_sets_is_public(request->api->region_sets, name, &is_public, &request->deadline, error))
        return false;
    json_t *labels = json_array();
    for (uint32_t region = 0; region < wp_regions_count(regions); region++)
        json_array_append_new(labels, json_string(wp_regions_label(regions, region)));
    return wp_reply_json(request, json_pack("{s:s, s:i, s:o, s:b}", "name", name, "regions",
                                            (int)wp_regions_count(regions), "labels", labels, "public", is_public));
}
