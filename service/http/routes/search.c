#include "search/search.h"
#include "codec/geojson.h"
#include "http/query_request.h"
#include "http/reply.h"
#include "http/routes/handlers.h"

static json_t *describe_anchor(const WpFound *anchor, const char *language)
{
    g_auto(WpBytes) id = {0};
    wp_feature_add_id(&id, anchor->hit.batch, anchor->hit.row);
    const WpPoint point = anchor->hit.batch->points[anchor->hit.row];
    return json_pack("{s:s, s:s?, s:s, s:f, s:f}", "id", wp_bytes_text(&id), "name", wp_found_name(anchor, language),
                     "layer", wp_layer_name(anchor->layer), "lat", wp_degrees(point.lat_e7), "lon",
                     wp_degrees(point.lon_e7));
}

static json_t *describe_reading(const WpSearchAnswer *answer, const char *language)
{
    json_t *understood = json_object();
    g_auto(WpBytes) ids = {0};
    WP_FOR_EACH (category, &answer->categories)
        wp_bytes_printf(&ids, ids.size ? ",%s" : "%s", wp_category(*category)->id);
    if (ids.size) json_object_set_new(understood, "category", json_string(wp_bytes_text(&ids)));
    if (answer->anchor.hit.batch)
        json_object_set_new(understood, answer->is_inside ? "in" : "near", describe_anchor(&answer->anchor, language));
    return understood;
}

static void add_feature(WpBytes *out, const WpFound *found, const WpPlaceFormat *format, const char *language)
{
    const WpHit *hit = &found->hit;
    const char *name = wp_found_name(found, language), *category = wp_batch_category(hit->batch, hit->row).data;
    WpPostalAddress shown = found->address;
    if (found->layer == WP_LAYER_STREETS) shown.of[WP_ADDRESS_STREET] = (WpSpan){0};
    if (!name && !found->by_address && category)
        name = format->category_names ? wp_place_category_name(format, hit->batch, hit->row).data
                                      : wp_category(wp_category_find(category))->name;
    g_auto(WpBytes) label = {0};
    wp_address_add_label(&label, &shown, name);
    wp_feature_add(out, hit, format);
    wp_feature_add_text(out, "label", wp_bytes_span(&label));
    wp_feature_add_address(out, &found->address);
    wp_feature_add_text(out, "layer", wp_span_of_text(wp_layer_name(found->layer)));
}

bool wp_handle_search(WpRequest *request, GError **error)
{
    const char *text = wp_request_parameter(request, "q"), *language = wp_request_parameter(request, "lang");
    if (!text) return wp_fail(error, WP_ERROR_INVALID, "q: give what to look for, as in /search?q=pharmacy");
    g_auto(WpQueryRequest) query_request = {0};
    const WpQuery *query = &query_request.query;
    if (!wp_query_request_read(request, &query_request, error) ||
        ((query->with_shapes || query->time.day) && !wp_deadline_may_block(&request->deadline, error)))
        return false;
    if (query->limit > WP_SEARCH_LIMIT_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "limit: a search gives at most %d; /near gives more",
                       WP_SEARCH_LIMIT_MAX);
    const bool is_one_layer = query->layer != WP_LAYER_PLACES || wp_request_parameter(request, "layer");
    const WpSearch search = {.indexes = query_request.version->indexes,
                             .lexicon = &query_request.version->lexicon,
                             .text = text,
                             .language = language,
                             .filter = query->filter,
                             .layers = is_one_layer ? 1U << query->layer : (1U << WP_LAYER_END) - 1,
                             .origin = query_request.has_origin ? &query->origin : NULL,
                             .limit = query->limit,
                             .deadline = &request->deadline};
    g_auto(WpSearchAnswer) answer = {0};
    if (!wp_search(&search, &answer, error)) return false;
    wp_query_request_begin_features(request, &query_request, "understood", describe_reading(&answer, language));
    WP_FOR_EACH (found, &answer.found) {
        wp_bytes_add_text(&request->reply, found == answer.found.items ? "\n" : ",\n");
        add_feature(&request->reply, found, &query_request.format, language);
    }
    wp_bytes_add_text(&request->reply, "]}\n");
    return true;
}
