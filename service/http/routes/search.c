#include "search/search.h"
#include "base/number.h"
#include "codec/csv/places.h"
#include "codec/geojson.h"
#include "http/geocoding.h"
#include "http/reply.h"
#include "http/routes/handlers.h"
#include "http/travel_search.h"
#include "search/address.h"

static json_t *describe_anchor(const WpFound *anchor, const char *language)
{
    g_auto(WpBytes) id = {0};
    wp_feature_add_id(&id, anchor->hit.batch, anchor->hit.row);
    return json_pack("{s:s, s:s?, s:s, s:f, s:f}", "id", wp_bytes_text(&id), "name",
                     wp_row_name(&anchor->hit, language), "layer", wp_layer_name(anchor->layer), "lat",
                     wp_degrees(anchor->point.lat_e7), "lon", wp_degrees(anchor->point.lon_e7));
}

static json_t *describe_filter(const WpParameters *filter)
{
    g_autoptr(GString) text = g_string_new(NULL);
    WP_FOR_EACH (parameter, filter) {
        g_string_append_printf(text, text->len ? "&%s=" : "%s=", parameter->name);
        g_string_append_uri_escaped(text, parameter->value, "/:,", FALSE);
    }
    return json_string(text->str);
}

static json_t *describe_reading(const WpSearchAnswer *answer, const char *language)
{
    json_t *understood = json_object(), *address = NULL, *ignored = NULL;
    g_auto(WpBytes) ids = {0};
    WP_FOR_EACH (category, &answer->categories)
        wp_bytes_printf(&ids, ids.size ? ",%s" : "%s", wp_category(*category)->id);
    if (ids.size) json_object_set_new(understood, "category", json_string(wp_bytes_text(&ids)));
    if (answer->filter.count) json_object_set_new(understood, "filter", describe_filter(&answer->filter));
    if (answer->anchor.confidence)
        json_object_set_new(understood, answer->is_inside ? "in" : "near", describe_anchor(&answer->anchor, language));
    for (WpAddressPart part = 0; part < WP_ADDRESS_END; part++) {
        const WpSpan text = answer->address.of[part];
        if (text.size && !address) json_object_set_new(understood, "address", address = json_object());
        if (text.size) json_object_set_new(address, wp_address_part_name(part), json_stringn(text.data, text.size));
    }
    if (answer->here.size) json_object_set_new(understood, "here", json_stringn(answer->here.data, answer->here.size));
    if (answer->what) json_object_set_new(understood, "what", json_string(answer->what));
    if (answer->travel.radius_mm)
        json_object_set_new(understood, "radius", json_real((double)answer->travel.radius_mm / 1000));
    if (answer->ignored.count) json_object_set_new(understood, "ignored", ignored = json_array());
    WP_FOR_EACH (word, &answer->ignored)
        json_array_append_new(ignored, json_stringn(word->data, word->size));
    return understood;
}

static void write_label(WpBytes *label, const WpFound *found, const WpPlaceFormat *format, const char *language)
{
    label->size = 0;
    wp_found_add_label(label, found, language, format->category_names);
}

static void reply_geojson(WpRequest *request, const WpQueryRequest *query_request, const WpSearchAnswer *answer,
                          const char *language)
{
    WpBytes *out = &request->reply;
    g_auto(WpBytes) label = {0};
    json_t *understood = describe_reading(answer, language);
    if (query_request->network)
        json_object_update_new(understood, json_pack("{s:s, s:f}", "travel", wp_mode_name(query_request->travel.mode),
                                                     "minutes", wp_travel_minutes(query_request->travel)));
    wp_query_request_begin_features(request, query_request, "understood", understood);
    WP_FOR_EACH (found, &answer->found) {
        write_label(&label, found, &query_request->format, language);
        wp_bytes_add_text(out, found == answer->found.items ? "\n" : ",\n");
        wp_feature_add(out, &found->hit, &query_request->format);
        wp_feature_add_text(out, "label", wp_bytes_span(&label));
        wp_feature_add_address(out, &found->address);
        wp_feature_add_text(out, "layer", wp_span_of_text(wp_layer_name(found->layer)));
        wp_feature_add_match(out, wp_match_level_name(found->level), found->confidence);
    }
    wp_bytes_add_text(out, "]}\n");
}

static void reply_csv(WpRequest *request, const WpPlaceFormat *format, const WpSearchAnswer *answer,
                      const char *language)
{
    WpResultWriter result = wp_reply_result(request);
    g_auto(GStrv) columns = wp_csv_place_header(format, WP_CSV_ANSWER);
    g_auto(WpBytes) label = {0};
    for (char **column = columns; *column; column++)
        wp_result_text(&result, wp_span_of_text(*column));
    wp_result_header(&result, "label layer match_level match_confidence");
    WP_FOR_EACH (found, &answer->found) {
        write_label(&label, found, format, language);
        wp_csv_add_place(&result, &found->hit, format, WP_CSV_ANSWER);
        wp_result_text(&result, wp_bytes_span(&label));
        wp_result_text(&result, wp_span_of_text(wp_layer_name(found->layer)));
        wp_result_text(&result, wp_span_of_text(wp_match_level_name(found->level)));
        wp_result_fixed(&result, found->confidence, 2);
        wp_result_end_row(&result);
    }
}

bool wp_handle_search(WpRequest *request, GError **error)
{
    const char *text = wp_request_parameter(request, "q"), *language = wp_request_parameter(request, "lang");

    g_auto(WpBytes) address = {0};
    const WpSearchForm form =
        wp_request_join_address(request, "housenumber street city state postcode country", &address);
    if (!text && !address.size)
        return wp_fail(
            error, WP_ERROR_INVALID,
            "q: give what to look for, as in /search?q=pharmacy, or the parts of an address, such as street and city");
    if (text && address.size)
        return wp_fail(error, WP_ERROR_INVALID, "q: give either q or the parts of an address, not both");
    g_auto(WpQueryRequest) query_request = {0};
    const WpQuery *query = &query_request.query;
    if (!wp_query_request_read(request, &query_request, error) ||
        ((query->with_shapes || wp_asks_time(&query->time)) && !wp_deadline_may_block(&request->deadline, error)))
        return false;
    if (query->limit > WP_SEARCH_LIMIT_MAX)
        return wp_fail(error, WP_ERROR_INVALID, "limit: a search gives at most %d; /near gives more",
                       WP_SEARCH_LIMIT_MAX);
    WpSearch search = wp_query_request_search(request, &query_request, &request->deadline);
    search.text = text ? text : wp_bytes_text(&address);
    search.form = text ? WP_FORM_OF_ANYTHING : form;
    g_autofree char *rest = NULL;
    g_auto(WpSearchAnswer) answer = {0};
    if (!wp_search_with_travel(request, &query_request, search, &answer, &rest, error)) return false;
    if (search.radius_mm && !search.origin && (!answer.anchor.confidence || answer.is_inside))
        return wp_fail(error, WP_ERROR_INVALID,
                       "radius: give lat and lon too, or a text such as \"cafes near the station\"");
    if (!wp_asks_time(&query_request.format.time)) query_request.format.time = wp_local_time_copy(&answer.time);
    if (request->wants_csv)
        reply_csv(request, &query_request.format, &answer, language);
    else
        reply_geojson(request, &query_request, &answer, language);
    return true;
}
