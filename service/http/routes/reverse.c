#include "catalog/reverse.h"
#include "codec/geojson.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

static json_t *list_boundaries(const WpHits *boundaries, const WpPlaceFormat *format)
{
    json_t *list = json_array();
    WP_FOR_EACH (hit, &boundaries->heap) {
        g_auto(WpBytes) id = {0};
        wp_feature_add_id(&id, hit->batch, hit->row);
        const char *text = wp_batch_known(hit->batch, hit->row, WP_KEY_ADMIN_LEVEL);
        int64_t level;
        const bool has_level = text && g_ascii_string_to_signed(text, 10, 0, 99, &level, NULL);
        json_array_append_new(list, json_pack("{s:s, s:s?, s:o?}", "id", wp_bytes_text(&id), "name",
                                              wp_place_name(format, hit->batch, hit->row).data, "admin_level",
                                              has_level ? json_integer(level) : NULL));
    }
    return list;
}

static void add_feature(WpBytes *out, const WpReverse *reverse, const WpPlaceFormat *format)
{
    const WpHit *hit = &reverse->found;
    g_auto(WpBytes) label = {0};
    /* The name of a shop at that address would only mislead, so it serves only where the street is not known. */
    wp_address_add_label(&label, &reverse->address,
                         reverse->address.of[WP_ADDRESS_STREET].data ? NULL
                                                                     : wp_batch_text(hit->batch, hit->row, "name"));
    wp_feature_add(out, hit, format);
    wp_feature_add_property(out, "label", json_string(wp_bytes_text(&label)));
    wp_feature_add_property(out, "address", wp_address_json(&reverse->address));
}

bool wp_handle_reverse(WpRequest *request, GError **error)
{
    if (!wp_request_parameter(request, "lat") && !wp_request_parameter(request, "lon"))
        return wp_fail(error, WP_ERROR_INVALID, "lat and lon: give the point, as in /reverse?lat=47.1336&lon=9.5212");
    g_auto(WpQueryRequest) query_request = {0};
    g_auto(WpReverse) reverse = {0};
    if (!wp_query_request_read(request, &query_request, error) ||
        (query_request.query.with_shapes && !wp_deadline_may_block(&request->deadline, error)) ||
        !wp_reverse_geocode(query_request.version, &query_request.query.origin, &reverse, &request->deadline, error))
        return false;
    WpBytes *out = &request->reply;
    wp_query_request_begin_features(request, &query_request, "boundaries",
                                    list_boundaries(&reverse.boundaries, &query_request.format));
    if (reverse.found.batch) add_feature(out, &reverse, &query_request.format);
    wp_bytes_add_text(out, "]}\n");
    return true;
}
