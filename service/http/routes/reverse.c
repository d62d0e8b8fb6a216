#include "search/reverse.h"
#include "base/number.h"
#include "codec/geojson.h"
#include "http/query_request.h"
#include "http/routes/handlers.h"
#include "search/address.h"

static void add_boundaries(WpBytes *out, const WpHits *boundaries, const WpPlaceFormat *format)
{
    wp_bytes_add_text(out, "\"boundaries\":[");
    WP_FOR_EACH (hit, &boundaries->heap) {
        /* Boundaries come only from an extract, so their ids need no escaping. */
        wp_bytes_add_text(out, hit == boundaries->heap.items ? "{\"id\":\"" : ",{\"id\":\"");
        wp_feature_add_id(out, hit->batch, hit->row);
        const WpSpan name = wp_place_name(format, hit->batch, hit->row);
        wp_bytes_add_text(out, name.data ? "\",\"name\":" : "\",\"name\":null");
        if (name.data) wp_json_add_string(out, name);
        const char *text = wp_batch_known(hit->batch, hit->row, WP_KEY_ADMIN_LEVEL);
        int64_t level;
        const bool has_level = text && g_ascii_string_to_signed(text, 10, 0, 99, &level, NULL);
        wp_bytes_add_text(out, has_level ? ",\"admin_level\":" : ",\"admin_level\":null");
        if (has_level) wp_number_add_integer(out, level);
        wp_bytes_add_byte(out, '}');
    }
    wp_bytes_add_byte(out, ']');
}

static void add_feature(WpBytes *out, const WpReverse *reverse, const WpPlaceFormat *format)
{
    const WpHit *hit = &reverse->found;
    g_auto(WpBytes) label = {0};
    wp_reverse_add_label(&label, hit, &reverse->address);
    wp_feature_add(out, hit, format);
    wp_feature_add_text(out, "label", wp_bytes_span(&label));
    wp_feature_add_address(out, &reverse->address);
}

bool wp_handle_reverse(WpRequest *request, GError **error)
{
    if (!wp_request_require_point(request, "/reverse?lat=47.1336&lon=9.5212", error)) return false;
    g_auto(WpQueryRequest) query_request = {0};
    g_auto(WpReverse) reverse = {0};
    if (!wp_query_request_read(request, &query_request, error) ||
        (query_request.query.with_shapes && !wp_deadline_may_block(&request->deadline, error)) ||
        !wp_reverse_geocode(
            &(WpLocator){&query_request.version->datasets, wp_request_parameter(request, "lang"), &request->deadline},
            &query_request.query.origin, &reverse, error))
        return false;
    WpBytes *out = &request->reply;
    wp_query_request_begin_collection(request, &query_request);
    add_boundaries(out, &reverse.boundaries, &query_request.format);
    wp_bytes_add_text(out, ",\"features\":[");
    if (reverse.found.batch) add_feature(out, &reverse, &query_request.format);
    wp_bytes_add_text(out, "]}\n");
    return true;
}
